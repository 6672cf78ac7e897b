"""Repairing a plan."""

import pandas as pd
import pytest

import geockm
from tests.support import grid

OLD = grid([50] * 5, id=list("abcde"), territory=list("NNNSS"))


def test_a_valid_plan_comes_back_untouched():
    plan = geockm.replan(OLD, capacity=1000)
    assert plan.labels.tolist() == list("NNNSS")
    assert plan.to_dict()["moved_areas"] == 0


def test_what_moved_is_shown_from_where_to_where():
    plan = geockm.replan(OLD.assign(demand=[60, 60, 40, 50, 50]), capacity=150)
    assert plan.moved.to_dict("index") == {2: {"before": "N", "after": "S"}}
    assert plan.areas["territory_before"].tolist() == list("NNNSS")
    assert plan.areas["moved_from"].fillna("").tolist() == ["", "", "N", "", ""]
    assert (plan.to_dict()["moved_areas"], plan.to_dict()["moved_demand"]) == (1, 40)
    again = geockm.replan(plan)
    assert list(again.areas) == list(plan.areas)
    assert again.areas["moved_from"].isna().all()


@pytest.mark.parametrize(("old", "new"), [([101, 101, 101, 105, 105], 106), (list("NNNSS"), "1")])
def test_a_new_territory_follows_the_highest_number(old, new):
    plan = geockm.replan(OLD.assign(territory=old), capacity=100)
    assert set(plan.labels) == {*old, new}
    assert len(plan.moved) == 1


@pytest.mark.parametrize("territories", [1, 3])
def test_fewer_or_more_territories_can_be_asked_for(territories):
    assert geockm.replan(OLD, capacity=250, territories=territories).n_territories == territories


def test_an_earlier_plan_is_joined_by_id_with_areas_added_and_removed():
    now = grid([None, 50, 50, 50, 50, 50], id=list("bcdef")).iloc[::-1]
    plan = geockm.replan(now, from_=OLD[["id", "territory"]], capacity=150)
    assert plan.labels.tolist() == list("SSSNN")
    assert plan.areas["territory_before"].fillna("").tolist() == ["", *"SSNN"]
    assert plan.moved.empty
    assert sum("1 area" in notice for notice in plan.notices) == 2


@pytest.mark.parametrize(
    ("now", "old", "message"),
    [
        (OLD.drop(columns="id"), OLD, "joins by id"),
        (OLD.assign(id=1), OLD, "joins by id"),
        (OLD, OLD.assign(id=list("aabcd")), "id a twice"),
        (OLD, OLD.drop(columns="id"), "no column 'id'"),
        (OLD, OLD.assign(id=range(5)), "none of these areas"),
    ],
)
def test_a_join_needs_real_shared_ids(now, old, message):
    with pytest.raises(geockm.InputError, match=message):
        geockm.replan(now, from_=old, capacity=150)


def test_a_leavers_territory_goes_whole_to_a_free_postman():
    crew = pd.DataFrame({"name": ["Weak", "S", "Strong"], "capacity": [50, 150, 150]})
    plan = geockm.replan(OLD, roster=crew)
    assert plan.labels.tolist() == ["Strong"] * 3 + ["S"] * 2
    assert plan.free_postmen == ("Weak",)
