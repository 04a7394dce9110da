"""Run the contract tests on LangGraph, and record the run or its blocker."""

from argparse import ArgumentParser, Namespace

from handrail.cli.terminal import Exit, from_here, inert, paint, print_json
from handrail.course.errors import UsageError
from handrail.course.practice import (
    Blocker,
    ContractRun,
    Kind,
    Practice,
    SheetError,
    parse_sheet,
    set_answers,
)
from handrail.course.practice.evidence import read_record
from handrail.course.workspace import Workspace, blank, find_workspace
from handrail.files import write_atomically
from handrail.runner.verdict import Status


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the record for programs")


def run(options: Namespace) -> Exit:
    from handrail.course.practice.contract_tests import run_contract_tests

    workspace = find_workspace()
    record, detail = run_contract_tests()
    if isinstance(record, Blocker):
        status, code = Status.BLOCKED, Exit.BLOCKED
    else:
        status, code = (Status.PASSED, Exit.OK) if record.clean else (Status.FAILED, Exit.FAILED)
    if options.json:
        print_json({"status": status} | record.as_answer())
    else:
        print(f"{paint(status.upper(), status)} contract tests: {inert(str(record))}")
        if status is not Status.PASSED:
            print(f"\n{inert(detail)}\n")
    for practice in workspace.course.sheets:
        if ids := [each.id for each in practice.questions if each.kind is Kind.EVIDENCE]:
            message = _write_to_sheet(workspace, practice, ids, record)
            if not options.json:
                print(message)
    return code


def _write_to_sheet(
    workspace: Workspace, practice: Practice, ids: list[str], record: ContractRun | Blocker
) -> str:
    """Write `record` as the answer to the questions `ids`. Returns a message that says so."""
    path = workspace.root / practice.path
    sheet = workspace.source(practice) or blank(practice)
    try:
        earlier = [parse_sheet(sheet).get(name) for name in ids]
        edited = set_answers(practice, sheet, dict.fromkeys(ids, record.as_answer()))
    except SheetError as error:
        raise UsageError(
            f"nothing was recorded, because {practice.path} cannot be read: {error}\n\n"
            "Mend it, then run again: handrail evidence"
        ) from error
    kind = "a blocker" if isinstance(record, Blocker) else "a run"
    message = f"Recorded in {from_here(path)}, as {kind}."
    # An earlier run, or words of the learner's own, may be worth more than what replaces them.
    if edited != sheet and any(
        old and not isinstance(read_record(old), Blocker) for old in earlier
    ):
        message += f" The earlier answer is kept in {from_here(workspace.keep_copy(path))}"
    write_atomically(path, edited)
    return message
