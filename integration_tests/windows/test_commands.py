"""A learner's and an instructor's main commands."""

import json
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from http.cookiejar import CookieJar

from classroom import PAYS_TWICE, RIGHT, read_csv, sheet, write, zipped

from handrail.course.catalogue import COURSE
from handrail.runner.guard import allow_loopback


@contextmanager
def served(folder):
    """Yields the first page of `handrail serve`, and a function that fetches another address."""
    command = [sys.executable, "-m", "handrail", "serve", folder, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, allow_loopback():
        try:
            words = (word for line in server.stdout for word in line.split())
            link = next(word for word in words if word.startswith(b"http://127.0.0.1:")).decode()
            cookies = urllib.request.HTTPCookieProcessor(CookieJar())
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)
            with browser.open(link) as first:
                page = first.read().decode()
            yield page, lambda path: browser.open(link.partition("?")[0] + path)
        finally:
            server.terminate()


def test_a_learner_reads_works_and_hands_in(handrail, home):
    def learner(*arguments, code=0):
        return handrail(*arguments, code=code, cwd=home / "workspace")

    assert "For learners" in handrail("--help")
    handrail("start", "workspace")
    assert "LangGraph" in learner("doctor")
    assert "A workflow is a contract" in learner("read", "1")
    assert "WSL" in learner("read", "11")
    assert "handrail read" in learner("search", "idempotent")
    assert "Hint 1" in learner("hint", "refund_table")
    solution = (COURSE / "01-contract/refund_table/solution.py").read_bytes()
    (home / "workspace/01-contract/refund_table.py").write_bytes(solution)
    learner("check", "refund_table")
    statuses = {each["name"]: each["status"] for each in json.loads(learner("list", "--json"))}
    assert statuses["refund_table"] == "passed"
    learner("evidence")
    learner("submit", "--learner", "Ada", "--out", home / "ada.zip")
    assert (home / "ada.zip").is_file()
    with served(home / "workspace") as (page, fetch), fetch("static/page.js") as script:
        assert "A workflow is a contract" in page
        assert script.headers.get_content_type() == "text/javascript"


def test_a_learner_runs_the_labs(handrail):
    assert "FINALIZED" in handrail("demo")
    handrail("desk", "ask", "Is there a lift?", "--id", "lift")
    assert "FINALIZED" in handrail("desk", "approve", "lift", "--revision", "1")
    assert "Oakland" in handrail("replay", "demo", "--expect", "Oakland")
    handrail("conform", COURSE / "07-langgraph/migrate/solution.py", "--faults", "0")
    assert "WSL" in handrail("workers", code=3)


def test_an_instructor_writes_an_exercise_and_grades_a_class(handrail, home):
    made = handrail("new", "module", r"my course\90-refunds")
    # The next step, pasted into cmd as it was printed.
    pasted = made.rpartition("Add an exercise: ")[2].strip().replace("my_exercise", "pay_back")
    subprocess.run(f'"{sys.executable}" -m {pasted}', shell=True, cwd=home, input=b"", check=True)
    course = ("--course", "my course", "--module", "90")
    assert "3 of 3 verified" in handrail("verify", *course)

    # Windows cannot name a file after the last two.
    work = {"Łucja": RIGHT, "nul": PAYS_TWICE, "who? me: yes": RIGHT}
    files = {f"{name}/pay_back.py": code for name, code in work.items()}
    write(home, {"class.zip": zipped(files | {"Łucja/practice_90.toml": sheet("Because.")})})
    handrail("grade", "class.zip", *course, "--out", "graded", code=1)
    scores = {row["name"]: row["pay_back"] for row in read_csv(home / "graded/gradebook.csv")}
    assert scores == {"Łucja": "4", "nul": "1", "who? me: yes": "4"}
    assert len(list((home / "graded/feedback").iterdir())) == 3
    with (home / "graded/gradebook.csv").open("rb"):
        write(home, {"late.zip": zipped({"Ada/pay_back.py": RIGHT, "Bo/pay_back.py": RIGHT})})
        assert "Close it" in handrail("grade", "late.zip", *course, "--out", "graded", code=2)
    handrail("grade", "late.zip", *course, "--out", "graded", code=1)
    assert "late.zip" in handrail("history", "graded")
    handrail("export", "junit", "graded")
    assert (home / "graded/junit.xml").is_file()
    with served(home / "graded") as (page, _):
        assert "Łucja" in page
