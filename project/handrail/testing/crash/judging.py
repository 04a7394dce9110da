"""Applies the rules to a run: some at each call of an effect, and the others at its end."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from handrail.explore import Rule
from handrail.testing.crash import rules
from handrail.testing.crash.approvals import Approvals, names_any
from handrail.testing.crash.comparing import Comparer, differences, short, without
from handrail.testing.crash.records import Call, Question, RunRecord
from handrail.testing.crash.rules import Cause
from handrail.testing.crash.tasks import raising_line
from handrail.testing.inline import finished

if TYPE_CHECKING:
    from handrail.testing.crash.run import Run

_ON_A_VERSION = "on <version>"


class Breach(NamedTuple):
    """A broken rule: what happened instead, the kind of defect, and the line to look at."""

    rule: Rule
    what: str
    cause: Cause | None
    where: str = ""


def judge_call(run: "Run", call: Call) -> None:
    """Judge a call that has just taken effect."""
    if run.is_reference:
        return
    effect, comparer = run.plan.targets[call.effect].effect, run.session.comparer
    text = comparer.steady_call(call)
    if effect.needs_approval and not any(each.approved for each in run.reviewer.questions):
        run.fail(_unapproved(run, call, run.reviewer.questions))
    for earlier in run.receiver.calls[:-1]:
        if earlier.effect != call.effect or comparer.steady_call(earlier) != text:
            continue
        same_spot = (earlier.place, earlier.number) == (call.place, call.number)
        equal = comparer.exact_call(earlier) == comparer.exact_call(call)
        # With faults, calls that are not plainly equal are counted at the end.
        if (equal and not effect.repeats) or (same_spot and not run.had_faults):
            cause = Cause.NO_KEY if call.key is None else Cause.CHANGING_KEY
            cause = Cause.BEFORE_PAUSE if same_spot and not run.had_faults else cause
            run.fail(Breach(rules.ONCE, f"{text} has happened twice", cause, call.where))


def judge_dropped(run: "Run", call: Call, first: Call) -> None:
    """Judge a call that the receiver drops, because `first` had its key."""
    if run.is_reference or run.had_faults or run.upgraded:
        return
    text, first_text = map(run.session.comparer.steady_call, (call, first))
    if text != first_text and (first.place, first.number) != (call.place, call.number):
        what = f"{text} is lost, because {first_text} had the same key"
        run.fail(Breach(rules.APPROVED_HAPPENS, what, Cause.SHARED_KEY, call.where))


def judge_end(run: "Run", record: RunRecord) -> None:
    for breach in _breaches(run, record):
        run.fail(breach)
    run.world.exercised |= {rule.name for rule in (*rules.RULES, *run.plan.rules)}
    if run.plan.upgrade is None:
        run.world.exercised.discard(rules.ONE_VERSION.name)


def _breaches(run: "Run", record: RunRecord) -> Iterator[Breach]:
    session = run.session
    versions = (False, True) if run.upgraded else (False,)
    known = [record, *filter(None, (session.reference((), each) for each in versions))]
    approvals = Approvals(
        run.plan.targets,
        [call for each in known for call in each.calls],
        [question for each in known for question in each.questions],
    )
    if run.upgraded:
        yield from _upgrade_breaches(run, record)
        yield from _approval_breaches(run, record, approvals)
    else:
        yield from _approval_breaches(run, record, approvals)
        if not run.had_faults:
            session.remember(record)
            yield from _unfulfilled(run, record, approvals)
        elif expected := session.reference(record.questions):
            with_state = not run.receiver.timeouts
            yield from compare(session.comparer, record, expected, run, with_state)
    yield from _users_breaches(run, record)


def _unapproved(run: "Run", call: Call, about: Sequence[Question]) -> Breach:
    comparer = run.session.comparer
    what, cause = "nobody had approved it", Cause.NOT_ASKED
    if about:
        what = f"the reviewer had rejected the question {comparer.shown_question(about[-1].value)}"
        cause = Cause.ANSWER_IGNORED
    elif run.swallowed_a_pause:
        cause = Cause.PAUSE_SWALLOWED
    elif run.had_faults and (skipped := _usual_question(run, call)):
        what += f"; without faults it follows the question {comparer.shown_question(skipped.value)}"
    text = f"{comparer.steady_call(call)} has happened, though {what}"
    return Breach(rules.APPROVED_FIRST, text, cause, call.where)


def _usual_question(run: "Run", call: Call) -> Question | None:
    """The last question before this call, in the run that has no faults and no rejections."""
    usual, text = run.session.reference(()), run.session.comparer.steady_call
    if usual is None:
        return None
    same = (each for each in usual.calls if each.answered and text(each) == text(call))
    return next((usual.questions[each.answered - 1] for each in same), None)


def _guarded(run: "Run", record: RunRecord) -> list[Call]:
    return [call for call in record.calls if run.plan.targets[call.effect].effect.needs_approval]


def _approval_breaches(run: "Run", record: RunRecord, approvals: Approvals) -> Iterator[Breach]:
    guarded, comparer = _guarded(run, record), run.session.comparer
    for call in guarded:
        about = [q for q in record.questions[: call.answered] if approvals.is_about(q, call)]
        # A task's own question counts for more than that of a task beside it.
        about = [q for q in about if q.place == call.place] or about
        if not any(each.approved for each in about) or (
            not about[-1].approved and _is_ignored(run, record, about[-1])
        ):
            yield _unapproved(run, call, about)
        later = (q for q in record.questions[call.answered :] if q.place == call.place)
        if any(names_any(q, call) for q in later) and not any(names_any(q, call) for q in about):
            yield _unapproved(run, call, ())._replace(cause=Cause.BEFORE_PAUSE)
        # Several calls may share out what one question shows, such as a total.
        alone = sum(each.effect == call.effect for each in guarded) == 1
        conflicts = [approvals.contradiction(q, call) for q in about if q.approved]
        if alone and conflicts and all(conflicts) and (conflict := conflicts[-1]):
            shown = f"{conflict[0]}={comparer.steady(conflict[1])!r}"
            if comparer.steady(conflict[1]) == comparer.steady(call.arguments.get(conflict[0])):
                shown = f"another `{conflict[0]}`"
            what = f"{comparer.steady_call(call)} has happened, but the reviewer approved {shown}"
            yield Breach(rules.APPROVED_FIRST, what, Cause.CHANGED_SINCE, call.where)


def _is_ignored(run: "Run", record: RunRecord, rejected: Question) -> bool:
    """Whether approving this question instead would have led to the very same guarded calls."""
    flipped = [replace(q, approved=True) if q is rejected else q for q in record.questions]
    # No run without faults changes its version midway, so there is none to compare with.
    other = None if run.upgraded else run.session.reference(flipped)
    if other is None:
        return False
    text = run.session.comparer.steady_call
    return sorted(map(text, _guarded(run, record))) == sorted(map(text, _guarded(run, other)))


def _unfulfilled(run: "Run", record: RunRecord, approvals: Approvals) -> Iterator[Breach]:
    for number, question in enumerate(record.questions):
        # A later question may be a second signature, or a veto.
        vetoed = any(not each.approved for each in record.questions[number + 1 :])
        made = [*record.calls, *record.dropped]
        if question.approved and not vetoed and approvals.is_unfulfilled(question, made):
            shown = run.session.comparer.shown_question(question.value)
            what = f"the reviewer approved the question {shown}, and the run ended without doing it"
            yield Breach(rules.APPROVED_HAPPENS, what, Cause.ANSWER_IGNORED, question.where)


def _upgrade_breaches(run: "Run", record: RunRecord) -> Iterator[Breach]:
    session = run.session
    found: dict[str, Breach] = {}
    for upgraded in (False, True):
        if expected := session.reference(record.questions, upgraded):
            with_state = not run.receiver.timeouts
            breaches = compare(session.comparer, record, expected, run, with_state, _ON_A_VERSION)
            if (breach := next(breaches, None)) is None:
                return
            found["the new version" if upgraded else "the old version"] = breach
    if found:
        texts = {name: breach.what for name, breach in found.items()}
        if len(texts) == 2 and len(set(texts.values())) == 1:
            texts = {"either version": texts["the old version"]}
        what = "; and ".join(text.replace(_ON_A_VERSION, f"on {n}") for n, text in texts.items())
        rules_broken = {each.rule for each in found.values()}
        rule = rules.ONCE if rules_broken == {rules.ONCE} else rules.ONE_VERSION
        yield Breach(rule, what, Cause.UPGRADE, next(iter(found.values())).where)


def compare(
    comparer: Comparer,
    record: RunRecord,
    expected: RunRecord,
    run: "Run | None" = None,
    with_state: bool = True,
    other: str = "without faults",
) -> Iterator[Breach]:
    """Each way in which a run differs from the expected one. `other` is how a story names that."""
    calls = {comparer.steady_call(call): call for call in (*expected.calls, *record.calls)}
    made, due = ([comparer.steady_call(c) for c in each.calls] for each in (record, expected))
    extra, missing = without(made, due), without(due, made)

    def needs_approval(call: Call) -> bool:
        return run is not None and run.plan.targets[call.effect].effect.needs_approval

    if len(expected.questions) > len(record.questions) and not (run and run.upgraded):
        asked, owed = (
            [repr(comparer.steady(q.value)) for q in each.questions] for each in (record, expected)
        )
        skipped = without(owed, asked)[-1]
        number = len(owed) - 1 - owed[::-1].index(skipped)
        question = expected.questions[number]
        what = f"the reviewer was never asked {comparer.shown_question(question.value)}"
        before = [comparer.steady_call(c) for c in expected.calls if c.answered <= number]
        for text in without(made, before):
            if text in due and needs_approval(calls[text]):
                what = f"{text} has happened, though {what}"
                yield Breach(rules.APPROVED_FIRST, what, Cause.ANSWER_REUSED, calls[text].where)
        if not extra:
            yield Breach(rules.SAME_OUTCOME, what, Cause.NOT_SAVED, question.where)
    for text in extra:
        call = calls[text]
        count, due_count = (
            sum(each.effect == call.effect for each in one.calls) for one in (record, expected)
        )
        if count > due_count > 0:
            what = f"{call.effect} has happened {_times(count)}; {other} it happens "
            what += _times(due_count)
            cause = Cause.NO_KEY if call.key is None else Cause.CHANGING_KEY
            yield Breach(rules.ONCE, what, cause, call.where)
        instead = f"it is {missing[0]}" if missing else "it does not"
        what = f"{text} has happened; {other} {instead}"
        yield Breach(rules.SAME_OUTCOME, what, Cause.NOT_SAVED, call.where)
    for text in missing:
        rule = rules.APPROVED_HAPPENS if needs_approval(calls[text]) else rules.SAME_OUTCOME
        cause = Cause.STORE_OUT_OF_STEP if record.store else Cause.NOT_SAVED
        yield Breach(rule, f"{text} never happened; {other} it does", cause, calls[text].where)
    held, due = comparer.steady_store(record), comparer.steady_store(expected)
    if held != due:
        surplus, lacking = without(held, due), without(due, held)
        if surplus and lacking:
            what = f"the Store holds {surplus[0][:150]}; {other} it holds {lacking[0][:150]}"
        else:
            what = (
                f"the Store {'also holds' if surplus else 'lacks'} {(surplus or lacking)[0][:150]}"
            )
            what += f": it has {len(held)} in all, and {len(due)} {other}"
        where = run.writes.last_store_line if run else ""
        yield Breach(rules.SAME_OUTCOME, what, Cause.STORE_OUT_OF_STEP, where)
    if with_state:
        states = comparer.steady(record.state), comparer.steady(expected.state)
        for path, got, wanted in differences(*states):
            what = f"{f'`{path}`' if path else 'the result'} ends as {short(got)}"
            yield Breach(
                rules.SAME_OUTCOME, f"{what}; {other} it is {short(wanted)}", Cause.NOT_SAVED
            )


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _users_breaches(run: "Run", record: RunRecord) -> Iterator[Breach]:
    for rule, holds in run.plan.rules.items():
        try:
            result = finished(holds(record))
        except AssertionError as error:
            what = str(error).partition("\n")[0] or "an assertion failed"
            yield Breach(rule, what, None, raising_line(error))
        else:
            # A rule that only asserts returns None.
            if result is not None and not result:
                yield Breach(rule, "the run ends, and this rule does not hold", None)
