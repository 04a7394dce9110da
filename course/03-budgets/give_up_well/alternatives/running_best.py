"""Keeps the report up to date as it goes."""

from collections.abc import Callable

RunTests = Callable[[str], list[str]]
Patch = Callable[[str, list[str]], str]


def mend(source: str, run_tests: RunTests, patch: Patch, max_patches: int) -> dict[str, object]:
    failing = fewest = run_tests(source)
    seen, best, patches = [source], source, 0
    reason, message = "patch_budget", None
    while failing and patches < max_patches:
        patches += 1
        try:
            following = patch(seen[-1], failing)
        except Exception as error:
            reason, message = "patch_error", f"{error}"
            break
        if following in seen:
            reason = "going_in_circles"
            break
        seen.append(following)
        failing = run_tests(following)
        if len(failing) < len(fewest):
            best, fewest = following, failing
    reason = reason if fewest else "fixed"
    return {"reason": reason, "best": best, "failing": fewest, "patches": patches, "error": message}
