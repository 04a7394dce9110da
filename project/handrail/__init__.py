"""Handrail: a course in workflows that keep their limits, wait for approval and survive a crash."""

from handrail import released_imports

__version__ = "0.1.0"

released_imports.install()
