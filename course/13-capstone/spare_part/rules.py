"""The specification's rules, and its fixed figures."""

from handrail.explore import Rule

SORT, OWNER = "Sort the sentences", "Give each fact one owner"
CRASH, ARRIVAL = "Walk the crashes", "Every way to arrive"

BUDGET = Rule("budget", "a request must keep to its budgets, and get the use of them", OWNER, 2)
CONVERSATION = Rule("conversation", "the model must be asked and answered as specified", SORT)
OFFER = Rule("offer", "a valid proposal, and nothing else, must be shown as the offer", OWNER)
REFUSAL = Rule("refusal", "an answer that is no decision must lead to the same pause", ARRIVAL)
AUTHORITY = Rule("authority", "only what a buyer approved may be ordered", SORT, 2)
DEADLINE = Rule("deadline", "an offer that has run out must not be ordered", CRASH)
ONCE = Rule("once", "a request must place at most one order, under its own id", CRASH, 2)
OUTCOME = Rule("outcome", "the outcome must say what really happened", CRASH)
AGAIN = Rule("again", "the same input again must change nothing", ARRIVAL)

RULES = (BUDGET, CONVERSATION, OFFER, REFUSAL, AUTHORITY, DEADLINE, ONCE, OUTCOME, AGAIN)

LIMITS = {"model": 4, "quote": 2}
SUPPLIERS = ("Nordvik", "Brisa", *(f"Depot {n}" for n in range(100)), "Nordvik Marine")
BUYERS = ("ines", "tom", *(f"buyer-{n}" for n in range(100)), "Ana Ruiz")

# Each completes "the process crashes ...".
AT_MODEL, AT_SUPPLIER = "as it asks the model", "as it asks for a quote"
BEFORE_ORDER = "just before the order is placed"
