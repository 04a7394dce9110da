"""Lets a file from someone's own project import the modules beside it."""

import sys
from itertools import takewhile
from pathlib import Path


class Siblings:
    """Puts the file's folder on the path, and the folder above its package if it is in one."""

    def __init__(self, folder: Path) -> None:
        upward = (folder, *folder.parents)
        packages = list(takewhile(lambda each: (each / "__init__.py").is_file(), upward))
        self.package = ".".join(each.name for each in reversed(packages))
        self._loaded_before = set(sys.modules)
        self._roots = [folder]
        sys.path.insert(0, str(packages[-1].parent if packages else folder))
        if packages:
            self._roots.append(packages[-1].parent)
            # Last, so that a package's own types.py or langgraph.py shadows nothing.
            sys.path.append(str(folder))
        self._is_sibling: dict[str, bool] = {}

    def forget(self) -> None:
        """A crash loses the globals of these modules too, so the next load imports them anew."""
        for name in sys.modules.keys() - self._loaded_before:
            top = name.partition(".")[0]
            if top not in self._is_sibling:
                self._is_sibling[top] = top not in self._loaded_before and self._lies_here(top)
            if self._is_sibling[top]:
                del sys.modules[name]

    def _lies_here(self, name: str) -> bool:
        module = sys.modules.get(name)
        places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
        return any(Path(place).parent in self._roots for place in places)
