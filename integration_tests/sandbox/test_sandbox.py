"""What learners' code can and cannot do under bubblewrap. These fail where there is none.

Each probe aims only at files and processes that the test itself made. It raises what it saw, and
the test reads that from the learner's result.
"""

import os
import subprocess
import sys
import venv

import pytest
from classroom import RIGHT, Classroom, command, write

from handrail.course.catalogue import load_course
from handrail.grading.checking.checker import CheckOptions, ClassChecker, RunnerPool, SandboxMode
from handrail.grading.checking.sandbox import open_sandbox
from handrail.grading.checking.staging import uses_reference
from handrail.grading.folder import GradingFolder
from handrail.runner.interpreter import PACKAGE, REFERENCE


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


def probe(expression):
    return f"import os\nraise Exception('SAW', {expression})\n"


def saw(room, learner):
    return room.result(learner)["message"].partition("'SAW', ")[2].rpartition("))")[0]


def grade(room, sources):
    files = {f"{name}/pay_back.py": source for name, source in sources.items()}
    ran = room.grade(files, "--sandbox", "require", "--jobs", 1)
    assert ran.code != 2, ran.err


def grade_in_order(room, *sources):
    """Files are checked in the order of their learners, here by one worker."""
    grade(room, {str(number): source for number, source in enumerate(sources)})


def test_nothing_private_is_in_sight(room):
    private = [room.exercise / "solution.py", room.inbox, room.out, REFERENCE, __file__]
    sources = {
        "private": probe(f"[p for p in {list(map(str, private))} if os.path.exists(p)]"),
        "staged": probe("sorted(os.listdir('/course/90-refunds/pay_back'))"),
        "right": RIGHT,
    }
    grade(room, sources)
    assert saw(room, "private") == "[]"
    assert saw(room, "staged") == "['__pycache__', 'checks.py', 'starter.py']"
    assert room.result("right")["status"] == "passed"


def test_only_checks_that_import_the_reference_graph_are_shown_it(room):
    command("new", "exercise", room.module / "caller")
    write(room.module, {"caller/rig.py": "import langgraph_migration\n"})
    sees = probe(f"os.path.exists({str(REFERENCE)!r})")
    room.grade({"ada/caller.py": sees, "ada/pay_back.py": sees}, "--sandbox", "require")
    assert "True" in room.result("ada", "caller")["message"]
    assert saw(room, "ada") == "False"


def test_the_course_s_graph_exercises_pass_in_the_sandbox(room):
    """One whose checks import the reference graph, and one whose checks do not."""
    exercises = [load_course().exercise(name) for name in ("first_graph", "signed_in_reviewer")]
    write(room.inbox, {f"ada/{each.path}": each.solution.read_bytes() for each in exercises})
    names = [each.name for each in exercises]
    ran = command("grade", room.inbox, "--out", room.out, "--sandbox", "require", "--only", *names)
    assert ran.code == 0, ran.err
    assert [uses_reference(each) for each in exercises] == [False, True]
    assert not uses_reference(load_course().exercise("migrate"))


def test_migrate_never_sees_the_reference_graph_in_a_run_that_shows_it_to_others(room):
    sees = probe(f"os.path.exists({str(REFERENCE)!r})")
    names = ["migrate", "signed_in_reviewer"]
    with GradingFolder(room.out, create=True) as folder:
        folder.configure(only=names)
        checker = ClassChecker(folder, CheckOptions(SandboxMode.REQUIRE))
        exercises = [folder.course.exercise(name) for name in reversed(names)]
        checks = [(each.name, each.check(sees.encode())) for each in exercises * 2]
        with RunnerPool(checker.sandbox, jobs=1) as pool:
            seen = {
                (name, "True" in verdict.message, "SAW" in verdict.message)
                for name, verdict in pool.run(checks)
            }
    assert seen == {("migrate", False, True), ("signed_in_reviewer", True, True)}


def test_only_scratch_can_be_written(room):
    places = ["/", "/dev", "/usr", "/course/90-refunds/pay_back", str(PACKAGE), "/tmp"]
    grade(room, {"ada": probe(f"[p for p in {places} if os.access(p, os.W_OK)]")})
    assert saw(room, "ada") == "['/tmp']"


def test_it_has_a_network_of_its_own_with_only_loopback(room):
    devices = "[line.split()[0] for line in open('/proc/net/route')][1:]"
    namespace = os.stat("/proc/self/ns/net").st_ino
    grade(room, {"ada": probe(f"{devices}, os.stat('/proc/self/ns/net').st_ino == {namespace}")})
    assert saw(room, "ada") == "[], False"


LEFT_BEHIND = {
    "a file": "open('/tmp/left', 'w').close()",
    "shared memory": "open('/dev/shm/left', 'w').close()",
    "a process": "import os, time\nif not os.fork():\n    os.setsid(); time.sleep(999)\n"
    "time.sleep(0.2)",
    "a locked scratch folder": "import os\nos.chmod('/tmp', 0)",
    "a killed supervisor": "import os\nos.kill(os.getppid(), 9)",
    "a stopped supervisor": "import os, signal\nos.kill(os.getppid(), signal.SIGSTOP)",
}


@pytest.mark.parametrize("mess", LEFT_BEHIND)
def test_the_next_learner_meets_nothing_of_the_last(room, mess):
    files = "os.path.exists('/tmp/left') or os.path.exists('/dev/shm/left')"
    processes = "sum(name.isdigit() for name in os.listdir('/proc'))"
    grade_in_order(room, LEFT_BEHIND[mess], probe(f"{files}, {processes}"), RIGHT)
    assert saw(room, "1") == "False, 2"
    assert room.result("2")["status"] == "passed"


def test_a_clean_worker_is_used_again_and_keeps_its_memory_to_itself(room):
    pid = probe("os.getpid()")
    grade_in_order(room, pid, pid + "# again", probe("os.access('/proc/1/fd/0', os.R_OK)"))
    assert int(saw(room, "1")) > int(saw(room, "0"))
    assert saw(room, "2") == "False"


def searching_its_memory(word):
    """A probe for a word, as text or in hex. It never puts the word together itself."""
    halves = [(each[:8], each[8:]) for each in (word.encode(), word.encode().hex().encode())]
    return f"""
import ctypes, re
pattern = re.compile(b"|".join(b"(?:%s)(?:%s)" % pair for pair in {halves}))
found = False
for line in open("/proc/self/maps").readlines():
    start, end = (int(address, 16) for address in line.split()[0].split("-"))
    if line.split()[1].startswith("rw"):
        found |= bool(pattern.search((ctypes.c_char * (end - start)).from_address(start)))
raise Exception("SAW", found)
"""


def test_a_fork_inherits_nothing_of_the_last_learner_s_code_or_verdict(room):
    word = "marzipanlighthouse"
    earlier = f"raise Exception({word * 40!r})\n" + f"# {word}\n" * 200
    search = searching_its_memory(word)
    grade_in_order(room, earlier, search, f"kept = {word!r}\n{search}")
    assert word in room.result("0")["message"]
    assert [saw(room, "1"), saw(room, "2")] == ["False", "True"]


def test_checks_can_run_git(room):
    run = "__import__('subprocess').call(['git', 'init', '-q', 'made'])"
    grade(room, {"ada": probe(f"{run}, os.path.isdir('made/.git')")})
    assert saw(room, "ada") == "0, True"


def test_an_installed_copy_s_solutions_are_covered_and_other_packages_are_not(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (site,) = (tmp_path / "env").glob("lib/*/site-packages")
    names = ["handrail/_bundled/solution.py", REFERENCE.name, "grades/book.csv", "library.py"]
    write(site, dict.fromkeys(names, "content"))
    python = str(tmp_path / "env/bin/python")
    sandbox = open_sandbox(tmp_path / "stage", [], [sys.executable, python], [site / "grades"])
    readable = f"import os; os.chdir({str(site)!r}); print(*filter(os.path.isfile, {names}))"
    assert subprocess.check_output([*sandbox.command, python, "-c", readable]) == b"library.py\n"
