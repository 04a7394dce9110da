"""Unusual inputs, repeated faults and shrinking."""

import hmac
import unicodedata

import pytest

from handrail.explore import (
    Rule,
    Sequences,
    Sizes,
    altered_records,
    awkward_text,
    awkward_texts,
    colliding_names,
    edge_numbers,
    empty_values,
    exceptions,
    explore,
    lookalikes,
    near_twins,
    records_of_another_shape,
    replay,
    show,
    twin_pairs,
)

RULE = Rule("rule", "it must hold")
TIDYING = {
    "strip": str.strip,
    "lower": str.lower,
    "upper": str.upper,
    "NFC": lambda text: unicodedata.normalize("NFC", text),
    "NFKD": lambda text: unicodedata.normalize("NFKD", text),
    "line ends": lambda text: text.replace("\r\n", "\n"),
    "spaces": lambda text: " ".join(text.split()),
    "ASCII": lambda text: text.encode("ascii", "ignore").decode(),
    "cut": lambda text: text[:1000],
}


def first_failure(plain, family, holds):
    """The input of the story, after a look that its schedule gives the same story."""
    seen = []

    def scenario(world):
        seen.append(world.vary("the input", plain, family))
        world.require(RULE, holds(seen[-1]), "it does not")

    story = explore(scenario).story
    assert story is not None
    assert replay(scenario, story.schedule).story == story
    return seen[-1]


@pytest.mark.parametrize("tidy", TIDYING.values(), ids=TIDYING)
def test_every_way_of_tidying_is_found_by_each_text_family(tidy):
    def unchanged(text):
        return text == "Hi" or tidy(text) == text

    simplest = first_failure("Hi", awkward_texts("Hi"), unchanged)
    assert first_failure("Hi", awkward_text("Hi"), unchanged) == simplest
    assert any(tidy(one) == tidy(other) for one, other in twin_pairs("Hi"))


@pytest.mark.parametrize(
    "same",
    [
        lambda a, b: a.startswith(b),
        lambda a, b: a.endswith(b),
        lambda a, b: b in a,
        lambda a, b: a.casefold() == b.casefold(),
        lambda a, b: a[:4] == b[:4],
        lambda a, b: unicodedata.normalize("NFKC", b) == a,
    ],
)
def test_a_loose_comparison_takes_a_near_twin(same):
    assert any(same("token-7", twin) for twin in near_twins("token-7"))


def test_a_near_twin_is_beyond_ascii():
    with pytest.raises(TypeError):
        [hmac.compare_digest("token", twin) for twin in near_twins("token")]


@pytest.mark.parametrize("text", ["", "a", "0", "A b\n", "caf\u00e9"])
def test_no_family_holds_its_plain_value(text):
    assert text not in [*near_twins(text), *awkward_texts(text)]
    assert all(one != other for one, other in [*twin_pairs(text), *colliding_names(text)])


def test_names_collide_with_derived_keys_and_prefixes():
    assert {("m", "m:tries"), ("m", "m1"), ("m", "m Express")} <= set(colliding_names("m"))


def test_values_at_the_edge():
    assert all(not value and value is not None for value in empty_values())
    assert edge_numbers(10, smallest=0)[:5] == [0, 1, 10, 11, 9]
    assert -1 not in edge_numbers(0, smallest=0)
    assert {type(each) for each in lookalikes(1)} >= {bool, float, str, type(None)}
    assert not [each for each in lookalikes("a") if type(each) is str]


def test_exceptions_are_new_and_leave_out_subclasses():
    assert exceptions()[0] is not exceptions()[0]
    assert any(isinstance(error, ConnectionError) for error in exceptions())
    assert not any(isinstance(error, OSError) for error in exceptions(but=OSError))


def test_each_field_of_a_record_is_altered_alone():
    record = {"n": 1, "t": "x", "b": True, "l": [1, 2], "d": {"k": 1}, "none": None}
    altered = altered_records(record).values()
    changed = [[key for key in record if each[key] != record[key]] for each in altered]
    assert {tuple(keys) for keys in changed} == {(key,) for key in record}
    assert repr(record) not in map(repr, records_of_another_shape(record).values())


@pytest.mark.parametrize("cap", [1, 10, 100, 999, 1099])
def test_a_size_shrinks_to_just_past_the_cap(cap):
    assert first_failure(1, Sizes(1100), lambda size: size <= cap) == cap + 1


def test_a_sequence_shrinks_to_what_matters():
    family = Sequences("abcdef", longest=12, count=40)
    assert first_failure([], family, lambda found: found.count("f") < 3) == ["f"] * 3


def test_sequences_are_seeded_and_cover_the_short_ones():
    family = Sequences("ab", count=20)
    assert family.tried == Sequences("ab", count=20).tried != Sequences("ab", 8, 20, 1).tried
    shortest = ["".join(family.member(number)) for number in family.tried[:6]]
    assert shortest == ["a", "b", "aa", "ab", "ba", "bb"]
    assert len(Sequences("a", longest=3).tried) == 3


def test_a_fault_on_plain_input_is_told_before_an_unusual_input():
    def scenario(world):
        size = world.vary("size", 1, [2])
        late = world.choose("clock", {"": False, "the clock is late": True})
        world.require(RULE, size == 1 and not late, "it does not")

    assert explore(scenario).story.steps[0].text == "the clock is late"


@pytest.mark.parametrize(("faults", "expected"), [(0, 4 + 5), (1, 4 + 2 * 3 + 3)])
def test_unusual_inputs_add_to_the_schedules(faults, expected):
    def scenario(world):
        world.choose("before", {"": 0, "x": 1})
        world.vary("a", 0, [1, 2], faults)
        world.vary("b", 0, {"one": 1, "two": 2, "three": 3})
        world.choose("after", {"": 0, "x": 1})

    assert explore(scenario, faults=2).schedules == expected


def test_a_large_input_gets_room_and_an_endless_run_still_ends():
    def scenario(world, endless):
        size = world.vary("size", 1, Sizes(3000, smallest=3000))
        for _ in range(10**9 if endless and size > 1 else size):
            world.note("", "a step")

    assert explore(lambda world: scenario(world, False)).passed
    assert explore(lambda world: scenario(world, True)).story.rule.name == "ends"


@pytest.mark.parametrize("fault", ["choice", "crash"])
def test_one_fault_many_times_over_finds_a_hidden_cap(fault):
    def times_out(world):
        if fault == "choice":
            return world.choose("bank", {"": False, "the bank times out": True})
        with world.process() as process:
            world.crash_point("before paying")
        return process.crashed

    def scenario(world, tries):
        world.repeat_faults(13)
        world.require(RULE, any(not times_out(world) for _ in range(tries)), "it gives up")

    assert explore(lambda world: scenario(world, 14), faults=1).passed
    story = explore(lambda world: scenario(world, 10), faults=1).story
    assert story.steps[0].text.endswith("strikes is 10")
    assert sum(step.fault for step in story.steps) == 1


def test_show_spells_out_what_is_hard_to_see():
    assert show("cafe\u0301 ") == r"'cafe\u0301 '"
    assert show("x" * 5000).endswith("x' (5000 long)")
