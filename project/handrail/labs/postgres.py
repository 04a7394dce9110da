"""Starts a throwaway Postgres server, and removes it again.

    with throwaway_postgres() as server:
        connect(server.url)

The server listens only on a socket file in a private temporary folder, so it needs no password
and no free port. It does not wait for the disk, so keep nothing of value in it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from handrail.course.errors import UsageError

# Debian and Homebrew keep the server's programs off the PATH.
_INSTALLED_AT = (
    "usr/lib/postgresql/*/bin/initdb",
    "opt/homebrew/opt/postgresql*/bin/initdb",
    "usr/local/opt/postgresql*/bin/initdb",
)
_HOW_TO_INSTALL = """\
  Debian or Ubuntu: sudo apt-get install postgresql
  macOS:            brew install postgresql
  conda:            conda install -c conda-forge postgresql"""
# It only names the socket file. It is given so that a PGPORT in the environment changes nothing.
_PORT = 5432


class NoPostgres(UsageError):
    """Postgres is not installed, or could not be started or stopped."""


@dataclass(frozen=True)
class PostgresServer:
    """A server whose data, log and socket are in `folder`. It runs as `user`, if there is one."""

    programs: Path
    folder: Path
    user: str | None

    @property
    def url(self) -> str:
        """The address of the database that every new server has."""
        return self.url_of("postgres")

    def url_of(self, database: str) -> str:
        return f"postgresql://handrail@/{database}?host={quote(str(self.folder))}&port={_PORT}"

    def start(self) -> None:
        """Starts the server, and waits until it accepts connections."""
        self.run("pg_ctl", "start", "--wait", "--timeout=180", "--log", "log")

    def stop(self) -> None:
        """Stops the server as a crash would. What was committed is there after `start`."""
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def run(self, program: str, *arguments: str) -> None:
        """Runs one of Postgres's programs on the data folder. Raises NoPostgres if it fails."""
        command = [str(self.programs / program), "-D", str(self.folder / "data"), *arguments]
        done = subprocess.run(
            command,
            user=self.user,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            log = self.folder / "log"
            logged = log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""
            said = "\n".join([done.stderr.strip(), *logged.splitlines()[-5:]])
            raise NoPostgres(f"Postgres's {program} failed. Mend this, then try again:\n{said}")


def find_postgres() -> Path:
    """Returns the folder of Postgres's programs. Raises NoPostgres, which says what to install."""
    if sys.platform == "win32":
        raise NoPostgres("This needs Postgres on a Unix socket. On Windows, run it inside WSL.")
    installed = [path for pattern in _INSTALLED_AT for path in Path("/").glob(pattern)]
    initdb = shutil.which("initdb") or max(installed, default=None)
    if initdb is None:
        raise NoPostgres(f"This needs Postgres. Install it, then try again:\n{_HOW_TO_INSTALL}")
    return Path(initdb).resolve().parent


@contextmanager
def throwaway_postgres() -> Iterator[PostgresServer]:
    """Runs a new, empty server for the length of a `with` block. Raises NoPostgres if it cannot."""
    programs = find_postgres()
    # Postgres refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    # Not TMPDIR: a socket's path may have only about 100 characters.
    with tempfile.TemporaryDirectory(prefix="handrail-postgres-", dir="/tmp") as folder:
        if user:
            try:
                shutil.chown(folder, user)
            except LookupError:
                raise NoPostgres(
                    "Postgres refuses to run as root, and there is no user called postgres. "
                    "Run this as an ordinary user."
                ) from None
        server = PostgresServer(programs, Path(folder), user)
        server.run(
            "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=handrail",
            "--encoding=UTF8",
            "--no-locale",
        )
        with (server.folder / "data/postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write(
                f"listen_addresses = ''\nunix_socket_directories = '{folder}'\n"
                f"port = {_PORT}\nfsync = off\n"
            )
        try:
            server.start()
            yield server
        finally:
            # The block may have left it stopped, and a failed start has its own error.
            with suppress(NoPostgres):
                server.stop()
