"""An object takes one step at a time, and a step returns the reason to stop if there is one."""

from collections.abc import Callable

RunTests = Callable[[str], list[str]]
Patch = Callable[[str, list[str]], str]


class Repair:
    def __init__(self, source: str, run_tests: RunTests, patch: Patch, max_patches: int) -> None:
        self.run_tests, self.patch, self.left = run_tests, patch, max_patches
        self.latest = source
        self.history: list[tuple[str, list[str]]] = []
        self.error: str | None = None

    def step(self) -> str | None:
        if any(version == self.latest for version, _ in self.history):
            return "going_in_circles"
        failing = self.run_tests(self.latest)
        self.history.append((self.latest, failing))
        if not failing:
            return "fixed"
        if self.left == 0:
            return "patch_budget"
        self.left -= 1
        try:
            self.latest = self.patch(self.latest, failing)
        except Exception as error:
            self.error = str(error)
            return "patch_error"
        return None


def mend(source: str, run_tests: RunTests, patch: Patch, max_patches: int) -> dict[str, object]:
    repair = Repair(source, run_tests, patch, max_patches)
    reason = None
    while reason is None:
        reason = repair.step()
    best, failing = min(repair.history, key=lambda entry: len(entry[1]))
    return {
        "reason": reason,
        "best": best,
        "failing": failing,
        "patches": max_patches - repair.left,
        "error": repair.error,
    }
