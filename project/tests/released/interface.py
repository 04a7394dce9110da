"""Compares today's code with interface.json, the list of all that release 0.1.0 offered.

README.md describes that file. Each function here yields one line for each thing that is lost.
"""

import dis
import inspect
import json
import shlex
from enum import Enum
from inspect import Parameter
from itertools import pairwise
from pathlib import Path

from released.stored import read_json, run, unpack

INTERFACE = read_json(Path(__file__).with_name("interface.json"))

_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_JSON_TYPES = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
    type(None): "null",
}


def lost_names(modules):
    for module_name, names in modules.items():
        try:
            __import__(module_name)
        except ImportError as error:
            yield f"{module_name} cannot be imported ({error}). It offered: {', '.join(names)}"
            continue
        for name, released in names.items():
            # This is `from module import name`, which also finds a submodule.
            module = __import__(module_name, fromlist=[name])
            label = f"{module_name}.{name}"
            if not hasattr(module, name):
                yield f"{label} is missing"
            elif isinstance(released, str):
                yield from lost_parameters(label, released, getattr(module, name))
            elif released is not None:
                yield from lost_members(label, released, getattr(module, name))


def lost_members(label, released, today):
    if not inspect.isclass(today):
        yield f"{label} is no longer a class"
        return
    if "constructor" in released:
        yield from lost_parameters(label, released["constructor"], today)
    for name, parameters in released.get("methods", {}).items():
        if hasattr(today, name):
            yield from lost_parameters(f"{label}.{name}", parameters, method_of(today, name))
        else:
            yield f"{label}.{name}() is missing"
    present = attributes_of(today)
    for name in released.get("attributes", []):
        if name not in present:
            yield f"{label}.{name} is missing"
    members = today.__members__ if issubclass(today, Enum) else {}
    for name, value in released.get("members", {}).items():
        if name not in members:
            yield f"{label}.{name} is missing"
        elif members[name].value != value:
            yield f"{label}.{name} was {value!r}, and is {members[name].value!r}"
    bases = {base.__name__ for base in today.__mro__}
    for base in released.get("bases", []):
        if base not in bases:
            yield f"{label} is no longer a subclass of {base}"


def method_of(cls, name):
    """The method as an instance would give it, with no `self` among its parameters."""
    method = getattr(cls, name)
    takes_self = inspect.isfunction(inspect.getattr_static(cls, name, None))
    return method.__get__(object()) if takes_self else method


def attributes_of(cls):
    """What a class and its bases define or annotate, and what their methods assign to `self`."""
    names = set(dir(cls))
    for base in cls.__mro__:
        names |= inspect.get_annotations(base).keys()
        for function in filter(inspect.isfunction, vars(base).values()):
            steps = list(dis.get_instructions(inspect.unwrap(function)))
            for before, step in pairwise(steps):
                # Since Python 3.13, one instruction can load two variables.
                loaded = before.argval[-1:] if type(before.argval) is tuple else (before.argval,)
                if step.opname == "STORE_ATTR" and loaded == ("self",):
                    names.add(step.argval)
    return names


def lost_parameters(label, released, today):
    """Whether each call that fitted the parameters, such as "a, b=, *, c=", still fits."""
    if not callable(today):
        yield f"{label} can no longer be called"
        return
    old, new = parse_parameters(released), inspect.signature(today)
    try:
        for by_position, by_name in _calls(old):
            new.bind(*by_position, **dict.fromkeys(by_name))
    except TypeError as error:
        yield f"{label}({released}) no longer fits: {error}"
        return
    order = [each.name for each in new.parameters.values() if each.kind in _BY_POSITION]
    if any(
        each.kind is Parameter.POSITIONAL_OR_KEYWORD and each.name != name
        for each, name in zip(old, order, strict=False)
    ):
        yield f"{label}({released}) now takes its arguments in the order {', '.join(order)}"
    kinds = {each.kind for each in new.parameters.values()}
    for each in old:
        if each.kind in _VARIADIC and each.kind not in kinds:
            yield f"{label}({released}) no longer takes {each}"


def parse_parameters(text):
    with_defaults = text.replace("=", "=None")
    return list(inspect.signature(eval(f"lambda {with_defaults}: None")).parameters.values())


def _calls(parameters):
    """Three calls: all that can be by position, all that can be by name, and the fewest."""
    fixed = [each for each in parameters if each.kind not in _VARIADIC]
    required = [each for each in fixed if each.default is Parameter.empty]
    only = (Parameter.POSITIONAL_ONLY,)
    for given, by_position in ((fixed, _BY_POSITION), (fixed, only), (required, only)):
        yield (
            [each.name for each in given if each.kind in by_position],
            [each.name for each in given if each.kind not in by_position],
        )


def lost_keys(output, folder):
    """Run the command of one entry of "outputs" in an empty folder, and look for its keys."""
    today = key_types(produce(output, folder))
    label = output.get("file", output["command"])
    for key, kind in output["keys"].items():
        if key not in today:
            yield f"{label}: {key} is missing"
        elif kind not in ("null", today[key]):
            yield f"{label}: {key} had the type {kind}, and has the type {today[key]}"


def produce(output, folder):
    unpack(folder, *output.get("samples", ()))
    for name, text in output.get("write", {}).items():
        (folder / name).write_text(text, encoding="utf-8")
    arguments = shlex.split(output["command"])
    printed = run(folder / output.get("in", ""), *arguments, code=output["exit"])
    return read_json(folder / output["file"]) if "file" in output else json.loads(printed)


def key_types(value, path=""):
    """The JSON type at each path, such as ".results[].name". In an array, null gives way."""
    types = {path or ".": _JSON_TYPES[type(value)]}
    if isinstance(value, dict):
        for key, item in value.items():
            types |= key_types(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            for key, kind in key_types(item, f"{path}[]").items():
                if types.get(key, "null") == "null":
                    types[key] = kind
    return types
