"""Commands that change one workspace at the same moment lose none of each other's changes."""

from concurrent.futures import ThreadPoolExecutor

from handrail.course.workspace import Workspace
from handrail.runner.verdict import Status

COMMANDS = 8


def at_once(action):
    with ThreadPoolExecutor(COMMANDS) as pool:
        return list(pool.map(action, range(COMMANDS)))


def test_every_pass_hint_and_lesson_is_recorded(tmp_path):
    workspace = Workspace(tmp_path, "Ada")

    def command(number):
        workspace.progress.record(f"exercise_{number}", b"", Status.PASSED)
        workspace.progress.mark_lesson(number)
        return workspace.progress.show_next_hint("shared", COMMANDS)

    assert sorted(at_once(command)) == list(range(1, COMMANDS + 1))
    progress = workspace.progress
    for number in range(COMMANDS):
        assert progress.status(f"exercise_{number}", b"") is Status.PASSED
        assert progress.lesson_done(number)


def test_no_copy_replaces_another(tmp_path):
    (tmp_path / "notes.md").write_bytes(b"mine")
    copies = at_once(lambda _: Workspace(tmp_path, "Ada").keep_copy(tmp_path / "notes.md"))
    assert len(set(copies)) == COMMANDS
