"""Describes an exception that the code under test raised, and finds its line."""

from traceback import format_exception_only, walk_tb


def describe(error: BaseException) -> str:
    """The exception's type and the first line of its message."""
    _, _, message = format_exception_only(error)[0].partition("\n")[0].partition(": ")
    name = type(error).__name__
    return f"{name}({message[:200]})" if message else name


def locate(error: BaseException, source: str | None) -> str:
    """The innermost line of `source` that the exception passed, or of any file if it is None."""
    places = [
        f"{frame.f_code.co_filename}:{line}"
        for frame, line in walk_tb(error.__traceback__)
        if source in (None, frame.f_code.co_filename)
    ]
    return places[-1] if places else ""
