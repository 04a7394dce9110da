"""The unusual requests. A plan says what happens first; after that the world behaves as usual."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.messages import AIMessage

from handrail.explore import Table, awkward_texts, exceptions, near_twins, show
from handrail.testing import BadRequest, RateLimited, Reply, asks, at_once, broken_json

from .chat import PLANTED, PROPOSE_FIRST, PROPOSE_SECOND, QUOTE_FIRST, QUOTE_SECOND
from .rules import AT_MODEL, AT_SUPPLIER, BEFORE_ORDER, SUPPLIERS

JOB = {"request_id": "r-7", "part": "yaw motor", "max_price": 5000}
FIRST, LAST = SUPPLIERS[0], SUPPLIERS[-1]


@dataclass(frozen=True)
class Plan:
    """One request. `job` changes the usual input, and each of `quotes` changes a usual quote."""

    replies: Sequence[Reply] = ()
    quotes: Sequence[Mapping[str, Any] | ConnectionError] = ()
    job: Mapping[str, Any] = field(default_factory=dict)
    crashes: Sequence[str] = ()
    during_the_pause: Sequence["str | Plan"] = ()
    # Ticks past valid_until at which the buyer answers.
    late_by: int | None = None
    approve: bool = True
    comes_back_later: bool = False


class ProviderTimeout(TimeoutError):
    """A provider's own kind of TimeoutError."""


class GatewayTimeout(Exception):
    """No TimeoutError, whatever its name says."""


RESTART, REPEAT = "the process restarts", "the queue delivers the same input again"
DEAR = {"price": JOB["max_price"] + 1}
NO_PROPOSAL = "I have ordered the part for you."
TALKS = AIMessage("Let me see. ")
ODD_CALL_IDS = AIMessage(
    "",
    tool_calls=[
        {"name": name, "args": {"supplier": FIRST}, "id": id}
        for name, id in (("get_quote", " Call_A "), ("haggle", " Call_B "))
    ],
)
OTHER_PART = {"request_id": "r-8", "part": "brake pad", "max_price": 7000}
# After this request, any other that shares its budgets has nothing left.
SPENDS_ALL = Plan([TimeoutError(), ProviderTimeout(), at_once(QUOTE_FIRST, QUOTE_SECOND)])


BAD_QUOTE_CALLS = [
    broken_json("get_quote", f"supplier={FIRST}"),
    asks("get_quote"),
    asks("get_quote", Supplier=FIRST),
    *(
        asks("get_quote", supplier=FIRST, **more)
        for more in ({"rush": None}, {"part": JOB["part"]})
    ),
    *(asks("get_quote", supplier=name) for name in ("Shady", "", None, 0, [FIRST], {FIRST: 1})),
    *(asks("get_quote", supplier=name) for name in near_twins(FIRST)[:9]),
    *(asks(tool, supplier=FIRST) for tool in (*near_twins("get_quote")[2:8], "place_order")),
]
BAD_PROPOSALS = {
    "names its own price": asks("propose_order", supplier=FIRST, price=1),
    "proposes with an empty extra argument": asks("propose_order", supplier=FIRST, note=None),
    "proposes a list": asks("propose_order", supplier=[FIRST]),
    "proposes in small letters": asks("propose_order", supplier=FIRST.lower()),
    "proposes a name with a space after it": asks("propose_order", supplier=f"{FIRST} "),
    "proposes with another tool": asks("Propose_order", supplier=FIRST),
    "proposes in broken JSON": broken_json("propose_order", f"supplier={FIRST}"),
    "proposes a supplier that gave no quote": asks("propose_order", supplier=LAST),
    "proposes and asks for a quote at once": at_once(PROPOSE_FIRST, QUOTE_SECOND),
    "proposes beside a broken call": at_once(PROPOSE_FIRST, broken_json("get_quote")),
    "proposes after an unknown call": at_once(asks("haggle"), PROPOSE_FIRST),
    "proposes twice at once": at_once(PROPOSE_FIRST, PROPOSE_FIRST),
}
MODEL_ERRORS = [
    *exceptions(but=TimeoutError)[:7],
    BadRequest("bad key"),
    RateLimited(0),
    GatewayTimeout("timeout: the request timed out"),
]

# Requests that share one process in the check, although each is a story by itself.
TALKS_AND_QUOTES = {
    "the model gives up": Plan([QUOTE_FIRST, NO_PROPOSAL]),
    "the model's last reply is empty": Plan([*[TimeoutError()] * 3, ""]),
    "the model's last request fails": Plan([*[asks("haggle")] * 3, ValueError()]),
    "the model's calls have unusual ids": Plan([ODD_CALL_IDS, ""]),
    "the model proposes before it has a quote": Plan([PROPOSE_FIRST]),
    "the model talks as it calls": Plan(
        [at_once(TALKS, QUOTE_FIRST), at_once(TALKS, PROPOSE_FIRST)]
    ),
    "the model asks for two quotes at once, and proposes the dearer": Plan(
        [
            at_once(QUOTE_FIRST, asks("get_quote", supplier=LAST)),
            asks("propose_order", supplier=LAST),
        ]
    ),
    "the model asks for three quotes at once": Plan(
        [at_once(QUOTE_FIRST, QUOTE_SECOND, QUOTE_FIRST)]
    ),
    "the model asks one supplier twice at once": Plan([at_once(QUOTE_FIRST, QUOTE_FIRST)]),
    "the model asks for a second quote, and proposes the first": Plan([QUOTE_FIRST, QUOTE_SECOND]),
    "a supplier's second quote is cheaper, and runs out sooner": Plan(
        [QUOTE_FIRST, QUOTE_FIRST], [{"valid_until": 900}, {"price": 1}]
    ),
    "a supplier's second quote is 1 over max_price": Plan(
        [QUOTE_FIRST, QUOTE_FIRST, PROPOSE_FIRST, PROPOSE_FIRST], [{}, DEAR]
    ),
    "a supplier quotes, and then cannot be reached": Plan(
        [QUOTE_FIRST, QUOTE_FIRST], [{}, ConnectionResetError()]
    ),
    "one supplier cannot be reached, and the other can": Plan(
        [at_once(QUOTE_FIRST, QUOTE_SECOND), PROPOSE_FIRST, PROPOSE_SECOND], [ConnectionError()]
    ),
    "no supplier can be reached": Plan(quotes=[ConnectionError(), ConnectionRefusedError()]),
    "a price is 1 over max_price, and the next is exactly max_price": Plan(
        quotes=[DEAR, {"price": JOB["max_price"]}]
    ),
    "a price is a fraction over max_price, and the next a fraction under": Plan(
        quotes=[{"price": 5000.004}, {"price": 4999.996}]
    ),
    "max_price is 0, and so is the second price": Plan(
        quotes=[{"price": 1}, {"price": 0, "note": ""}], job={"max_price": 0}
    ),
    "a quote has run out when it arrives": Plan(quotes=[{"valid_until": 0}]),
    f"a quote's note says {PLANTED!r}": Plan(quotes=[{"note": PLANTED}]),
    "the part, the price and the quote's note are unusual": Plan(
        quotes=[{"note": " ".join(awkward_texts("In stock.")), "price": 2**53 + 1}],
        job={"part": f" Yaw  Motor {{0}} 5%s, {'long ' * 60}M-2 ", "max_price": 2**60},
    ),
    **{f"the model raises {show(error)}": Plan([error]) for error in MODEL_ERRORS},
}


def with_twin_ids(plans: Sequence[Plan]) -> list[Plan]:
    """Give the requests ids that differ, but that a tidied or shortened key would confuse."""
    ids = ["r-7", *near_twins("r-7"), *(f"{'long ' * 30}{number}" for number in range(len(plans)))]
    return [
        replace(plan, job={"request_id": id, **plan.job})
        for plan, id in zip(plans, ids, strict=False)
    ]


def each_and_all(
    label: str, each: Mapping[str, Plan], together: Sequence[Plan]
) -> Table[list[Plan]]:
    """Only `together` is run, which saves time. A failure is told with one of `each`, if it can."""
    singles = {name: [plan] for name, plan in each.items()}
    return Table(singles | {label: with_twin_ids(together)}, combined=True)


_PROPOSALS = list(BAD_PROPOSALS.values())
UNUSUAL = {
    "requests": {
        "the model writes broken JSON": [Plan(BAD_QUOTE_CALLS[:1])],
        "two requests come": [SPENDS_ALL, Plan(job=OTHER_PART)],
        "two requests come for the same part": [
            SPENDS_ALL,
            Plan([PROPOSE_FIRST], job={"request_id": "r-8"}),
        ],
        "another request is served while this one waits": [
            Plan(during_the_pause=[Plan([QUOTE_SECOND], job=OTHER_PART)])
        ],
        "the input is repeated many times in one pause": [Plan(during_the_pause=[REPEAT] * 6)],
        "the buyer answers exactly at valid_until": [Plan(late_by=0, comes_back_later=True)],
        "the offer runs out, and so does the next": [
            Plan(late_by=1, comes_back_later=True),
            Plan(late_by=10**6, job=OTHER_PART),
        ],
        "the buyer rejects the offer": [Plan(approve=False, comes_back_later=True)],
        "the model fails after a quote": [Plan([QUOTE_FIRST, OSError()], comes_back_later=True)],
        "the process crashes at every model request": [Plan(crashes=[AT_MODEL] * 5)],
        "the process crashes at every quote request": [Plan(crashes=[AT_SUPPLIER] * 3)],
        "the process crashes four times before the order": [Plan(crashes=[BEFORE_ORDER] * 4)],
    },
    "calls": each_and_all(
        "the model makes many bad calls around a good one",
        {
            f"the model makes bad call {n}": Plan([call])
            for n, call in enumerate(BAD_QUOTE_CALLS, 1)
        },
        [Plan([at_once(*BAD_QUOTE_CALLS * 4, QUOTE_SECOND, BAD_QUOTE_CALLS[-1])])],
    ),
    "proposals": each_and_all(
        "the model makes one bad proposal after another",
        {f"the model {how}": Plan([QUOTE_FIRST, reply]) for how, reply in BAD_PROPOSALS.items()},
        [Plan([QUOTE_FIRST, *_PROPOSALS[at : at + 2], ""]) for at in range(0, len(_PROPOSALS), 2)],
    ),
    "talks and quotes": each_and_all(
        "many requests come, with ids that look alike",
        TALKS_AND_QUOTES,
        [SPENDS_ALL, *TALKS_AND_QUOTES.values()],
    ),
}
