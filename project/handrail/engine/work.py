"""The rules for planning and for tool calls, as pure functions.

Every call is paid for in a move of its own, which the Engine saves before it makes the call.
A crash can therefore waste a payment, but can never hide a call.
"""

from collections.abc import Collection
from dataclasses import replace
from traceback import format_exception_only

from handrail.engine.authority import first_draft
from handrail.engine.job import Fact, Job, Lookup
from handrail.engine.proposals import Draft, Invalid, is_text, read_proposal
from handrail.engine.transitions import Move, move, stop


def pay_for_step(job: Job, after: str = "") -> Move:
    """`after` says what was wrong with the last step, if this one is a retry."""
    limit = job.budget.planner_steps
    why = f" (last try: {after[:200]})" if after else ""
    if job.planner_steps >= limit:
        return stop(job, "planner_budget", f"all {limit} planner steps are spent{why}")
    steps = job.planner_steps + 1
    return move(job, "step_paid", f"pays for planner step {steps}{why}", planner_steps=steps)


def weigh_proposal(job: Job, proposal: object, tools: Collection[str], now: int) -> Move:
    match read_proposal(proposal, job, tools):
        case Invalid(cause, detail):
            return stop(job, cause, detail)
        case Draft() as draft:
            return first_draft(job, draft, now)
        case Lookup() as lookup:
            return _pay_for_call(job, lookup, "reserved", f"reserves {lookup}")


def mark_call(job: Job, lookup: Lookup) -> Move:
    if lookup.started:
        # Someone got this far before, and nobody can tell whether their call went out.
        return _pay_for_call(job, lookup, "call_marked", f"pays again for {lookup}")
    started = replace(lookup, started=True)
    return move(job, "call_marked", f"marks {lookup} as started", pending=started)


def keep_result(job: Job, lookup: Lookup, result: object) -> Move:
    if not is_text(result):
        return stop(job, "tool_error", f"{lookup} returned no usable text")
    facts = (*job.facts, Fact(lookup.topic, result))
    return move(job, "fact_read", "reads 1 fact", facts=facts, pending=None)


def stop_for_error(job: Job, cause: str, error: Exception) -> Move:
    return stop(job, cause, "".join(format_exception_only(error)).strip()[:500])


def _pay_for_call(job: Job, lookup: Lookup, kind: str, detail: str) -> Move:
    limit = job.budget.tool_calls
    if job.tool_calls >= limit:
        return stop(job, "tool_budget", f"all {limit} tool calls are spent")
    return move(job, kind, detail, tool_calls=job.tool_calls + 1, pending=lookup)
