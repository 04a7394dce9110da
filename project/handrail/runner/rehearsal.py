"""Takes a worker through the steps of a check, on code of its own, before it forks for any.

Python tunes a function and fills its caches during the first calls. In a fork that work is lost at
the exit, and each page of memory that it writes to has to be copied first.
"""

import linecache
import sys

from handrail.explore import Rule, World, explore
from handrail.explore.code import MODULE_NAME, Code
from handrail.runner.child.tampering import has_handle, replaced_method, way_in
from handrail.runner.tasks import Check, decode_task, encode_task
from handrail.runner.verdict import Status, Verdict, encode_verdict

# Python 3.11 tunes a function at its eighth call.
_ROUNDS = 10
_CHECK = Check("", b"def size(n):\n    return n\n", "rehearsal.py")
_RULE = Rule("size", "a size must not be negative")


def rehearse() -> None:
    for _ in range(_ROUNDS):
        decode_task(encode_task(_CHECK))
        encode_verdict(_verdict(Code(_CHECK.source, _CHECK.filename)))
    del sys.modules[MODULE_NAME], linecache.cache[_CHECK.filename]


def _verdict(code: Code) -> Verdict:
    def scenario(world: World) -> None:
        number = world.case("number", {"positive": 1, "negative": -1})
        world.require(_RULE, code.load().size(number) >= 0, "it is negative")
        replaced_method(world)

    way_in(code.compiled)
    has_handle(code.compiled)
    report = explore(scenario, 0, every_rule=True, source=code.filename)
    return Verdict(Status.FAILED, "", stories=report.stories, rules=(_RULE,))
