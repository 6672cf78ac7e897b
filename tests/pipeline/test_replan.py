"""Repairing a plan."""

import pandas as pd
import pytest

import geockm
from geockm.api import open_plan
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


def test_rows_that_the_earlier_plan_does_not_name_keep_their_own_territory():
    plan = geockm.replan(OLD, from_=pd.DataFrame({"id": ["c"], "territory": ["S"]}), capacity=150)
    assert plan.labels.tolist() == list("NNSSS")
    assert not plan.new.any()


def test_a_list_of_corrections_leaves_the_plans_own_limits_standing():
    saved = geockm.check(OLD, capacity=150)
    plan = geockm.replan(saved, from_=pd.DataFrame({"id": ["c"], "territory": ["s"]}))
    assert (plan.labels.str.upper().tolist(), plan.options["capacity"]) == (list("NNSSS"), 150)


@pytest.mark.parametrize("option", ["by", "lock", "together"])
def test_a_limit_on_the_column_territory_outlives_every_replan(option):
    plan = geockm.assign(OLD, capacity=250, **{option: "territory"})
    for _ in range(3):
        plan = geockm.replan(plan)
        assert plan.areas[plan.options[option]].tolist() == list("NNNSS")
    assert list(plan.areas).count("territory_before_3") == 0
    merged = plan.areas.assign(territory=[1, 1, 2, 2, 2])
    assert option in {fault.kind for fault in geockm.check(merged, **plan.options).faults}


def test_postmen_whose_areas_are_all_gone_count_as_saved():
    plan = geockm.replan(OLD[:3].drop(columns="territory"), from_=OLD, capacity=150)
    assert (plan.postmen_before, plan.postmen) == (2, 1)


def test_what_moved_and_what_is_new_is_known_again_from_the_file(tmp_path):
    made = geockm.replan(OLD.assign(demand=[60, 60, 40, 50, 50], territory=[1, 1, 1, 2, None]), capacity=150)
    made.to_file(path := tmp_path / "plan.gpkg")
    opened = open_plan(path)
    assert opened.moved.to_dict("index") == {2: {"before": 1, "after": 2}}
    assert opened.new.tolist() == made.new.tolist() == [False] * 4 + [True]


def test_when_demand_falls_the_summary_says_how_to_free_postmen():
    quiet = grid([20] * 16, territory=[1 + n // 4 for n in range(16)])
    plan = geockm.replan(quiet, capacity=160)
    assert "2 postmen: replan with --territories 2" in plan.summary()
    assert plan.summary().splitlines()[-2:] == [
        "4 postmen before, 4 after: no change.",
        "No area changes territory.",
    ]
    assert (
        "4 postmen before, 2 after: 2 saved." in geockm.replan(quiet, capacity=160, territories=2).summary()
    )


def test_spare_capacity_that_no_plan_can_use_frees_nobody():
    assert geockm.replan(grid([60] * 20, territory=range(20)), capacity=100).spare_postmen == 0
