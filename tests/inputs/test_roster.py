"""Rosters of postmen."""

import pandas as pd
import pytest

from geockm.errors import InputError
from geockm.inputs import read_roster
from tests.inputs.helpers import write


def test_a_roster_reads_as_people_type_it(tmp_path):
    text = "Crew, May\n\nName;Capacity ;Base;Office\n Ann ;150;007;north\n12;90,5;;south\nTotal;240,5;;\n"
    roster = read_roster(write(tmp_path, text), ["letters"], by="office")
    assert roster.names.tolist() == ["Ann", "12"]
    assert roster.capacity.tolist() == [[150], [90.5]]
    assert roster.base.fillna("-").tolist() == ["007", "-"]
    assert roster.group.tolist() == ["north", "south"]
    assert "Total" in roster.notices[0]


def test_each_demand_has_its_own_column():
    frame = pd.DataFrame({"name": ["Ann"], "Parcels": [60], "capacity_letters": [900]})
    roster = read_roster(frame, ["letters", "parcels"], by="office")
    assert roster.capacity.tolist() == [[900, 60]]
    assert roster.base.isna().all()
    assert roster.group is None
    with pytest.raises(InputError, match="needs a column 'flats'"):
        read_roster(frame, ["letters", "flats"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,capacity\n", "no rows"),
        ("postman,capacity\nAnn,1\n", "no column 'name'"),
        ("name,limit\nAnn,1\n", "needs a column 'capacity'"),
        ("name,capacity\nAnn,1\nann ,2\n", "duplicates"),
        ("name,capacity\nAnn,1\n,2\n", "'name' is empty in 1 of 2 rows: row 3"),
        ("name,capacity\nAnn,1\nBob,\n", r"empty or 0 in 1 of 2 rows: row 3 \(Bob\)"),
        ("name,capacity\nAnn,-1\n", "negative"),
        ("name,capacity\nAnn,1\nBob,2\nTotal,9\n", "totals row"),
    ],
)
def test_a_bad_roster_gets_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(write(tmp_path, text), ["demand"])


def test_a_day_may_take_the_place_of_capacities_when_work_is_timed():
    frame = pd.DataFrame({"name": ["Ann", "Bob"], "Day": [300, 240]})
    roster = read_roster(frame, ["demand"], timed=True)
    assert (roster.day.tolist(), roster.capacity.tolist()) == ([300, 240], [[float("inf")]] * 2)
    assert read_roster(frame.assign(capacity=5), ["demand"], timed=True).capacity.tolist() == [[5], [5]]
    assert read_roster(frame.assign(capacity=5, Day="Monday"), ["demand"]).day is None
    with pytest.raises(InputError, match="'Day' is empty or 0"):
        read_roster(frame.assign(Day=[300, None]), ["demand"], timed=True)


def test_a_day_that_has_no_effect_is_reported():
    roster = read_roster(pd.DataFrame({"name": ["Ann"], "capacity": [5], "day": [300]}), ["demand"])
    assert "'day' has no effect without --door" in roster.notices[0]


def test_names_are_enough_under_a_common_limit_unless_capacities_may_be_misnamed(tmp_path):
    for text in ("name\nAnn\nBob\n", "name,base\nAnn,7\nBob,9\n"):
        roster = read_roster(write(tmp_path, text), ["demand"], limited=True)
        assert (roster.names.tolist(), roster.capacity.tolist()) == (["Ann", "Bob"], [[float("inf")]] * 2)
    with pytest.raises(InputError, match="needs a column 'capacity'"):
        read_roster(write(tmp_path, "name,limit\nAnn,90\n"), ["demand"], limited=True)
