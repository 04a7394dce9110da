"""A worker that the machine keeps waiting still reads its child's verdict."""

import os
import select
import subprocess
import sys

from systems import needs_fork

from handrail.runner import wire, worker


@needs_fork
def test_a_child_that_answers_and_exits_between_two_looks_is_heard(monkeypatch):
    real, looks = select.select, []

    def descheduled(*arguments):
        looks.append(arguments)
        if len(looks) > 1:
            return real(*arguments)
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        return [], [], []

    reader, writer = os.pipe()
    answer = [sys.executable, "-S", "-c", "print('\\nseal {}')"]
    with (
        open(reader, "rb") as silent,
        open(writer, "wb"),
        subprocess.Popen(answer, stdout=subprocess.PIPE) as child,
        wire.Parcel(100) as heard,
    ):
        monkeypatch.setattr(sys, "stdin", silent)
        monkeypatch.setattr(select, "select", descheduled)
        assert worker._listen(heard, 60, "seal", child.pid, child.stdout.fileno())
        assert heard.pages.read(heard.size) == b"\nseal {}\n"
