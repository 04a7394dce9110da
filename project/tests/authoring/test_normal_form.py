"""Two programs have one normal form if they differ only in how they are presented."""

import pytest

from handrail.authoring.normal_form import normal_form

SAME = {
    "comments and layout": ("x = f(1, 'a')", '# Why.\nx = f(\n  1,\n  "a",\n)'),
    "docstrings": ("class A: pass\ndef f(): g()", '"M"\nclass A: "A"\ndef f():\n "F"\n g()'),
    "annotations": ("def f(a):\n b = a", "def f(a: int) -> None:\n c: int\n b: int = a"),
    "what only annotations use": (
        "async def f(a): g(a)",
        "from typing import Any\nRow = list[Any]\nRows = list[Row]\nasync def f(a: Rows): g(a)",
    ),
    "the type of a field": ("class S(T):\n a: int", "class S(T):\n a: object"),
    "arguments and locals": ("def f(a):\n b = a\n g(b)", "def f(b):\n a = b\n g(a)"),
    "a name in one scope of two": ("f(lambda a: a, lambda a: a)", "f(lambda a: a, lambda b: b)"),
    "comprehensions": ("x = [a for a in y]", "x = [b for b in y]"),
    "inner functions": (
        "def f(a):\n def g():\n  nonlocal a\n  a += 1\n return g",
        "def f(b):\n def h():\n  nonlocal b\n  b += 1\n return h",
    ),
    "a caught exception": (
        "def f():\n try: g()\n except E as a: h(a)",
        "def f():\n try: g()\n except E as b: h(b)",
    ),
}
DIFFERENT = {
    "constants": ("x = 1", "x = True"),
    "operands": ("def f(a, b): return a - b", "def f(a, b): return b - a"),
    "builtins": ("def f(a): return min(a)", "def f(a): return max(a)"),
    "attributes": ("def f(a): return a.b", "def f(a): return a.c"),
    "imports in use": ("from a import f\nf()", "from b import f\nf()"),
    "inner and outer names": ("def f(a): return lambda b: a", "def f(a): return lambda b: b"),
    "globals": ("def f():\n global a\n a = 1", "def f():\n global a\n b = 1"),
    "fields": ("class S(T):\n a: int", "class S(T):\n a: int\n b: int"),
    "reducers": ("class S(T):\n a: Annotated[int, add]", "class S(T):\n a: Annotated[int, max]"),
}


@pytest.mark.parametrize(("one", "other"), SAME.values(), ids=SAME)
def test_presentation_makes_no_difference(one, other):
    assert normal_form(one.encode()) == normal_form(other.encode())


@pytest.mark.parametrize(("one", "other"), DIFFERENT.values(), ids=DIFFERENT)
def test_anything_else_does(one, other):
    assert normal_form(one.encode()) != normal_form(other.encode())
