"""A new service in a process of its own, started as its README says, on a free loopback port."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from handrail.authoring.scaffold import new_service
from handrail.grading.output.student_copy import write_folder
from handrail.runner.guard import allow_loopback

CALLER, REVIEWER = "token-of-the-caller", "token-of-the-reviewer"


def eventually(read):
    deadline = time.monotonic() + 120
    while not (value := read()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Service(httpx.Client):
    def send_as(self, token, method, path, body=None):
        return self.request(method, path, json=body, headers={"Authorization": f"Bearer {token}"})

    def submit(self, name, text="Please refund order A1."):
        return self.send_as(CALLER, "PUT", f"/requests/{name}", {"text": text})

    def once(self, name, status):
        def read():
            request = self.send_as(CALLER, "GET", f"/requests/{name}").json()
            return request.get("status") == status and request

        return eventually(read)

    def decide(self, request, **decision):
        path = f"/approvals/{request['approvals'][-1]['id']}"
        return self.send_as(REVIEWER, "POST", path, decision)


@contextmanager
def running_service(folder, workers=1, **settings):
    """Every process must end cleanly on Ctrl-C. The log is left in `folder`."""
    write_folder(folder, new_service())
    log = folder / "log"
    settings |= {"CALLERS__SHOP": CALLER, "REVIEWERS__ME": REVIEWER, "PATH": os.environ["PATH"]}
    command = [sys.executable, "main.py", "--port", "0", "--workers", str(workers)]

    def address():
        said = log.read_text(encoding="utf-8")
        assert process.poll() is None, said
        ready = said.count("startup complete") == workers
        return ready and re.search(r"running on (\S+)", said)

    with (
        log.open("wb") as file,
        subprocess.Popen(command, cwd=folder, env=settings, stderr=file) as process,
    ):
        try:
            url = eventually(address)[1]
            with allow_loopback(), Service(base_url=url, timeout=120, trust_env=False) as service:
                yield service
        finally:
            process.send_signal(signal.SIGINT)
    said = log.read_text(encoding="utf-8")
    assert (process.returncode, said.count("shutdown complete")) == (0, workers), said
    assert "Traceback" not in said and CALLER not in said and REVIEWER not in said
