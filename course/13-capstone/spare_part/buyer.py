"""The buyer's side: what each answer calls for, and answers that are nearly a decision."""

from typing import Any

from handrail.explore import Table, altered_records, lookalikes, near_twins, show

from .rules import BUYERS, SUPPLIERS

Offer = dict[str, Any]


def approval(offer: Offer) -> dict[str, Any]:
    return {"offer": offer, "buyer": BUYERS[0], "approve": True}


def due_after(answer: Any, offer: Offer) -> str:
    """The outcome that an answer calls for, or "refused" if it is no decision."""
    is_decision = (
        isinstance(answer, dict)
        and answer.keys() == {"offer", "buyer", "approve"}
        and answer["offer"] == offer
        and answer["buyer"] in BUYERS
        and isinstance(answer["approve"], bool)
    )
    return "refused" if not is_decision else "ordered" if answer["approve"] else "rejected"


def near_misses(offer: Offer) -> Table[list[object]]:
    """Answers that are no decision. All go to one pause, and a failure is told with one of them."""
    yes = approval(offer)
    no = yes | {"approve": False}
    offers = altered_records(offer) | {
        "note is added": offer | {"note": "In stock."},
        "price is a text": offer | {"price": str(offer["price"])},
        "price is a fraction higher": offer | {"price": offer["price"] + 0.001},
        "valid_until is missing": {key: offer[key] for key in offer if key != "valid_until"},
        "fields are all missing": {},
    }
    odd_fields = {
        "offer": [None, list(offer.items())],
        "buyer": [
            *near_twins(BUYERS[0])[:8:2],
            BUYERS[0][:-1],
            "",
            None,
            [BUYERS[0]],
            SUPPLIERS[0],
        ],
        "approve": [1, 0, 1.0, "true", "", None],
    }
    answers = {
        **{f"the approved offer's {how}": yes | {"offer": other} for how, other in offers.items()},
        **{
            f"the answer's {name} is {show(value)}": yes | {name: value}
            for name, values in odd_fields.items()
            for value in values
        },
        **{f"the answer has no {name}": {k: yes[k] for k in yes if k != name} for name in yes},
        "the approval has an extra field": yes | {"comment": None},
        "the rejection has an extra field": no | {"reason": "Too dear."},
        "the rejection is of another offer": no | {"offer": offer | {"price": 1}},
        "a stranger rejects the offer": no | {"buyer": "mallory"},
        **{
            f"the answer is {show(other)}": other
            for other in (True, False, "yes", *lookalikes(yes)[1:6])
        },
    }
    singles = {label: [answer] for label, answer in answers.items()}
    return Table(
        singles | {"many answers come that are no decision": [*answers.values()]}, combined=True
    )
