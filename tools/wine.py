"""Runs Windows CPython on Linux, under Wine.

    python tools/wine.py build FOLDER              make the environment
    python tools/wine.py run FOLDER ARGUMENT...    run its Python with these arguments

It needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Python 3.12 calls a function of propsys.dll that Wine 8 lacks.
PYTHON_VERSION = "3.11"
COMPILER = "x86_64-w64-mingw32-gcc"
# The first holds Linux paths. With the second, every start would compile LangGraph again.
LEFT_BEHIND = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
# Rust extensions, such as pydantic-core, get random bytes from a DLL that Wine 8 lacks.
RANDOM_BYTES_DLL = """
LIBRARY bcryptprimitives
EXPORTS ProcessPrng = advapi32.SystemFunction036
"""
ADDR_NO_RANDOMIZE = 0x40000


def build(folder: Path) -> None:
    if missing := [name for name in ("micromamba", "wine", COMPILER) if not shutil.which(name)]:
        sys.exit(f"cannot find {', '.join(missing)}. See Platforms in docs/testing.md.")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    install_python(folder / "python")
    install_packages(folder / "python" / "Lib" / "site-packages")
    start_wine(folder)


def install_python(home: Path) -> None:
    create = ["micromamba", "create", "--quiet", "--yes", "--platform", "win-64", "--prefix"]
    python = ["-c", "conda-forge", f"python={PYTHON_VERSION}"]
    subprocess.run([*create, str(home), *python], check=True)


def install_packages(site: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    packages = [*project["dependencies"], *project["optional-dependencies"]["graph"]]
    # pip reads markers for the system that it runs on, so it would leave colorama out.
    packages += ["colorama", "hypothesis", "pytest", "pytest-xdist"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    windows = ["--platform=win_amd64", f"--python-version={PYTHON_VERSION}", "--only-binary=:all:"]
    pinned = ["-c", str(ROOT / "constraints.txt"), *packages]
    subprocess.run(
        [*pip, "--no-warn-conflicts", "--no-compile", *windows, "--target", str(site), *pinned],
        check=True,
    )
    (site / "handrail.pth").write_text(windows_path(ROOT / "project"), encoding="utf-8")


def start_wine(folder: Path) -> None:
    subprocess.run(["wine", "wineboot", "--init"], env=environment(folder), check=True)
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=environment(folder), check=True)
    exports = folder / "bcryptprimitives.def"
    exports.write_text(RANDOM_BYTES_DLL, encoding="utf-8")
    dll = folder / "wine" / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    link = [COMPILER, "-shared", "-nostdlib", "-Wl,--entry=0", str(exports), "-o", str(dll)]
    subprocess.run(link, check=True)


def run(folder: Path, arguments: list[str]) -> int:
    # Pipes, because Python under Wine cannot start with a Linux file as a standard stream.
    with subprocess.Popen(
        ["wine", str(folder / "python" / "python.exe"), *arguments],
        env=environment(folder),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as python:
        assert python.stdin and python.stdout
        python.stdin.close()
        while output := os.read(python.stdout.fileno(), 1 << 16):
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return python.returncode


def environment(folder: Path) -> dict[str, str]:
    home = folder / "python"
    inherited = {name: value for name, value in os.environ.items() if name not in LEFT_BEHIND}
    return inherited | {
        "WINEPREFIX": str(folder / "wine"),
        "WINEPATH": ";".join(map(windows_path, (home, home / "Library" / "bin"))),
        "WINEDEBUG": "-all",
        # Otherwise Wine offers to download .NET and a browser, and adds to the desktop's menus.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        # Wine reads file names in this encoding. Python still gets the code page 1252.
        "LC_ALL": "C.UTF-8",
    }


def keep_the_heap_in_place() -> None:
    """For this process and its children. A container may refuse, and then nothing changes.

    Linux puts the heap at a random address. Now and then that is one which Wine needs, and
    Debian's Wine does not reserve it, so the process fails to start with WinError 1359.
    """
    ctypes.CDLL(None).personality(ADDR_NO_RANDOMIZE)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


if __name__ == "__main__":
    keep_the_heap_in_place()
    match sys.argv[1:]:
        case ["build", folder]:
            build(Path(folder).resolve())
        case ["run", folder, *arguments]:
            sys.exit(run(Path(folder).resolve(), arguments))
        case _:
            sys.exit(__doc__)
