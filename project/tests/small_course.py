"""A sound course of one module, small enough to break in one way at a time."""

from pathlib import Path

CHECKS = """
from handrail.explore import Rule

DOUBLES = Rule("doubles", "the answer must be twice the number", see="Doubling")
RULES = (DOUBLES,)
FAULTS = 2
DEFINES = ("double",)


def scenario(world, code):
    number = world.choose("sign", {"a positive number": 3, "a negative number": -3})
    number *= world.choose("size", {"a small number": 1, "a huge number": 1000})
    answer = code.load().double(number)
    world.require(DOUBLES, answer == 2 * number, f"double({number}) gave {answer!r}")
"""
PRACTICE = """
[[question]]
id = "which_doubles"
kind = "choice"
points = 1
ask = "Which doubles n?"
options = { a = "n + 2", b = "n + n", c = "n * n" }
key = "b"
compute = 'print("n + n")'
explanation = "Adding a number to itself doubles it."

[[question]]
id = "which_are_even"
kind = "choice"
points = 2
ask = "Which are even?"
options = { a = "2", b = "3", c = "4" }
key = ["a", "c"]
compute = 'print(2, 4, sep=chr(10))'
explanation = "Two divides them."

[[question]]
id = "half_of_six"
kind = "value"
points = 1
ask = "What does this print?\\n\\n    print(6 // 2)"
key = 3
compute = "print(6 // 2)"
explanation = "Halving undoes doubling."

[[question]]
id = "why_double"
kind = "written"
points = 2
ask = "Why is a double even?"
rubric = [{ points = 2, text = "It has the factor two." }]
model_answer = "Two divides it, by construction."
"""
EVIDENCE = """
[[question]]
id = "framework_run"
kind = "evidence"
points = 1
ask = "Run the framework suite."
"""
LESSON = """# Numbers

## Doubling

```python
print(2 * 4)
```

```output
8
```
"""
EXERCISE = """
title = "Double it"
order = 1
points = 2
needs = "core"
hints = ["Think of sums.", "Add something to n.", "Add n to n."]
debrief = "Doubling is adding."
"""


def program(expression, caught_by=None):
    """A `double` that returns this expression. With `caught_by`, it is a file for mistakes/."""
    docstring = f'"""A mistake.\n\nCaught by: {caught_by}\n"""\n' if caught_by else ""
    return f"{docstring}def double(n):\n    return {expression}\n"


def mistake(name, old, new):
    """One entry of a mistakes.toml."""
    return f"""
[[mistake]]
name = "{name}"
caught_by = "doubles"
why = "It is right for some numbers."
[[mistake.edit]]
old = "{old}"
new = "{new}"
"""


MISTAKES = mistake("adds_three", "2 * n", "n + 3") + mistake(
    "drops_the_sign", "2 * n", "abs(2 * n)"
)
STARTER, SOLUTION = program("None"), program("2 * n")
FILES = {
    "module.toml": 'title = "Numbers"\nsummary = "Doubling."\nneeds = "core"\n',
    "lesson.md": LESSON,
    "practice.toml": PRACTICE,
    "double_it/README.md": "# Double it\n\n- `doubles`: return twice the number.\n",
    "double_it/exercise.toml": EXERCISE,
    "double_it/checks.py": CHECKS,
    "double_it/starter.py": STARTER,
    "double_it/solution.py": SOLUTION,
    "double_it/alternatives/by_adding.py": program("n + n"),
    "double_it/mistakes.toml": MISTAKES,
    "double_it/mistakes/squares.py": program("n * n", "doubles"),
}


def write_course(root: Path, changes=None, folder="90-numbers") -> Path:
    """Write the course, and return its module's folder. A change to None leaves a file out."""
    for name, text in (FILES | (changes or {})).items():
        if text is not None:
            path = root / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    return root / folder
