"""Lengthen the tag until neither text holds its closing marker."""


def wrap(request: str, notes: str) -> str:
    tag = "R"
    while f"{tag}>>>" in request or f"{tag}>>>" in notes:
        tag += "R"
    return f"<<<{tag}\n{request}\n{tag}>>>\n{notes}"


def unwrap(prompt: str) -> tuple[str, str]:
    opening, _, rest = prompt.partition("\n")
    request, _, notes = rest.partition(f"\n{opening.removeprefix('<<<')}>>>\n")
    return request, notes
