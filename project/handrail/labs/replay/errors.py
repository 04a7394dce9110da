"""The one error that a user of the replay library can mend."""


class ReplayError(Exception):
    """An incident, a repair or a graph cannot be used. The message ends with what to do."""


def describe(error: BaseException) -> str:
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:200]}"
