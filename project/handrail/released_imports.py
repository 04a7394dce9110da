"""Keeps every import that an earlier release showed working, from the path that it had then.

New code imports from the modules in docs/api.md. When a public name moves, add it to MOVED.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# For each old module: the modules that hold its names now, and the names that were changed.
MOVED: dict[str, tuple[Sequence[str], dict[str, str]]] = {
    "conformance.callers": (
        ["conformance.callers"],
        {"Stage": "CallerHarness", "Reader": "ReadOnlyEngine", "Told": "WatchedGraph"},
    ),
    "conformance.situations": (["conformance"], {"carry_on": "advance_job"}),
    "conformance.threads": (["testing"], {"Turn": "ThreadState", "MortalSaver": "CrashableSaver"}),
    "course.diagram": (["authoring"], {}),
    "course.practice": (["course.practice"], {"Run": "ContractRun"}),
    "labs.replay": (["labs.replay"], {"Verdict": "ReplayVerdict"}),
    "labs.replay.shipped": (["labs.replay.assistant"], {}),
    "labs.scripted_model": (["testing.scripted_model"], {}),
    "labs.walls.graph.gates": (["labs.walls.graph.gates"], {"Shut": "GateFailed"}),
    "labs.walls.graph.wiring": (["labs.walls.graph.nodes"], {}),
    "labs.walls.launcher.launch": (["labs.walls.launcher.launch"], {"launcher": "open_launcher"}),
    "labs.walls.markers": (["labs.walls.prompts"], {}),
    "runner.code": (["explore.code"], {}),
}


class _OldModuleLoader:
    """Runs the module's own file if it still has one, and adds the names that have left it."""

    def __init__(self, own_loader: Any) -> None:
        self._own_loader = own_loader

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._own_loader is not None:
            module.__loader__ = self._own_loader
            self._own_loader.exec_module(module)
        vars(module)["__getattr__"] = lambda name: _find(module.__name__, name)
        # So that `import *` still gives the old names.
        vars(module).get("__all__", []).extend(MOVED[module.__name__.removeprefix("handrail.")][1])


class _OldModuleFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        if not name.startswith("handrail.") or name.removeprefix("handrail.") not in MOVED:
            return None
        spec = PathFinder.find_spec(name, path)
        # After an update in place, a folder that holds only compiled files can be left behind.
        if spec is None or spec.origin is None:
            spec = ModuleSpec(name, None, is_package=True)
        spec.loader = _OldModuleLoader(spec.loader)  # type: ignore[assignment]
        return spec


def _find(old_module: str, name: str) -> object:
    homes, renamed = MOVED[old_module.removeprefix("handrail.")]
    if name == "__all__" or not name.startswith("__"):
        for home in homes:
            names = vars(importlib.import_module(f"handrail.{home}"))
            if renamed.get(name, name) in names:
                return names[renamed.get(name, name)]
    raise AttributeError(f"module {old_module!r} has no attribute {name!r}")


def install() -> None:
    sys.meta_path.insert(0, _OldModuleFinder())
