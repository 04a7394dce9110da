"""Start something of your own: a working module, exercise, agent or service."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from handrail.cli.terminal import Exit, from_here, inert
from handrail.course.catalogue import COURSE
from handrail.shell import quote


def arguments(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True, metavar="KIND")
    for name, make, example in (
        ("module", _module, "my-course/20-my-topic"),
        ("exercise", _exercise, "my-course/20-my-topic/my_exercise"),
        ("agent", _agent, "my-agent"),
        ("service", _service, "my-service"),
    ):
        kind = kinds.add_parser(name, help=make.__doc__, description=make.__doc__)
        kind.add_argument("dir", type=Path, metavar="DIR", help=f"the folder to make: {example}")
        kind.set_defaults(make=make)


def run(options: Namespace) -> Exit:
    print(inert(options.make(options.dir.absolute())))
    return Exit.OK


def _module(folder: Path) -> str:
    """a lesson and a practice sheet"""
    from handrail.authoring.scaffold import new_module
    from handrail.grading.output.student_copy import write_folder

    write_folder(folder, new_module(folder))
    number = int(folder.name.partition("-")[0])
    return (
        f"Made {from_here(folder)}. Write its lesson.md and practice.toml.\n"
        f"Check it:        handrail verify --module {number}{_course_option(folder.parent)}\n"
        f"Add an exercise: handrail new exercise {quote(from_here(folder / 'my_exercise'))}"
    )


def _exercise(folder: Path) -> str:
    """a task with its checks, starter, solutions and mistakes"""
    from handrail.authoring.scaffold import new_exercise
    from handrail.grading.output.student_copy import write_folder

    write_folder(folder, new_exercise(folder))
    return (
        f"Made {from_here(folder)}. Start with its README.md and checks.py.\n"
        f"Check it: handrail verify {folder.name}{_course_option(folder.parents[1])}"
    )


def _agent(folder: Path) -> str:
    """a reviewed, bounded, durable LangGraph agent, with a test that explores its crashes"""
    from handrail.authoring.scaffold import new_agent
    from handrail.grading.output.student_copy import write_folder

    write_folder(folder, new_agent())
    return (
        f"Made {from_here(folder)}. Start with its README.md and agent.py.\n"
        f"Test it: cd {quote(from_here(folder))}\n"
        "         python -m pytest"
    )


def _service(folder: Path) -> str:
    """a tool-calling agent behind an HTTP API, for several workers on Postgres"""
    from handrail.authoring.scaffold import new_service
    from handrail.grading.output.student_copy import write_folder

    write_folder(folder, new_service())
    (folder / ".env").chmod(0o600)
    return (
        f"Made {from_here(folder)}. Start with its README.md. Its tokens are in .env.\n"
        f"Install it: cd {quote(from_here(folder))}\n"
        "            python -m pip install -r requirements.txt\n"
        "Run it:     python main.py"
    )


def _course_option(root: Path) -> str:
    return "" if root.resolve() == COURSE else f" --course {quote(from_here(root))}"
