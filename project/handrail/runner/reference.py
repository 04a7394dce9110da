"""Makes langgraph_migration importable by name, in a Python where Handrail is not installed."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

from handrail.runner.interpreter import REFERENCE


class _ReferenceFinder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return spec_from_file_location(name, REFERENCE) if name == REFERENCE.stem else None


_FINDER = _ReferenceFinder()


def offer_reference() -> None:
    """Offer that one file. Its folder may hold another environment's packages."""
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
