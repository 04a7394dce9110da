"""Handrail: a course in workflows that keep their limits, wait for approval and survive a crash."""

__version__ = "0.1.0"
