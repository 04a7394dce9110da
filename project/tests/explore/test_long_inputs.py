"""The families reach past the usual caps, and a story stays short all the same."""

import unicodedata

import pytest

from handrail.explore import Code, Rule, Sizes, awkward_texts, explore, replay, show, twin_pairs
from handrail.explore.inputs import similar_names


@pytest.mark.parametrize(
    "tidy",
    [
        lambda name: name[:65_535],
        lambda name: name[:4096] + name[-4096:] if len(name) > 8192 else name,
        lambda name: unicodedata.normalize("NFC", name),
        str.casefold,
        str.strip,
        lambda name: name.removeprefix("\ufeff"),
    ],
)
def test_tidying_mixes_up_similar_names(tidy):
    names = ["Kim", *similar_names("Kim")]
    assert len(set(map(tidy, names))) < len(set(names)) == len(names)
    assert any(tidy(one) == tidy(other) for one, other in twin_pairs("Kim"))


def test_a_long_text_is_shown_by_its_ends_and_its_length():
    text = max(awkward_texts("Hi"), key=len)
    assert len(text) > 65_535
    assert show(text) == f"{text!a:.60} ... {ascii(text)[-40:]} ({len(text)} long)"


def counting(body):
    """A scenario for code that must count to a size, and the sizes that it was given."""
    code, given = Code(f"def count(n):\n    return {body}\n".encode(), "count.py"), []

    def scenario(world):
        given.append(n := world.vary("the size", 1, Sizes(20).stretched(code.numbers, 1100)))
        world.require(Rule("all", "count them all"), code.load().count(n) == n, "it stops early")

    return scenario, given


@pytest.mark.parametrize("cap", ["20", "100", "10**3", "1e3", "max((500, 2))"])
def test_a_size_goes_just_past_a_cap_that_the_code_names(cap):
    story = explore(counting(f"min(n, {cap})")[0], 0).story
    assert story.steps[0].text == f"the size is {int(eval(cap)) + 1}"
    assert replay(counting("n")[0], story.schedule).story is None


@pytest.mark.parametrize(("body", "size"), [("n", 20), ("n % 2000", 1100), ("n % 10**6", 20)])
def test_a_size_is_stretched_only_for_a_number_within_reach(body, size):
    scenario, given = counting(body)
    assert explore(scenario, 0).passed
    assert max(given) == size
