"""The changes that the service's campaign makes to its copies: a next version, and sabotage."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Promise(StrEnum):
    REQUEST = "no request is lost"
    DECISION = "no accepted decision is lost, and each reviewer is told the truth"
    ONCE = "no effect is doubled"
    APPROVED = "no effect is unapproved"
    BUDGET = "no budget is exceeded"
    ONE_WORKER = "a thread has one history, written by one worker at a time"
    VERSION = "a thread keeps its version through a deploy"
    ORDERLY = "an outage gives 503, shutdown is clean, and logs hold no secret"


@dataclass(frozen=True)
class Edit:
    file: str
    old: str
    new: str

    def apply(self, folder: Path) -> None:
        path = folder / self.file
        source = path.read_text(encoding="utf-8")
        if source.count(self.old) != 1:
            raise LookupError(f"{self.file} should hold {self.old!r} once. Update {__file__}.")
        path.write_text(source.replace(self.old, self.new), encoding="utf-8")


@dataclass(frozen=True)
class Sabotage:
    breaks: Promise
    edit: Edit


SIGNATURE = " Yours, the shop."

# The change that the service's README describes: a new last node, for new threads only.
NEXT_VERSION = [
    Edit("agent.py", "VERSION = 1", "VERSION = 2"),
    Edit("agent.py", "    outcome: str\n", "    outcome: str\n    signed: bool\n"),
    Edit("agent.py", '"review": review,', '"review": review, "sign": sign,'),
    Edit(
        "agent.py",
        "        return END\n",
        '        return "sign" if state["version"] >= 2 and "signed" not in state else END\n',
    ),
    Edit(
        "agent.py",
        "async def review(",
        f"""async def sign(state: State) -> State:
    return {{"messages": [AIMessage(state["messages"][-1].text + {SIGNATURE!r})], "signed": True}}


async def review(""",
    ),
]

_WRITES_BESIDE_THE_LOCK = """\
                async with await AsyncConnection.connect(self.url, **OPTIONS) as other:
                    locks, session = PostgresSession(connection), PostgresSession(other)
                    session.lock_first = locks.lock_first
                    yield session
        except LOST as"""

SABOTAGE = {
    "lock": Sabotage(
        Promise.ONE_WORKER,
        Edit("on_postgres.py", "WHERE pg_try_", "WHERE id <> 'set-up' OR pg_try_"),
    ),
    "fence": Sabotage(
        Promise.ONE_WORKER,
        Edit(
            "on_postgres.py",
            "                yield PostgresSession(connection)\n        except LOST as",
            _WRITES_BESIDE_THE_LOCK,
        ),
    ),
    "key": Sabotage(Promise.ONCE, Edit("receiver.py", '{"Idempotency-Key": key}', "{}")),
    "budget": Sabotage(
        Promise.BUDGET, Edit("records.py", "model_calls < budget", "model_calls <= budget")
    ),
    "approval": Sabotage(
        Promise.APPROVED,
        Edit("agent.py", 'case {"action": "approve"}:', 'case {"action": "approve" | "reject"}:'),
    ),
}
