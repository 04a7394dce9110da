"""Every small, mechanical way to spoil a Python file: one change for each mutant.

Left alone: annotations, imports, docstrings, and text with a space in it that is no SQL. Such text
is a message for people, and no exercise prescribes its words.
"""

import ast
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
}
_SQL = ("SELECT ", "INSERT ", "UPDATE ", "DELETE ", "CREATE ", "ALTER ", "BEGIN ", "PRAGMA ")
_UNMUTATED_FIELDS = ("annotation", "returns")

Changes = Callable[[ast.AST], Iterator[tuple[str, ast.AST]]]
Route = tuple[tuple[str, int | None], ...]


@dataclass(frozen=True)
class Mutant:
    """`name` says where and what, without a line number, so that it outlasts edits elsewhere."""

    name: str
    line: int
    source: str


def mutants_of(source: str) -> list[Mutant]:
    """The first family: a changed operator, constant or condition, or a dropped statement."""
    return apply_changes(ast.parse(source), _changes)


def apply_changes(tree: ast.AST, changes: Changes) -> list[Mutant]:
    """One mutant for each replacement that `changes` offers for a node, unless it is a repeat."""
    found: dict[str, Mutant] = {}
    names: set[str] = set()
    for route, node, scope in _walk(tree, (), "module"):
        for change, replacement in changes(node):
            name = base = f"{scope}: {change}"
            count = 1
            while name in names:
                count += 1
                name = f"{base} #{count}"
            names.add(name)
            spoilt = ast.unparse(_replaced(tree, route, replacement))
            found.setdefault(spoilt, Mutant(name, getattr(node, "lineno", 0), spoilt))
    found.pop(ast.unparse(tree), None)
    return list(found.values())


def _walk(node: ast.AST, route: Route, scope: str) -> Iterator[tuple[Route, ast.AST, str]]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    yield route, node, scope
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        scope = node.name
    if isinstance(node, ast.JoinedStr):
        return
    for field, value in ast.iter_fields(node):
        children = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, child in children:
            if isinstance(child, ast.AST) and field not in _UNMUTATED_FIELDS:
                yield from _walk(child, (*route, (field, index)), scope)


def _changes(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    for other in _other_expressions(node):
        yield f"{brief(node)} -> {brief(other)}", other
    if isinstance(node, ast.If | ast.IfExp):
        for value in (True, False):
            yield f"if {brief(node.test)} -> {value}", with_fields(node, test=ast.Constant(value))
    if isinstance(node, ast.comprehension) and node.ifs:
        yield f"drop the filter {brief(node.ifs[0])}", with_fields(node, ifs=node.ifs[1:])
    is_update = isinstance(node, ast.Assign) and not isinstance(
        node.targets[0], ast.Name | ast.Tuple
    )
    removable = ast.Expr | ast.AugAssign | ast.Raise | ast.Return | ast.Assert | ast.Break
    if is_update or isinstance(node, removable | ast.Continue):
        yield f"drop {brief(node)}", ast.Pass()


def _other_expressions(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Compare(ops=operators):
            for index, operator in enumerate(operators):
                for other in _OPERATORS.get(type(operator), []):
                    yield with_fields(
                        node, ops=[*operators[:index], other(), *operators[index + 1 :]]
                    )
        case ast.BoolOp(op=operator) | ast.BinOp(op=operator) | ast.AugAssign(op=operator):
            yield from (
                with_fields(node, op=other()) for other in _OPERATORS.get(type(operator), [])
            )
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=str(text)) if text.upper().startswith(_SQL) and " AND " in text:
            yield ast.Constant(text.replace(" AND ", " OR ", 1))
        case ast.Constant(value=str(text)) if " " not in text:
            yield ast.Constant(f"{text}_x")


def with_fields(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replaced(node: ast.AST, route: Route, replacement: ast.AST) -> ast.AST:
    if not route:
        return replacement
    (field, index), rest = route[0], route[1:]
    value = getattr(node, field)
    if index is None:
        return with_fields(node, **{field: _replaced(value, rest, replacement)})
    child = _replaced(value[index], rest, replacement)
    return with_fields(node, **{field: [*value[:index], child, *value[index + 1 :]]})


def brief(node: ast.AST) -> str:
    text = ast.unparse(node)
    return text if len(text) <= 70 else f"{text[:67]}..."
