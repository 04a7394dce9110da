"""What release 0.1.0 stored keeps working when the built-in course has more modules.

Most tests add built-in modules of their own, after a gap, so that they hold for any real course.
"""

import sqlite3
from contextlib import closing

import pytest
from released.stored import run, run_json, unpack
from small_course import SOLUTION, write_course

from handrail.course import catalogue
from handrail.course.catalogue import FIRST_MODULES, load_course
from handrail.course.errors import CourseError
from handrail.course.tracks import Track
from handrail.course.workspace import open_workspace
from handrail.grading.folder import GradingFolder


@pytest.fixture
def add_built_in(tmp_path, monkeypatch):
    """Cuts the built-in course down to the released modules. Gives a function that adds one."""
    released = [module for module in load_course().modules if module.number in FIRST_MODULES]
    added, modules_in, root = [], catalogue._modules_in, catalogue.COURSE
    monkeypatch.setattr(
        catalogue, "_modules_in", lambda at: released + added if at == root else modules_in(at)
    )
    monkeypatch.setattr(
        catalogue.Module, "is_built_in", property(lambda module: module in released + added)
    )

    def add(number, exercise="double_it"):
        folder = write_course(tmp_path / "later", folder=f"{number}-later")
        (folder / "double_it").rename(folder / exercise)
        added.append(catalogue.Module(number, folder))

    return add


def test_start_adds_every_new_module_and_touches_no_work(tmp_path):
    unpack(tmp_path, "blank-workspace")
    root = tmp_path / "blank"
    (root / "01-contract/refund_table.py").write_bytes(b"# mine\r\n")
    work = [*root.glob("*/*.py"), *root.glob("*/practice_*.toml")]
    before = [(path.read_bytes(), path.stat().st_mtime_ns) for path in work]
    run(root, "start", "--no-watch")
    assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in work] == before
    statuses = {entry["name"]: entry["status"] for entry in run_json(root, "list")}
    untouched = {each.name: "untouched" for each in load_course().work}
    assert statuses == untouched | {"refund_table": "pending"}


def test_a_module_after_a_gap_is_added(tmp_path, add_built_in):
    unpack(tmp_path, "blank-workspace")
    add_built_in(16)
    added = open_workspace(tmp_path / "blank").refresh()
    assert [path.name for path in added] == ["double_it.py", "practice_16.toml"]


def totals(path, **options):
    with GradingFolder(path) as folder:
        folder.configure(**options)
        names = [work.name for work in folder.assignment]
        return names, [report.total() for report in folder.reports()]


@pytest.mark.parametrize("whole_course", [False, True])
def test_a_grading_folder_keeps_its_assignment_and_totals(tmp_path, add_built_in, whole_course):
    unpack(tmp_path, "course", "grading")
    graded = tmp_path / "week3"
    if whole_course:
        # The release stored no assignment if none was named.
        with closing(sqlite3.connect(graded / ".handrail/grading.sqlite")) as store, store:
            assert store.execute("DELETE FROM settings WHERE name = 'assignment'").rowcount == 1
    before = totals(graded)
    add_built_in(15)
    add_built_in(17, "pay_back")
    assert totals(graded) == before
    assert "double_it" in totals(graded, everything=True)[0]
    assert "double_it" in totals(graded)[0]


def test_a_new_folder_has_today_s_modules_and_no_later_ones(tmp_path, add_built_in):
    add_built_in(15)
    with GradingFolder(tmp_path / "out", create=True) as folder:
        folder.configure()
        folder.store.remember("checks", {})
    add_built_in(16, "halve_it")
    assert totals(tmp_path / "out")[0][-2:] == ["double_it", "practice_15"]


def test_an_instructor_s_module_keeps_its_number(tmp_path, add_built_in):
    add_built_in(14, "halve_it")
    own = write_course(tmp_path / "mine", folder="14-mine")
    course = load_course([own.parent])
    assert course.module(14).folder == course.find("practice_14").module.folder == own
    assert "halve_it" not in [work.name for work in course.work]
    assert "14-later is left out" in course.notices[0]
    shortened = Track("short", "", "", (14,), {14: ("halve_it",)})
    assert shortened.has_work(course.find("double_it"))


def test_an_instructor_s_exercise_keeps_its_name(tmp_path, add_built_in):
    add_built_in(15)
    own = write_course(tmp_path / "mine")
    course = load_course([own.parent])
    assert course.find("double_it").module.folder == own
    assert [work.name for work in course.module(15).work] == ["practice_15"]
    assert course.module(15) in load_course().modules
    assert "double_it is left out" in course.notices[0]


def test_a_clash_that_the_release_refused_is_still_refused(tmp_path):
    with pytest.raises(CourseError, match="same module number"):
        load_course([write_course(tmp_path, folder="13-mine").parent])


def test_the_commands_work_on_a_course_that_clashes_with_the_real_one(tmp_path):
    later = [each.name for each in load_course().exercises if each.module.number > 13]
    name = later[-1] if later else "halve_it"
    own = write_course(tmp_path / "mine", folder="14-mine")
    (own / "double_it").rename(own / name)
    run(tmp_path, "export", "student", "--course", "mine", "--out", "handout")
    assert [path.name for path in (tmp_path / "handout").glob("*/")] == ["14-mine"]
    shown = run(tmp_path, "start", "--course", "handout", "--learner", "Ada", "--no-watch")
    assert ("is left out" in shown) == bool(later)
    (tmp_path / f"workspace/14-mine/{name}.py").write_text(SOLUTION, encoding="utf-8")
    run(tmp_path, "check", name)
    options = ("--course", "mine", "--only", name, "--sandbox", "off", "--out", "out")
    run(tmp_path, "grade", "workspace", *options)
