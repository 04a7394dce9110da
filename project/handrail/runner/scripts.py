"""Inside the child: runs a lesson's code, as a learner who pasted it block by block would."""

import io
import sys
from contextlib import redirect_stdout
from types import ModuleType

from handrail.explore.errors import describe, locate
from handrail.runner.confine import Confinement
from handrail.runner.reference import offer_reference
from handrail.runner.tasks import Script
from handrail.runner.verdict import Status, Verdict


def run_script(script: Script, confinement: Confinement) -> Verdict:
    offer_reference()
    module = sys.modules["__main__"] = ModuleType("__main__")
    output: list[str] = []
    for block in script.blocks:
        confinement.next_run()
        try:
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile(block, script.filename, "exec", dont_inherit=True), vars(module))
        except Exception as error:
            message = f"{describe(error)} at {locate(error, script.filename) or script.filename}"
            return Verdict(Status.ERROR, message, output=tuple(output))
        output.append(printed.getvalue())
    return Verdict(Status.PASSED, "every block ran", output=tuple(output))
