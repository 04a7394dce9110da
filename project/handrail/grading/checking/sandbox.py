"""Builds the bubblewrap command that learners' code runs under.

The sandbox starts empty. It is shown the system's programs, the interpreters with their packages,
and the staged runtime and checks, all read-only. Anything private that happens to lie inside one of
those is covered up again.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from handrail.course.catalogue import ROOT, Exercise
from handrail.course.errors import UsageError
from handrail.grading.checking.staging import stage, uses_reference
from handrail.runner.interpreter import PACKAGE, REFERENCE, clean_environment
from handrail.runner.tasks import Check

SCRATCH_BYTES = 512 << 20

_COURSE = "/course"
_SYSTEM = ("/usr", "/bin", "/lib", "/lib32", "/lib64", "/nix/store", "/etc/alternatives")
_SYSTEM_FILES = ("/etc/ld.so.cache", "/etc/passwd", "/etc/localtime")
_ISOLATION = ("--unshare-all", "--as-pid-1", "--new-session", "--die-with-parent")
# A plain script, because `call_in_python` would first load Handrail, which takes longer than this.
_PRINT_PATHS = """
import json, site, sys
sites = site.getsitepackages([sys.prefix, sys.base_prefix])
print("\\n" + json.dumps([sys.prefix, sys.base_prefix, sites, sys.path]))
"""


class NoSandbox(Exception):
    """There is no working sandbox here. The message says why, and how to get one."""


@dataclass(frozen=True)
class Sandbox:
    """The commands that start a sandboxed worker, without and with the reference graph.

    That graph solves an exercise, so only the checks that import it get the second command.
    """

    command: tuple[str, ...]
    command_with_reference: tuple[str, ...]
    checks_with_reference: frozenset[str]

    def prefix(self, check: Check) -> tuple[str, ...]:
        with_reference = check.checks in self.checks_with_reference
        return self.command_with_reference if with_reference else self.command

    def locate(self, check: Check) -> Check:
        """The same check, with the path that its file has inside."""
        return replace(check, checks="/".join([_COURSE, *Path(check.checks).parts[-3:]]))


def open_sandbox(
    staged: Path, exercises: Sequence[Exercise], pythons: Sequence[str], private: Iterable[Path]
) -> Sandbox:
    """Stage the checks in the new folder `staged`, and try each Python in the sandbox.

    Raises NoSandbox. The folder must stay for as long as the sandbox is used.
    """
    if sys.platform != "linux":
        raise NoSandbox("bubblewrap runs only on Linux. Grade there, or in a virtual machine.")
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise NoSandbox("bubblewrap is not installed. Install it, as in: apt install bubblewrap")
    for part in ("handrail", "course"):
        (staged / part).mkdir(parents=True)
    with ThreadPoolExecutor(1) as pool:
        # That mostly waits for other programs, and needs none of the files that are copied here.
        tried = pool.submit(_tried_commands, bwrap, staged, pythons, private)
        stage(staged, exercises)
        callers = frozenset(each.check(b"").checks for each in exercises if uses_reference(each))
    return Sandbox(*tried.result(), callers)


def _tried_commands(
    bwrap: str, staged: Path, pythons: Sequence[str], private: Iterable[Path]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A sandbox's two commands, once each Python has been seen to start under the first."""
    command = [bwrap, *_ISOLATION, "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    usage = subprocess.run([bwrap, "--help"], capture_output=True, check=False).stdout
    for folder in ("/tmp", "/dev/shm"):
        command += ["--size", str(SCRATCH_BYTES)] if b"--size" in usage else []
        command += ["--tmpfs", folder]
    installations = {python: _installation(python) for python in dict.fromkeys(pythons)}
    mounts, covered = _mounts(staged, installations, private)
    command += mounts
    end = ["--setenv", "TMPDIR", "/tmp", "--chdir", "/"]
    for path in (*covered, "/dev", "/proc", "/"):
        end += ["--remount-ro", path]
    with_reference = (*command, "--ro-bind", str(REFERENCE), str(REFERENCE), *end, "--")
    command += [*end, "--"]
    for python in installations:
        trial = [*command, python, "-I", "-S", "-c", "import ctypes, sqlite3"]
        ran = subprocess.run(trial, capture_output=True, env=clean_environment(), check=False)
        if ran.returncode:
            reason = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise NoSandbox(
                f"bubblewrap does not work here ({reason}). Allow unprivileged user namespaces, "
                "or grade in a virtual machine. On Ubuntu 24.04 and later, AppArmor forbids them "
                "until you run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
            )
    return tuple(command), with_reference


def _mounts(
    staged: Path, pythons: dict[str, tuple[set[Path], list[Path]]], private: Iterable[Path]
) -> tuple[list[str], list[str]]:
    """The arguments that mount everything, and the folders that they cover with an empty one."""
    shown = {Path(path) for path in (*_SYSTEM, *_SYSTEM_FILES)}
    hidden = {ROOT, *(path.resolve() for path in private)}
    links: dict[Path, str] = {}
    for python, (needed, sites) in pythons.items():
        shown |= needed
        links |= dict(_links(Path(python)))
        for site in sites:
            hidden |= {site / PACKAGE.name, site / REFERENCE.name, site / "__pycache__"}
    shown |= {path.resolve() for path in (*shown, *map(Path, pythons))}
    shown = {path for path in shown if path.exists()}
    secrets = {path.resolve() for path in hidden if path.exists()}
    # A folder that is shown under a link's name must be covered under that name too.
    covered = {
        root / secret.relative_to(real)
        for root, real in [(root, root.resolve()) for root in shown]
        for secret in secrets
        if real in secret.parents
    }
    covered = {path for path in covered if PACKAGE not in (path, *path.parents)}
    mounts = {
        path: ["--ro-bind", path, path] for path in shown if _needs_mount(path, shown, covered)
    }
    for path, target in links.items():
        if _needs_mount(path, shown, covered):
            mounts[path] = ["--symlink", target, path]
    for path in covered:
        mounts[path] = ["--tmpfs", path] if path.is_dir() else ["--ro-bind", os.devnull, path]
    mounts[PACKAGE] = ["--ro-bind", staged / "handrail", PACKAGE]
    mounts[Path(_COURSE)] = ["--ro-bind", staged / "course", _COURSE]
    words = [str(word) for path in sorted(mounts) for word in mounts[path]]
    return words, [str(path) for path in covered if path.is_dir()]


def _needs_mount(path: Path, shown: set[Path], covered: set[Path]) -> bool:
    """True unless the nearest mount above this path already shows it."""
    nearest = next((above for above in path.parents if above in shown or above in covered), None)
    return nearest is None or nearest in covered


def _installation(python: str) -> tuple[set[Path], list[Path]]:
    """What this Python needs in order to run, and the folders that it installs packages in."""
    command = [python, "-I", "-c", _PRINT_PATHS]
    ran = subprocess.run(command, capture_output=True, env=clean_environment(), check=False)
    if ran.returncode or not ran.stdout:
        # Not NoSandbox, which would let learners' code run without one.
        log = ran.stderr.decode(errors="replace").strip()
        raise UsageError(f"{python} cannot run Handrail:\n{log}\nGrade with Python 3.11 or later.")
    # A site hook may have printed first.
    prefix, base, sites, search = json.loads(ran.stdout.splitlines()[-1])
    # An editable install puts a checkout on the path, and a checkout holds solutions.
    libraries = [path for path in search if path in sites or not Path(path, PACKAGE.name).exists()]
    needed = {Path(prefix, "pyvenv.cfg"), Path(base, "lib"), Path(base, "lib64")}
    return needed | set(map(Path, libraries)), [Path(site) for site in sites]


def _links(path: Path) -> Iterator[tuple[Path, str]]:
    """The chain of links from a virtual environment's python to the real program."""
    while path.is_symlink():
        target = os.path.normpath(path.parent.resolve() / os.readlink(path))
        yield path, target
        path = Path(target)
    if path != path.resolve():
        yield path, str(path.resolve())
