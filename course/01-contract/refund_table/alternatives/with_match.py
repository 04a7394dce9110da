"""The same policy as a match statement."""


class IllegalMove(Exception):
    """This event cannot happen to a refund in this phase."""


def advance(phase: str, event: str) -> str:
    match phase, event:
        case ("REQUESTED", "approve") | ("APPROVED", "bounce"):
            return "APPROVED"
        case ("REQUESTED", "decline") | ("WAITING", "expire"):
            return "DECLINED"
        case "REQUESTED", "query":
            return "WAITING"
        case "WAITING", "reply":
            return "REQUESTED"
        case "APPROVED", "pay":
            return "PAID"
    raise IllegalMove(phase, event)
