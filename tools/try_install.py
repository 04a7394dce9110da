"""Installs Handrail in a clean environment outside the checkout, and uses it as a newcomer would.

    python tools/try_install.py wheel    from a wheel built here
    python tools/try_install.py git      from this repository's last commit, by its URL

It does so first without the extra `graph`, and then with it.
"""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
import venv
from http.cookiejar import CookieJar
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLOCKED = 3


class Newcomer:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.workspace = home / "workspace"
        self.bin = home / "env" / ("Scripts" if os.name == "nt" else "bin")
        self.env = os.environ | {
            "AABHA_GRAPH_PYTHON": "",
            "HANDRAIL_GRAPH_PYTHON": "",
            "PYTHONPATH": "",
            "PYTHONUTF8": "1",
        }
        venv.create(home / "env", with_pip=True)

    def pip(self, *arguments: str) -> None:
        command = [str(self.bin / "python"), "-m", "pip", "-q", "--disable-pip-version-check"]
        subprocess.run([*command, *arguments], cwd=self.home, env=self.env, check=True)

    def handrail(self, *arguments: str, code: int = 0, shows: str = "") -> str:
        done = subprocess.run(
            [str(self.bin / "handrail"), *arguments],
            cwd=self.workspace if self.workspace.exists() else self.home,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        command = f"handrail {' '.join(arguments)}"
        if done.returncode != code or shows not in done.stdout + done.stderr:
            sys.exit(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        print(f"  ok  {command}", flush=True)
        return done.stdout

    def solve(self, path: str) -> None:
        solution = ROOT / "course" / path / "solution.py"
        (self.workspace / f"{path}.py").write_bytes(solution.read_bytes())

    def grade(self, name: str) -> None:
        out = self.home / f"graded-{name}"
        self.handrail("submit", name, "--out", f"../{name}.zip")
        self.handrail("grade", f"../{name}.zip", "--only", name, "--out", f"../{out.name}")
        (learner,) = json.loads((out / "results.json").read_bytes())["learners"]
        if [result["status"] for result in learner["results"]] != ["passed"]:
            sys.exit(f"the solution of {name} was graded as {learner['results']}")

    def serve(self) -> None:
        command = [str(self.bin / "handrail"), "serve", "--no-browser", "--port", "0"]
        with subprocess.Popen(
            command, cwd=self.workspace, env=self.env, stdout=subprocess.PIPE, encoding="utf-8"
        ) as server:
            try:
                words = (word for line in server.stdout or () for word in line.split())
                link = next(word for word in words if word.startswith("http://127.0.0.1:"))
                cookies = urllib.request.HTTPCookieProcessor(CookieJar())
                browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)
                if b"A workflow is a contract" not in browser.open(link, timeout=60).read():
                    sys.exit("handrail serve does not show the course")
            finally:
                server.terminate()
        print("  ok  handrail serve", flush=True)

    def use_labs(self, code: int) -> None:
        graph = str(self.workspace / "07-langgraph" / "migrate.py")
        self.handrail("conform", graph, "--faults", "0", code=code)
        self.handrail("desk", "ask", "Is there a lift?", "--id", "lift", code=code)
        self.handrail("replay", "demo", "--expect", "Oakland", code=code)
        self.handrail("walls", "demo", "milestone", "--dir", f"../walls-{code}", code=code)


def without_graph(newcomer: Newcomer) -> None:
    newcomer.handrail("start", "workspace", "--learner", "Test")
    newcomer.handrail("check", "refund_table", code=1, shows="FAILED")
    for path in ("01-contract/refund_table", "07-langgraph/migrate", "07-langgraph/pause_once"):
        newcomer.solve(path)
    newcomer.handrail("check", "refund_table")
    newcomer.handrail("check", "migrate", code=BLOCKED, shows="pip install")
    newcomer.handrail("evidence", code=BLOCKED)
    newcomer.handrail("demo", shows="FINALIZED")
    newcomer.handrail("new", "agent", "../agent")
    newcomer.handrail("new", "service", "../service")
    newcomer.grade("refund_table")
    newcomer.serve()
    newcomer.use_labs(BLOCKED)


def with_graph(newcomer: Newcomer) -> None:
    newcomer.handrail("check", "pause_once")
    newcomer.handrail("evidence")
    newcomer.grade("pause_once")
    newcomer.use_labs(0)
    newcomer.handrail("desk", "approve", "lift", "--revision", "1", "--json", shows="FINALIZED")


def main(source: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        newcomer = Newcomer(Path(home))
        # The pip that comes with Python 3.11 refuses a git URL without a host.
        url = ROOT.as_uri().replace("file:///", "git+file://localhost/", 1)
        if source == "wheel":
            newcomer.pip("wheel", "--no-deps", str(ROOT))
            url = next(Path(home).glob("*.whl")).as_uri()
        for extra, use in (("", without_graph), ("[graph]", with_graph)):
            print(f"handrail{extra}, from {source}", flush=True)
            newcomer.pip("install", "-c", str(ROOT / "constraints.txt"), f"handrail{extra} @ {url}")
            use(newcomer)


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["git"]):
        sys.exit(__doc__)
    main(sys.argv[1])
