"""Replaces an attribute for the length of a `with` block, and then puts back what was there."""

from collections.abc import Iterator
from contextlib import contextmanager

_ABSENT = object()


@contextmanager
def patched(owner: object, name: str, replacement: object) -> Iterator[None]:
    """Set an attribute of a module, a class or an instance, even a frozen or a Pydantic one."""
    put = setattr if isinstance(owner, type) else object.__setattr__
    remove = delattr if isinstance(owner, type) else object.__delattr__
    before = getattr(owner, "__dict__", {}).get(name, _ABSENT)
    if before is _ABSENT and hasattr(getattr(type(owner), name, None), "__set__"):
        before = getattr(owner, name)  # A slot or a property.
    put(owner, name, replacement)
    try:
        yield
    finally:
        if before is _ABSENT:
            remove(owner, name)
        else:
            put(owner, name, before)
