"""`python -I boot.py MODULE [ARGUMENT...]` runs a Handrail module's `main` in any Python.

That Python may be another environment's. Putting this package's parent folder on its path
would also hand it every package installed beside this one, so the package is loaded by location.
"""

import gc
import importlib
import importlib.util
import os
import sys

# Importing LangGraph and running a graph keep thousands of objects. Collecting sooner frees none.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


def main() -> int:
    # A bare Python has no LangGraph.
    if not sys.flags.no_site:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    spec = importlib.util.spec_from_file_location("handrail", os.path.join(package, "__init__.py"))
    assert spec is not None and spec.loader is not None
    sys.modules["handrail"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["handrail"])
    # Imports leave almost nothing to collect.
    gc.disable()
    program = importlib.import_module(sys.argv[1])
    gc.enable()
    # Otherwise the exit would take all that it imported apart, object by object.
    gc.freeze()
    code: int = program.main(sys.argv[2:])
    return code


if __name__ == "__main__":
    sys.exit(main())
