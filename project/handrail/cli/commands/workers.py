"""Race, kill and fence off workers on a real Postgres, which is started and removed for you."""

import logging
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from importlib import import_module

from handrail.cli.terminal import treat_kill_as_ctrl_c
from handrail.course.errors import UsageError
from handrail.labs.postgres import NoPostgres, find_postgres, throwaway_postgres
from handrail.runner.guard import tracing_off
from handrail.runner.interpreter import Blocked, run_with_langgraph
from handrail.shell import pip_install

# Named here too, so that --help needs no database driver.
SCENES = ("saving", "race", "locks", "fence", "outbox", "waiting")
PACKAGES = '"langgraph-checkpoint-postgres>=3.2" "psycopg[binary]>=3.3"'
OLDEST_POSTGRES = 14


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scenes", nargs="*", metavar="SCENE", help=f"{', '.join(SCENES)} (default: all)"
    )
    parser.add_argument("--handed-over", action="store_true", help=SUPPRESS)


def run(options: Namespace) -> int | None:
    for name in options.scenes:
        if name not in SCENES:
            raise UsageError(f"there is no scene {name!r}. Name any of: {', '.join(SCENES)}")
    if not options.handed_over:
        # The same command again, in the Python that has LangGraph.
        return run_with_langgraph(
            "handrail.cli.main", ["workers", "--handed-over", *options.scenes]
        )
    _require_postgres()
    _play(list(dict.fromkeys(options.scenes or SCENES)))
    return None


def _require_postgres() -> None:
    """Raises Blocked, with everything that must be installed."""
    missing = []
    try:
        find_postgres()
    except NoPostgres as error:
        missing.append(str(error))
    try:
        import_module("langgraph.checkpoint.postgres")
    except ImportError:
        missing.append(
            "This needs LangGraph's Postgres saver. Install it, then try again:\n"
            f"  {pip_install(sys.executable)} {PACKAGES}"
        )
    if missing:
        raise Blocked("\n".join(missing))


def _play(names: list[str]) -> None:
    from handrail.labs.workers.scenes import play
    from handrail.labs.workers.sessions import connect

    # The scenes cut connections on purpose, and psycopg would warn of each.
    logging.getLogger("psycopg").setLevel(logging.ERROR)
    # The server is no child of this process, so it would outlive a closed terminal or a `kill`.
    treat_kill_as_ctrl_c()
    tracing_off()
    with throwaway_postgres() as server:
        with connect(server.url) as session:
            version = session.info.server_version // 10_000
        if version < OLDEST_POSTGRES:
            raise Blocked(
                f"{server.programs} has Postgres {version}. Install Postgres {OLDEST_POSTGRES} or "
                "newer, and put its programs first on the PATH."
            )
        print(f"Started Postgres {version} in {server.folder}.", flush=True)
        for line in play(server.url, names):
            print(line, flush=True)
    print("\nThe server is stopped and removed. Each scene is explained in: handrail read 16.5")
