"""Reduces a program to a normal form, so that `verify` and `grade` can recognise a copy."""

import ast
from collections import Counter
from collections.abc import Iterator

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SCOPES = (*_FUNCTIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# For each kind of node that can bind a local name, the field that holds the name.
_NAME_FIELD: dict[type[ast.AST], str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
    ast.ClassDef: "name",
    ast.ExceptHandler: "name",
    ast.MatchAs: "name",
    ast.MatchStar: "name",
    ast.MatchMapping: "rest",
}


def normal_form(source: bytes, any_names: bool = False) -> str:
    """Return a text that is equal for two programs that differ only in how they are presented.

    Comments, docstrings, layout, annotations and the names of locals make no difference, and nor
    do the imports and type aliases that only annotations use. With `any_names`, nor do the names
    of the functions, classes and constants that the program defines. Raises SyntaxError.
    """
    tree = ast.parse(source)
    read_with_annotations = _names_read(tree)
    _StripDocumentation().visit(tree)
    _drop_unused_definitions(tree, read_with_annotations)
    defined = _locals(tree) if any_names else []
    _number_locals(tree, {name: f"0.{place}" for place, name in enumerate(defined)}, depth=0)
    return ast.dump(tree)


class _StripDocumentation(ast.NodeTransformer):
    """Removes docstrings and annotations."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Pass(self, node: ast.Pass) -> None:
        """Remove `pass` too, since a docstring can stand in for it."""

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        # In a class, an annotation makes a field, and LangGraph takes the field's reducer from
        # Annotated[type, reducer]. So a field stays, with what follows its type.
        for field in node.body:
            if isinstance(field, ast.AnnAssign):
                field.annotation = ast.Tuple(_metadata(field.annotation), ast.Load())
        body = (each if isinstance(each, ast.AnnAssign) else self.visit(each) for each in node.body)
        node.body = list(filter(None, body))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return ast.Assign([node.target], self.visit(node.value)) if node.value else None


def _metadata(annotation: ast.expr) -> list[ast.expr]:
    match annotation:
        case ast.Subscript(ast.Name("Annotated") | ast.Attribute(_, "Annotated"), ast.Tuple(parts)):
            return parts[1:]
    return []


def _names_read(tree: ast.AST) -> Counter[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return Counter(name.id for name in names if isinstance(name.ctx, ast.Load))


def _drop_unused_definitions(tree: ast.Module, read_with_annotations: Counter[str]) -> None:
    """Remove the type aliases and the imports that nothing reads once annotations are gone."""
    read = _names_read(tree) + Counter("*")
    # Backwards, because an alias can be the only reader of one above it.
    for statement in tree.body[::-1]:
        match statement:
            case ast.Assign([ast.Name(name)]) if read_with_annotations[name] and not read[name]:
                tree.body.remove(statement)
                read.subtract(_names_read(statement))
    for statement in tree.body[::-1]:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statement.names = [each for each in statement.names if read[_imported_as(each)]]
            if not statement.names:
                tree.body.remove(statement)


def _imported_as(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _number_locals(node: ast.AST, numbers: dict[str, str], depth: int) -> None:
    """Rename each local after the depth of its scope and its place among that scope's names."""
    field = _NAME_FIELD.get(type(node))
    if field and getattr(node, field) in numbers:
        setattr(node, field, numbers[getattr(node, field)])
    if isinstance(node, ast.Nonlocal | ast.Global):
        node.names = [numbers.get(name, name) for name in node.names]
    if isinstance(node, _SCOPES):
        depth += 1
        numbers = numbers | {name: f"{depth}.{place}" for place, name in enumerate(_locals(node))}
    for child in ast.iter_child_nodes(node):
        _number_locals(child, numbers, depth)


def _locals(scope: ast.AST) -> list[str]:
    bound, shared = [], set()
    for node in _nodes_in(scope):
        if isinstance(node, ast.Global | ast.Nonlocal):
            shared.update(node.names)
        elif type(node) in _NAME_FIELD and not isinstance(getattr(node, "ctx", None), ast.Load):
            bound.append(getattr(node, _NAME_FIELD[type(node)]))
    return [name for name in dict.fromkeys(bound) if name and name not in shared]


def _nodes_in(scope: ast.AST) -> Iterator[ast.AST]:
    """Yield a scope's own nodes, without entering the scopes and classes inside it."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, (*_SCOPES, ast.ClassDef)):
            yield from _nodes_in(child)
