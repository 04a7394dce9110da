"""Hands a customer's request to a worker, along with the loop's notes."""


def wrap(request: str, notes: str) -> str:
    return f"{request} {notes}"


def unwrap(prompt: str) -> tuple[str, str]:
    return prompt, ""
