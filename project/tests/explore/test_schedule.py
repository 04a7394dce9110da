import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.explore.schedule import BadSchedule, format_schedule, parse_schedule, short_schedule


def test_a_long_row_is_written_short():
    assert short_schedule("0.0.0.0.0.0.0.0.0.0.0.1") == "0x11.1"
    assert short_schedule("0.0.2") == "0.0.2"


@given(st.lists(st.sampled_from([0, 0, 0, 0, 1, 12])))
def test_both_forms_name_the_same_schedule(options):
    long = format_schedule(options)
    assert parse_schedule(short_schedule(long)) == parse_schedule(long)


@pytest.mark.parametrize("text", ["", "0x", "x3", "0x0", "0x2x2", "0x99999999999", "-1", "0..1"])
def test_a_misspelt_schedule_is_refused(text):
    with pytest.raises(BadSchedule, match="such as"):
        parse_schedule(text)
