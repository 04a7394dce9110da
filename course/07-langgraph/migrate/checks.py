"""This exercise is checked by the conformance kit."""

from handrail.conformance import DEFINES, FAULTS, RULES, scenario

__all__ = ["DEFINES", "FAULTS", "RULES", "scenario"]
