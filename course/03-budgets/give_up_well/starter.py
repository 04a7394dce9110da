"""Patches a program until its tests pass, or says why it stopped.

The task is in give_up_well.md.
"""

from collections.abc import Callable

RunTests = Callable[[str], list[str]]
Patch = Callable[[str, list[str]], str]


def mend(source: str, run_tests: RunTests, patch: Patch, max_patches: int) -> dict[str, object]:
    # TODO: this has one way out, and it needs four.
    version, patches = source, 0
    while failing := run_tests(version):
        version = patch(version, failing)
        patches += 1
    return {"reason": "fixed", "best": version, "failing": [], "patches": patches, "error": None}
