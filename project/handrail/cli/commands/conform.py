"""Hold your own build_graph(engine, checkpointer) to the Engine's contract, under faults."""

from argparse import ArgumentParser, Namespace

from handrail.cli.conform_report import as_json, told
from handrail.cli.exits import Exit, exit_for
from handrail.cli.lab_commands import typed_path, whole_number
from handrail.cli.terminal import inert, paint, print_json
from handrail.course.errors import UsageError
from handrail.explore.schedule import BadSchedule, parse_schedule
from handrail.labs.conform import conform
from handrail.runner.verdict import Status

MOST = 999_999


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=typed_path, metavar="FILE", help="a Python file with build_graph"
    )
    parser.add_argument(
        "--faults", type=whole_number(0, MOST), default=2, metavar="N", help="default: 2"
    )
    parser.add_argument(
        "--seconds",
        type=whole_number(1, MOST),
        default=120,
        metavar="N",
        help="of processor time (default: 120)",
    )
    parser.add_argument("--schedule", metavar="S", help="rerun one story, and no other")
    parser.add_argument("--json", action="store_true", help="print the result for programs")


def run(options: Namespace) -> Exit:
    if not options.file.is_file():
        raise UsageError(f"{options.file} is not a file. Name the one that defines build_graph.")
    try:
        parse_schedule("0" if options.schedule is None else options.schedule)
    except BadSchedule as error:
        raise UsageError(str(error)) from error
    finding = conform(options.file, options.faults, options.seconds, options.schedule)
    status = finding.verdict.status
    if options.json:
        print_json(as_json(finding, options.file))
    else:
        print(paint(status.upper(), status), inert(told(finding, options.file)))
    return Exit.WRONG_USE if status is Status.ERROR else exit_for([status])
