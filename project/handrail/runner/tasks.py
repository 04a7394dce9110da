"""What a child can be asked to do, and what it may spend on it."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """What a task may spend.

    `cpu` and `wall` are seconds for one schedule; `total` is processor seconds for them all.
    The tight limits count processor time, so a busy machine does not make right code time out.
    """

    cpu: float
    wall: float
    total: float
    memory_mb: int = 512
    output_mb: int = 1

    @property
    def total_wall(self) -> float:
        return self.total * 5

    @property
    def longest_wait(self) -> float:
        """The seconds after which a child that has not answered is killed."""
        return self.total_wall + self.wall


CORE_LIMITS = Limits(cpu=2, wall=15, total=30)
GRAPH_LIMITS = Limits(cpu=5, wall=25, total=120)
SCRIPT_LIMITS = Limits(cpu=60, wall=300, total=120)


@dataclass(frozen=True)
class Check:
    """Explore `source` with the scenario in the file `checks`. Messages call it `filename`.

    If `folder` is given, the source may import the modules that lie there. `forks` is how
    many more processes may share the schedules. `first_look` names a file in which to leave
    the verdict for one fault, if that passes and the search goes on. `merge` is `explore`'s.
    `hidden` names a second file of checks, beside the first, that the source must pass too.
    """

    checks: str
    source: bytes
    filename: str
    limits: Limits = CORE_LIMITS
    needs_graph: bool = False
    faults: int | None = None
    every_rule: bool = False
    schedule: str | None = None
    may_use_reference: bool = False
    folder: str | None = None
    forks: int = 0
    first_look: str | None = None
    merge: bool = True
    needs_langchain: bool = False
    hidden: str | None = None


@dataclass(frozen=True)
class Script:
    """Run blocks of the course's own code in one namespace, and keep what each prints."""

    blocks: tuple[str, ...]
    filename: str
    limits: Limits = SCRIPT_LIMITS
    needs_graph: bool = False
    needs_langchain: bool = False


Task = Check | Script


def encode_task(task: Task) -> bytes:
    fields = vars(task) | {"limits": vars(task.limits)}
    if isinstance(task, Check):
        fields["source"] = task.source.hex()
    return json.dumps(fields).encode("ascii") + b"\n"


def decode_task(line: bytes) -> Task:
    fields = json.loads(line)
    fields["limits"] = Limits(**fields["limits"])
    if "blocks" in fields:
        return Script(**fields | {"blocks": tuple(fields["blocks"])})
    return Check(**fields | {"source": bytes.fromhex(fields["source"])})
