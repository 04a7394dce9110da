"""A Python that has LangGraph and no `langchain`, and a course that needs both."""

import sysconfig
import venv
from pathlib import Path

from small_course import EXERCISE, write_course

MODULE = 'title = "Numbers"\nsummary = "Doubling."\nneeds = "graph"\nlangchain = true\n'


def python_without_langchain(folder):
    """A new environment with links to every package of this one but `langchain`."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if path.name.partition("-")[0] != "langchain":
            (packages / path.name).symlink_to(path)
    return folder / "bin/python", packages


def write_langchain_course(folder):
    exercise = EXERCISE.replace("core", "graph")
    write_course(folder, {"module.toml": MODULE, "double_it/exercise.toml": exercise})
