"""A lesson in several parts: verified, copied, read, marked and linked."""

import json
from contextlib import closing

import pytest
from learner import Learner
from small_course import LESSON, program
from web.visiting import ACCESS, found, make_workspace, visitor, words

from handrail.authoring.verification import exercise_problems, lesson_problems
from handrail.cli.commands.watch import WatchSession
from handrail.cli.commands.watch.console import Screen
from handrail.course import markdown
from handrail.course.catalogue import load_course
from handrail.course.workspace import open_workspace
from handrail.grading.output.student_copy import module_files
from handrail.runner.background import BackgroundRunner
from handrail.runner.command import Runner
from handrail.web.learner import learner_app

FIRST = """# Counting

See [`double`](lesson_2.md#doubling), [jobs](../01-contract/lesson.md), a
[tick](../glossary.md#tick) and [the task](double_it/README.md), but not `[this](lesson_2.md)`.

```python
one = 1
```
"""
PARTS = {"lesson.md": FIRST, "lesson_2.md": LESSON + "\nGo [back](lesson.md).\n"}


def write_parts(module, changes=None):
    for name, text in (PARTS | (changes or {})).items():
        (module / name).write_text(text, encoding="utf-8")


@pytest.fixture
def learner(handrail, tmp_path):
    """A learner whose workspace was made while the lesson had one part."""
    learner = Learner(handrail, tmp_path)
    write_parts(learner.module)
    return learner


def problems(learner):
    module = load_course([learner.module.parent]).module(90)
    runner = Runner()
    try:
        return [*lesson_problems(module, runner), *exercise_problems(module.exercises[0], runner)]
    finally:
        runner.close()


def test_a_sound_lesson_in_parts_is_verified(learner):
    assert problems(learner) == []


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("lesson_2.md", LESSON.replace("8", "9"), "lesson_2.md:6: the output block"),
        ("lesson_2.md", LESSON.replace("2 * 4", "8 * one"), "NameError"),
        ("lesson_2.md", LESSON.replace("# Numbers", ""), "lesson_2.md has no title"),
        ("lesson_4.md", LESSON, "lesson_4.md is not in the lesson"),
        ("lesson_3.md", LESSON, "in lesson_2.md and lesson_3.md"),
        ("lesson.md", FIRST.replace("#tick", "#tock"), "no such heading"),
        ("lesson.md", FIRST.replace("01-contract", "01-gone"), "a workspace does not have"),
    ],
    ids=["output", "namespace", "title", "gap", "heading twice", "anchor", "page"],
)
def test_a_fault_in_any_part_is_named(learner, name, text, problem):
    write_parts(learner.module, {name: text})
    assert problem in "\n".join(problems(learner))


def test_start_adds_the_parts_with_links_that_work_and_touches_no_work(learner):
    learner.write("# mine\n")
    learner.run("start")
    assert learner.file.read_text(encoding="utf-8") == "# mine\n"
    first = (learner.root / "90-numbers/lesson_90.md").read_text(encoding="utf-8")
    assert "[`double`](lesson_90_2.md#doubling)" in first and "`[this](lesson_2.md)`" in first
    for page in learner.root.glob("[!.]*/*.md"):
        for link in markdown.links(page.read_text(encoding="utf-8")):
            path = link.partition("#")[0]
            assert link.startswith("https://") or (page.parent / path).exists(), (page, link)


def test_read_shows_a_part_and_the_way_on(learner):
    first = learner.run("read", "90")
    assert "`double` (`handrail read 90.2`)" in first and "`handrail read glossary tick`" in first
    assert "Next, Numbers: handrail read 90.2" in first and "print(2 * 4)" not in first
    assert learner.run("read", "90-numbers/lesson_90_2.md", "--code") == "print(2 * 4)\n"
    assert "Choose from: 90.1, 90.2" in learner.run("read", "90.3", code=2)


def test_a_lesson_is_read_once_all_its_parts_are(learner):
    assert "Next: handrail read 90.2" in learner.run("done", "90.1")
    assert "(1 of the lesson's 2 parts read)" in learner.run("list")
    assert "Next: handrail watch double_it" in learner.run("done", "90.2")
    assert learner.workspace.progress.lesson_done(90)
    learner.run("done", "90", "--undo")
    assert "read)" not in learner.run("list")


def test_a_mark_from_before_the_lesson_had_parts_covers_them_all(learner):
    marks = {"format": 1, "results": {}, "hints": {}, "lessons": {"90": True}}
    (learner.root / ".handrail").mkdir(exist_ok=True)
    (learner.root / ".handrail/progress.json").write_text(json.dumps(marks), encoding="utf-8")
    assert "(lesson read)" in learner.run("list")
    learner.run("done", "90.2", "--undo")
    workspace = open_workspace(learner.root)
    assert workspace.progress.first_unread(workspace.course.module(90)).name == "90.2"


def test_a_story_names_the_part_to_read(learner):
    learner.write(program("n"))
    told = learner.run("check", "double_it", code=1)
    assert 'Lesson 90, part 2, "Doubling" (handrail read 90.2).' in told


def test_watch_goes_through_the_parts_and_then_to_the_task(tmp_path):
    workspace = make_workspace(tmp_path, PARTS)
    with closing(BackgroundRunner()) as runner:
        session = WatchSession(workspace, workspace.course.find("double_it"), Screen(), runner)
        titles = []
        for key in "rrrdd":
            session.on_key(key)
            titles.append(markdown.title(session.frame().body))
    assert titles == ["Counting", "Numbers", "Counting", "Numbers", "Double it"]
    assert workspace.progress.lesson_done(90)


def test_a_picture_is_drawn_into_the_part_that_shows_it(learner):
    diagrams = (
        "from handrail.authoring import Diagram\n"
        "DIAGRAMS = {'d': Diagram('D', [('a', '', 'b')], {'a': (0, 0), 'b': (1, 0)})}\n"
    )
    second = LESSON + "\n![D](d.svg)\n\n```text\n```\n"
    write_parts(learner.module, {"diagrams.py": diagrams, "lesson_2.md": second})
    verify = ("verify", "--course", learner.module.parent, "--module", "90", "--lessons")
    assert "lesson_2.md:16: the text version of d.svg" in learner.run(*verify, code=1)
    learner.run(*verify, "--redraw")
    assert "->  b" in (learner.module / "lesson_2.md").read_text(encoding="utf-8")


def test_the_student_copy_has_every_part(learner):
    module = load_course([learner.module.parent]).module(90)
    assert "90-numbers/lesson_2.md" in dict(module_files([module]))


def test_the_browser_has_a_page_for_each_part(tmp_path):
    workspace = make_workspace(tmp_path, PARTS)
    (workspace.root / "90-numbers/double_it.py").write_text(program("n"), encoding="utf-8")
    with learner_app(workspace, ACCESS) as app:
        client = visitor(app)
        first, second = client.get("/lesson/90"), client.get("/lesson/90/2")
        assert found(r'rel="next" href="(.*?)"', first) == ["/lesson/90/2"]
        assert found(r'rel="prev" href="(.*?)"', second) == ["/lesson/90"]
        for address in ("/lesson/90/2#doubling", "/lesson/1", "/reference/glossary#tick"):
            assert f'href="{address}"' in first.text
        assert "Lesson, part 2: Numbers" in words(client.get("/"))
        assert "/lesson/90/2#doubling" in client.get("/search?q=doubling").text
        assert "/lesson/90/2#doubling" in client.post("/exercise/double_it/verdict").text
        assert client.get("/lesson/90/3").status_code == 404
        client.post("/lesson/90/1", data={"done": "yes"})
        assert not workspace.progress.lesson_done(90)
        client.post("/lesson/90", data={"done": "yes"})
        assert "You have read this part" in words(client.get("/lesson/90/2"))


@pytest.mark.parametrize("name", ["11.2", "11.3"])
def test_a_part_that_needs_posix_stops_on_windows_before_anything_else(name, monkeypatch):
    text = load_course().part_named(name).file.read_text(encoding="utf-8")
    first = next(fence for fence in markdown.fences(text) if fence.info == "python")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="Run it in WSL"):
        patch.setattr("sys.platform", "win32")
        exec(first.body, {})
