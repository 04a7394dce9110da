"""Where the content is: beside the code in a checkout, and inside the package in a wheel."""

from handrail.runner.interpreter import PACKAGE

_BUNDLED = PACKAGE / "_bundled"
ROOT = _BUNDLED if _BUNDLED.is_dir() else PACKAGE.parents[1]

COURSE = ROOT / "course"
FRAMEWORK_TESTS = ROOT / "framework_tests"
