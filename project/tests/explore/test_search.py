import itertools

import pytest

from handrail.explore import BadSchedule, Outcome, Rule, explore, replay

ONCE = Rule("once", "an invoice is sent once")


def invoicing(idempotent):
    def scenario(world):
        sent = []

        def send():
            world.crash_point("before sending")
            if not (idempotent and sent):
                sent.append("invoice")
                world.note("mail", "sends the invoice")
            world.crash_point("after sending")

        world.until_done(send)
        world.require(ONCE, len(sent) == 1, f"it went {len(sent)} times")

    return scenario


@pytest.mark.parametrize("faults", [0, 1, 2, 3])
def test_every_schedule_within_the_bound_is_run_once_fewest_faults_first(faults):
    seen = []
    options = {"a": 0, "b": 1, "c": 2}
    report = explore(lambda w: seen.append(tuple(w.choose(n, options) for n in "xyz")), faults)
    expected = [row for row in itertools.product(range(3), repeat=3) if 3 - row.count(0) <= faults]
    assert seen[0] == seen[1] == (0, 0, 0)
    assert sorted(seen[1:]) == expected
    assert seen == sorted(seen, key=lambda row: -row.count(0))
    assert report.schedules == len(expected)


def test_the_rows_of_a_table_cost_no_fault():
    seen = set()
    explore(lambda world: seen.add(world.case("row", {"a": 1, "b": 2})), faults=0)
    assert seen == {1, 2}


def test_a_failure_is_told_by_its_shortest_story_and_can_be_replayed():
    report = explore(invoicing(idempotent=False), faults=3)
    assert [(step.fault, step.text) for step in report.story.steps] == [
        (False, "sends the invoice"),
        (True, "the process crashes after sending"),
        (False, "a new process starts"),
        (False, "sends the invoice"),
        (False, "it went 2 times"),
    ]
    assert replay(invoicing(idempotent=False), report.story.schedule).story == report.story
    with pytest.raises(AssertionError, match="! 2  the process crashes after sending"):
        report.assert_passed()
    assert explore(invoicing(idempotent=True), faults=3).passed


def test_a_dead_process_has_no_effect_even_from_finally_or_except():
    def scenario(world):
        effects = []
        with world.process() as process:
            try:
                world.crash_point("now")
            except BaseException:
                pass
            finally:
                world.ensure_alive()
                effects.append("cleanup")
        world.require(ONCE, effects == ([] if process.crashed else ["cleanup"]), "it wrote")

    report = explore(scenario)
    assert (report.passed, report.schedules) == (True, 2)


def test_catching_a_broken_rule_does_not_mend_it():
    def scenario(world):
        with pytest.raises(BaseException):  # noqa: B017
            world.fail(ONCE, "twice")

    assert explore(scenario).story.rule == ONCE


def test_code_that_differs_between_runs_is_reported_as_such():
    counter = itertools.count()
    report = explore(lambda world: world.note("", f"draws {next(counter)}"))
    assert report.outcome is Outcome.NOT_DETERMINISTIC
    assert "'draws 0' in one run and 'draws 1'" in str(report)


def test_a_difference_is_found_before_any_report_and_before_the_deadline():
    counter, reports = itertools.count(), []

    def scenario(world):
        world.note("", f"draws {next(counter)}")
        world.choose("reply", {"arrives": False, "is lost": True})

    report = explore(scenario, seconds=1, clock=itertools.count().__next__, so_far=reports.append)
    assert (report.outcome, reports) == (Outcome.NOT_DETERMINISTIC, [])


def test_running_out_of_time_is_no_pass():
    report = explore(invoicing(idempotent=True), seconds=2, clock=itertools.count().__next__)
    assert (report.outcome, report.passed) == (Outcome.OUT_OF_TIME, False)


def test_a_run_that_never_ends_breaks_a_rule():
    def scenario(world):
        while True:
            world.note("", "again")

    assert explore(scenario).story.rule.name == "ends"


def test_every_rule_goes_on_past_the_first_failure():
    def scenario(world):
        broken = world.choose("a", {"no": 0, "yes": 1}) + world.choose("b", {"no": 0, "yes": 1})
        world.require(Rule(f"fault-{broken}", ""), broken == 0, "")

    assert len(explore(scenario).stories) == 1
    stories = explore(scenario, every_rule=True).stories
    assert [story.rule.name for story in stories] == ["fault-1", "fault-2"]


def test_an_error_is_blamed_on_the_code_only_if_it_passed_through_it():
    assert explore(lambda world: 1 / 0, source=__file__).story.rule.name == "no-error"
    with pytest.raises(ZeroDivisionError):
        explore(lambda world: 1 / 0, source="learner.py")


@pytest.mark.parametrize("schedule", ["", "a.b", "-1", "9", "0.0.0.0.1"])
def test_a_schedule_that_does_not_fit_is_refused(schedule):
    with pytest.raises(BadSchedule):
        replay(invoicing(idempotent=True), schedule)
