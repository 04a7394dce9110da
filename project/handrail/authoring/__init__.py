"""For a course's author: diagrams, scaffolds for new content, and `handrail verify`."""

from handrail.authoring.diagram import Diagram

__all__ = ["Diagram"]
