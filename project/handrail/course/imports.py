"""Reads what a file of the course imports, without running it."""

import ast
from functools import cache

from handrail.runner.interpreter import NOT_RUNTIME, PACKAGE

_NOT_IN_SANDBOX = {name.removesuffix(".py") for name in NOT_RUNTIME}


@cache
def imports_in(source: bytes, package: str = "") -> list[tuple[str, str]]:
    """Each import in the source, at any depth, as an absolute module and a member of it or "*"."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        # A file that does not parse cannot be run, so it imports nothing.
        return []
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found += [(alias.name, "*") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else None
            module = ".".join(part for part in (base, node.module) if part is not None)
            found += [(module, alias.name) for alias in node.names]
    return found


def missing_from_sandbox(source: bytes) -> list[str]:
    """The parts of Handrail that the source imports, and that a grader's sandbox lacks."""
    names = [f"{module}.{member}".split(".") for module, member in imports_in(source)]
    return sorted({name[1] for name in names if name[0] == PACKAGE.name} & _NOT_IN_SANDBOX)
