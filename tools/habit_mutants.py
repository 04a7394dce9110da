"""The second family of mutants: habits that make code right for ordinary inputs, and only those.

    tidy        strip or lower a text that comes in: an argument, or a field that is only read
    truthiness  `not x` for `x is None`; `d.get(k) or default`; `d.get(k)` for `k in d`
    cap         end a loop after 10 rounds, or after 100
    cache       remember what a function that was handed in gave for the same arguments
    except      catch a list of common exceptions in place of all; or all in place of some
    field       drop one comparison of several, or the last field of a record; compare a prefix

Most of these need to know a value's type. So the solution is first run through its check with a
probe on each expression, and a change is made only where a value of a fitting type was seen.
"""

import ast
import copy
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from mutants import Mutant, apply_changes, brief, with_fields

CAPS = (10, 100)
PREFIX = "habit "

_COMMON_ERRORS = "(ValueError, KeyError, TypeError, RuntimeError, OSError)"
_SCALARS = {"str", "int", "float", "bool"}
_CAN_BE_EMPTY = _SCALARS | {"list", "dict"}
_RECORDS = {"dict", "tuple"}

_PROBE = """
import sys as _sys
def _probe(place, value):
    seen = _sys.__dict__.setdefault("probed_types", set())
    if (place, type(value)) not in seen:
        seen.add((place, type(value)))
        with open({log!r}, "a", encoding="utf-8") as log:
            print(place, type(value).__name__, file=log)
    return value
"""

# What the mutants call. It goes before their first statement that is no import.
_SUPPORT = """
import itertools as _itertools
_memory = {}
def _tidy(value, how):
    return getattr(value, how)() if isinstance(value, str) else value
def _cached(function):
    def call(*args, **named):
        key = (id(function), repr((args, named)))
        if key not in _memory:
            _memory[key] = (function, function(*args, **named))
        return _memory[key][1]
    return call
def _but_last(record):
    if isinstance(record, dict):
        return dict(sorted(record.items(), key=lambda item: repr(item[0]))[:-1])
    return record[:-1] if isinstance(record, tuple) else record
def _starts(one, other):
    both_text = isinstance(one, str) and isinstance(other, str)
    return one.startswith(other) or other.startswith(one) if both_text else one == other
"""

Change = tuple[str, ast.AST]


def habit_mutants_of(source: str, run_check: Callable[[str], object]) -> list[Mutant]:
    """`run_check(text)` must run the exercise's check on a program, in any process."""
    tree = ast.parse(source)
    habits = _Habits(tree, _probe_types(tree, run_check))
    return [
        replace(mutant, name=PREFIX + mutant.name, source=_with_support(mutant.source, _SUPPORT))
        for mutant in apply_changes(tree, habits.changes)
    ]


def _with_support(source: str, support: str) -> str:
    body = ast.parse(source).body
    header = ast.Expr | ast.Import | ast.ImportFrom
    at = next((at for at, each in enumerate(body) if not isinstance(each, header)), len(body))
    return ast.unparse(ast.Module([*body[:at], *ast.parse(support).body, *body[at:]], []))


def _place(node: ast.expr | ast.arg) -> str:
    return f"{node.lineno}:{node.col_offset}-{node.end_lineno}:{node.end_col_offset}"


def _probe_types(tree: ast.Module, run_check: Callable[[str], object]) -> dict[str, list[str]]:
    """For each place in the source, the names of the types that were seen there, in order."""
    types: dict[str, list[str]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "types")
        log.touch()
        probed = ast.unparse(_AddProbes().visit(copy.deepcopy(tree)))
        run_check(_with_support(probed, _PROBE.format(log=str(log))))
        for line in log.read_text(encoding="utf-8").splitlines():
            place, name = line.split()
            types[place].append(name)
    return types


class _AddProbes(ast.NodeTransformer):
    """Wraps arguments, reads of a field, and the operands of comparisons in a call of `_probe`."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        probes = [_statement(f"_probe({_place(arg)!r}, {arg.arg})") for arg in node.args.args]
        body = list(map(self.visit, node.body))
        # The docstring stays first, because a decorator such as `tool` reads it.
        start = int(ast.get_docstring(node) is not None)
        node.body = [*body[:start], *probes, *body[start:]]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        node.left, *node.comparators = map(self._probed, [node.left, *node.comparators])
        return node

    def visit_Subscript(self, node: ast.Subscript | ast.Call) -> ast.AST:
        return (
            self._probed(node) if _field_read(node) or _is_get(node) else self.generic_visit(node)
        )

    visit_Call = visit_Subscript

    def _probed(self, node: ast.expr) -> ast.expr:
        place = ast.Constant(_place(node))
        self.generic_visit(node)
        return ast.Call(ast.Name("_probe"), [place, node], [])


class _Habits:
    """Offers the changes for each node of one solution."""

    def __init__(self, tree: ast.Module, types: dict[str, list[str]]) -> None:
        self._types = types
        nodes = list(ast.walk(tree))
        self._parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
        self._entry_points = {
            node for node in tree.body if isinstance(node, ast.FunctionDef)
        } - _called_functions(nodes)
        self._own_fields = _written_fields(nodes)
        self._tree = tree

    def changes(self, node: ast.AST) -> Iterator[Change]:
        for kind in (self._tidy, self._truthiness, _cap, self._cache, self._except, self._field):
            yield from kind(node)

    def _seen(self, node: ast.expr | ast.arg) -> set[str]:
        return set(self._types.get(_place(node), []))

    def _is_text(self, node: ast.expr | ast.arg) -> bool:
        """Plain inputs come first, so a text that comes later stands in for another type."""
        return self._types.get(_place(node), [])[:1] == ["str"]

    def _tidy(self, node: ast.AST) -> Iterator[Change]:
        for how in ("strip", "lower"):
            if isinstance(node, ast.FunctionDef) and node in self._entry_points:
                used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
                for name in sorted(used & {a.arg for a in node.args.args if self._is_text(a)}):
                    tidied = _statement(f"{name} = _tidy({name}, {how!r})")
                    yield (
                        f"{how} {name} in {node.name}",
                        with_fields(node, body=[tidied, *node.body]),
                    )
            elif node is self._tree:
                for field in self._text_fields():
                    yield f"{how} [{field!r}]", _TidyField(field, how).visit(copy.deepcopy(node))

    def _text_fields(self) -> list[str]:
        reads = [node for node in ast.walk(self._tree) if isinstance(node, ast.expr)]
        fields = {_field_read(node) for node in reads if self._is_text(node)}
        return sorted(fields - self._own_fields - {""})

    def _truthiness(self, node: ast.AST) -> Iterator[Change]:
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot() as test], [ast.Constant(None)]):
                if self._seen(left) & _CAN_BE_EMPTY:
                    form = "not ({})" if isinstance(test, ast.Is) else "bool({})"
                    yield _rewrite(node, form, left)
            case ast.Compare(key, [ast.In() | ast.NotIn() as test], [ast.Name() as table]):
                if self._seen(table) == {"dict"} and not table.id.isupper():
                    form = "bool({}.get({}))" if isinstance(test, ast.In) else "not {}.get({})"
                    yield _rewrite(node, form, table, key)
            case ast.Call(func, [key, default]) if _is_get(node) and not _is_fixed(func):
                if self._seen(node) & _SCALARS and not _is_empty_literal(default):
                    yield _rewrite(node, "{}({}) or {}", func, key, default)

    def _cache(self, node: ast.AST) -> Iterator[Change]:
        match node:
            case ast.Call(ast.Name(name) | ast.Subscript(ast.Name(name)) as function):
                if name in self._parameters:
                    cached = _expression("_cached({})", function)
                    yield f"cache {brief(node)}", with_fields(node, func=cached)

    def _except(self, node: ast.AST) -> Iterator[Change]:
        # Only what was handed in can raise an exception that the solution does not foresee.
        if not isinstance(node, ast.Try | ast.With) or not self._calls_a_parameter(node.body):
            return
        for caught in _caught_by(node):
            for other in _other_exceptions(caught):
                changed = copy.deepcopy(node, {id(caught): other})
                yield f"except {brief(caught)} -> {brief(other)}", changed

    def _calls_a_parameter(self, body: list[ast.stmt]) -> bool:
        calls = [node for each in body for node in ast.walk(each) if isinstance(node, ast.Call)]
        names = {getattr(node, "id", "") for call in calls for node in ast.walk(call.func)}
        return bool(names & self._parameters)

    def _field(self, node: ast.AST) -> Iterator[Change]:
        match node:
            case ast.BoolOp(values=values) if all(isinstance(v, ast.Compare) for v in values):
                for dropped in values:
                    rest = [value for value in values if value is not dropped]
                    yield f"drop {brief(dropped)}", with_fields(node, values=rest)
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [right]):
                # A word of the solution's own vocabulary is no record and no text from outside.
                if isinstance(right, ast.Constant):
                    return
                both, sign = (
                    self._seen(left) & self._seen(right),
                    "not " * isinstance(test, ast.NotEq),
                )
                if both & _RECORDS:
                    yield _rewrite(node, sign + "_but_last({}) == _but_last({})", left, right)
                if "str" in both:
                    yield _rewrite(node, sign + "_starts({}, {})", left, right)


class _TidyField(ast.NodeTransformer):
    """Tidies one field wherever it is read."""

    def __init__(self, field: str, how: str) -> None:
        self._field, self._how = field, how

    def visit_Subscript(self, node: ast.Subscript | ast.Call) -> ast.AST:
        self.generic_visit(node)
        if _field_read(node) != self._field:
            return node
        return _expression(f"_tidy({{}}, {self._how!r})", node)

    visit_Call = visit_Subscript


def _cap(node: ast.AST) -> Iterator[Change]:
    for cap in CAPS:
        if isinstance(node, ast.While):
            leave = _statement(f"if not ({ast.unparse(node.test)}): break")
            rounds = _expression(f"range({cap})")
            loop = ast.For(ast.Name("_"), rounds, [leave, *node.body], [], lineno=node.lineno)
            yield f"cap while {brief(node.test)} at {cap}", loop
        elif isinstance(node, ast.For | ast.comprehension) and not _is_fixed(node.iter):
            capped = _expression(f"_itertools.islice({{}}, {cap})", node.iter)
            yield f"cap {brief(node.iter)} at {cap}", with_fields(node, iter=capped)


def _caught_by(node: ast.Try | ast.With) -> list[ast.expr]:
    if isinstance(node, ast.Try):
        return [handler.type for handler in node.handlers if handler.type]
    calls = [item.context_expr for item in node.items if isinstance(item.context_expr, ast.Call)]
    return [each for call in calls if ast.unparse(call.func) == "suppress" for each in call.args]


def _other_exceptions(caught: ast.expr) -> Iterator[ast.expr]:
    yield _expression(_COMMON_ERRORS if ast.unparse(caught) == "Exception" else "Exception")
    if isinstance(caught, ast.Tuple):
        for dropped in caught.elts:
            yield ast.Tuple([each for each in caught.elts if each is not dropped])


def _is_fixed(iterable: ast.expr) -> bool:
    """Whether this is a literal, a constant or a record's fields, which no input changes."""
    if isinstance(iterable, ast.Subscript):
        return _is_fixed(iterable.value)
    names = [node.id for node in ast.walk(iterable) if isinstance(node, ast.Name)]
    is_record = ast.unparse(iterable).endswith(".items()")
    is_constant = all(name.isupper() or name == "range" for name in names)
    return isinstance(iterable, ast.Tuple | ast.List) or is_record or is_constant


def _is_get(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "get"


def _is_empty_literal(node: ast.expr) -> bool:
    return ast.unparse(node) in ("0", "''", "False", "[]", "{}", "()")


def _field_read(node: ast.AST) -> str:
    """The name in `record["name"]` or `record.get("name")`, or "" for any other node."""
    match node:
        case ast.Subscript(slice=ast.Constant(str(field)), ctx=ast.Load()):
            return field
        case ast.Call(args=[ast.Constant(str(field)), *_]) if _is_get(node):
            return field
    return ""


def _written_fields(nodes: list[ast.AST]) -> set[str]:
    """Fields that the solution fills with values of its own, and does not merely pass on."""
    written = set()
    for node in nodes:
        if isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                if isinstance(key, ast.Constant) and _field_read(value) != key.value:
                    written.add(str(key.value))
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            written.add(str(getattr(node.slice, "value", "")))
    return written


def _called_functions(nodes: list[ast.AST]) -> set[ast.FunctionDef]:
    """Functions that the solution calls itself, so that their arguments are no input."""
    called = {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}
    return {node for node in nodes if isinstance(node, ast.FunctionDef) and node.name in called}


def _expression(form: str, *parts: ast.expr) -> ast.expr:
    text = form.format(*(f"({ast.unparse(part)})" for part in parts)) if parts else form
    return ast.parse(text, mode="eval").body


def _statement(text: str) -> ast.stmt:
    return ast.parse(text).body[0]


def _rewrite(node: ast.AST, form: str, *parts: ast.expr) -> Change:
    other = _expression(form, *parts)
    return f"{brief(node)} -> {brief(other)}", other
