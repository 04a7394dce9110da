"""Keeps the result of every tested version, which gives both the circles and the best."""

from collections.abc import Callable

RunTests = Callable[[str], list[str]]
Patch = Callable[[str, list[str]], str]


def mend(source: str, run_tests: RunTests, patch: Patch, max_patches: int) -> dict[str, object]:
    tested = {source: run_tests(source)}
    version, patches = source, 0

    def report(reason: str, error: str | None = None) -> dict[str, object]:
        best = min(tested, key=lambda name: len(tested[name]))
        return {
            "reason": reason,
            "best": best,
            "failing": tested[best],
            "patches": patches,
            "error": error,
        }

    while tested[version]:
        if patches >= max_patches:
            return report("patch_budget")
        patches += 1
        try:
            version = patch(version, tested[version])
        except Exception as error:
            return report("patch_error", str(error))
        if version in tested:
            return report("going_in_circles")
        tested[version] = run_tests(version)
    return report("fixed")
