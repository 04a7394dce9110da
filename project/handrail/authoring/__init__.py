"""Tools for a course's author: draw diagrams, read an exercise's mistakes, and verify a course."""

from handrail.authoring.diagram import Diagram
from handrail.authoring.mistakes import Mistake, read_mistakes
from handrail.authoring.verification import Finding, verify

__all__ = ["Diagram", "Finding", "Mistake", "read_mistakes", "verify"]
