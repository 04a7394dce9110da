"""Chooses a tag that neither text holds, so that neither has to be changed."""


def wrap(request: str, notes: str) -> str:
    tag = "R"
    while tag in request or tag in notes:
        tag += tag
    return f"<<<{tag}\n{request}\n{tag}>>>\n{notes}"


def unwrap(prompt: str) -> tuple[str, str]:
    opening, _, rest = prompt.partition("\n")
    tag = opening.removeprefix("<<<")
    request, _, notes = rest.partition(f"\n{tag}>>>\n")
    return request, notes
