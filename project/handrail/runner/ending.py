"""Makes a verdict of what a child left behind.

A child that finishes writes one line that starts with a seal, a random word that it was given.
Nothing else counts as a result. A child that hits a time limit leaves a dump of its stack.
"""

import re
import signal

from handrail.runner.tasks import Task
from handrail.runner.verdict import Status, Verdict, decode_verdict

MOST_BYTES = 16 << 20


def is_sealed(written: bytes, seal: str) -> bool:
    return written.endswith(b"\n") and f"\n{seal} ".encode() in written


def read_ending(task: Task, seal: str, written: bytes, code: int | None) -> Verdict:
    """`code` is the child's exit code, or None if it had to be killed for taking too long."""
    if is_sealed(written, seal):
        return decode_verdict(written.partition(f"\n{seal} ".encode())[2].partition(b"\n")[0])
    limits = task.limits
    at = _place_in_dump(written, task.filename)
    if code is None:
        return Verdict(Status.TIMEOUT, f"the check was still going after {limits.total_wall:g} s")
    if hasattr(signal, "SIGPROF") and code == -signal.SIGPROF:
        return Verdict(
            Status.TIMEOUT,
            f"one run of your code used {limits.cpu:g} s of processor time and was stopped{at}. "
            "Look for an endless loop.",
        )
    if b"Timeout (" in written:
        return Verdict(
            Status.TIMEOUT,
            f"one run of your code took {limits.wall:g} s and was stopped{at}. "
            "Look for a sleep, a wait that nothing ends, or an endless loop.",
        )
    how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
    return Verdict(Status.ERROR, f"your code's process {how}{at} before the check had finished")


def _place_in_dump(dump: bytes, filename: str) -> str:
    escaped = re.escape(filename.encode("ascii", "backslashreplace"))
    found = re.search(b'File "' + escaped + rb'", line (\d+)', dump)
    return f" at {filename}:{int(found[1])}" if found else ""
