"""The families reach past the usual caps, and a story stays short all the same."""

import unicodedata

import pytest

from handrail.explore import awkward_texts, show, twin_pairs
from handrail.explore.inputs import similar_names


@pytest.mark.parametrize(
    "tidy",
    [
        lambda name: name[:65_535],
        lambda name: name[:4096] + name[-4096:] if len(name) > 8192 else name,
        lambda name: unicodedata.normalize("NFC", name),
        str.casefold,
        str.strip,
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
