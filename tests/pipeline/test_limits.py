"""Columns and files that become limits."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geockm
from geockm import core
from tests.support import EAST, NORTH, UTM, grid, points

ROW = grid([50] * 6, id=list("abcdef"))
STREET = gpd.GeoDataFrame(geometry=[shapely.LineString([(EAST, NORTH), (EAST + 1400, NORTH)])], crs=UTM)
HOUSES = points([(200 * i, 10) for i in range(8)])


def roster(**capacity):
    return pd.DataFrame({"name": list(capacity), "capacity": list(capacity.values())})


def test_several_demands_each_have_a_load():
    plan = geockm.assign(ROW.assign(Parcels=1), capacity={"demand": 300, "parcels": 2})
    assert plan.territories[["load", "load_Parcels", "utilisation"]].to_numpy().tolist() == [[100, 2, 1]] * 3


def test_one_demand_cannot_have_two_capacities():
    with pytest.raises(geockm.InputError, match="twice"):
        geockm.assign(ROW, capacity={"demand": 300, "Demand": 200})


def test_count_ignores_the_demand_column():
    assert geockm.assign(ROW, capacity=2, count=True).n_territories == 3


def test_a_given_crew_shares_the_work():
    plan = geockm.assign(grid([90, 10, 10, 10, 60]), territories=2)
    assert plan.territories["load"].tolist() == [90, 90]
    assert plan.territories["capacity"].isna().all()


def test_balance_is_in_percent():
    areas = grid([55, 45], territory=[1, 2])
    assert geockm.check(areas, capacity=100, balance=10).valid
    assert {fault.kind for fault in geockm.check(areas, capacity=100, balance=9).faults} == {"unbalanced"}


def test_metres_of_street_are_a_demand():
    plan = geockm.assign(HOUSES, capacity={"demand": 8, "street_m": 750}, streets=STREET)
    assert plan.territories["street_m"].tolist() == pytest.approx([700, 700], rel=0.01)
    assert plan.areas["street_m"].sum() == pytest.approx(1400, rel=0.01)
    assert list(geockm.replan(plan).areas).count("street_m") == 1


def test_too_much_street_for_one_postman_is_oversize():
    with pytest.raises(geockm.InputError, match=r"'street_m' is above the capacity of 150 in 6 areas"):
        geockm.assign(HOUSES, capacity={"street_m": 150}, streets=STREET)


def test_metres_of_street_need_streets():
    with pytest.raises(geockm.InputError, match="give --streets"):
        geockm.assign(HOUSES, capacity={"street_m": 750})


def test_a_roster_uses_the_fewest_and_lists_the_free():
    plan = geockm.assign(ROW, roster=roster(Ann=50, Bo=200, Cy=100, Di=50))
    assert plan.territories[["territory", "load"]].to_numpy().tolist() == [["Bo", 200], ["Cy", 100]]
    assert plan.free_postmen == ("Ann", "Di")


def test_a_capacity_caps_the_roster():
    plan = geockm.assign(ROW, roster=roster(Ann=300, Bo=300), capacity=150)
    assert plan.territories["capacity"].tolist() == [150, 150]


def test_a_postman_keeps_their_base():
    plan = geockm.assign(ROW, roster=roster(Ann=150, Bo=150).assign(base=["f", None]))
    assert plan.labels.tolist() == ["Bo"] * 3 + ["Ann"] * 3


@pytest.mark.parametrize(
    ("areas", "base", "error", "message"),
    [
        (ROW.drop(columns="id"), ["a", None], geockm.InputError, "base joins by id"),
        (ROW, ["z", None], geockm.InputError, "z for Ann"),
        (ROW, ["a", "a"], geockm.NoPlanError, "id a to Ann and Bo"),
    ],
)
def test_a_base_that_cannot_be_kept_is_named(areas, base, error, message):
    with pytest.raises(error, match=message):
        geockm.assign(areas, roster=roster(Ann=150, Bo=150).assign(base=base))


@pytest.mark.parametrize(("pin", "message"), [("Bo", "--lock give id a to Bo and Ann"), ("Zed", "Zed, whom")])
def test_a_lock_against_the_roster_names_both(pin, message):
    crew = roster(Ann=150, Bo=150).assign(base=["a", None])
    with pytest.raises(geockm.NoPlanError, match=message):
        geockm.assign(ROW.assign(pin=[pin] + [None] * 5), roster=crew, lock="pin")


@pytest.mark.parametrize(
    ("pin", "labels"), [(1.0, [2, 2, 3, 3, 1, 1]), (7, [1, 1, 2, 2, 7, 7]), ("007", [*"1122", "007", "007"])]
)
def test_a_lock_names_its_territory_and_the_rest_are_numbered(pin, labels):
    assert (
        geockm.assign(ROW.assign(pin=[None] * 5 + [pin]), capacity=100, lock="pin").labels.tolist() == labels
    )


def test_names_match_across_files_whatever_their_case():
    areas = ROW.assign(pin=["ann "] + [None] * 5)
    assert geockm.assign(areas, roster=roster(Ann=150, Bo=150), lock="pin").labels[0] == "Ann"


def test_together_can_cost_a_postman_and_blanks_are_free():
    plan = geockm.assign(ROW.assign(code=["", "", "X", "X", " ", None]), capacity=150, together="code")
    assert plan.n_territories == 3
    assert plan.labels[2] == plan.labels[3]


def test_limits_at_odds_are_named_with_the_areas():
    with pytest.raises(geockm.NoPlanError, match=r"impossible.*--together code.*id a") as caught:
        geockm.assign(ROW.assign(code=[1, 1, 1, 1, 2, 3]), capacity=150, together="code")
    assert "--capacity 150" in str(caught.value)


def test_what_is_not_proven_is_never_called_impossible(monkeypatch):
    def give_up(*_):
        raise core.UnsolvedError("every plan tried breaks a limit", False, ("balance", "links"), [1])

    monkeypatch.setattr(core, "solve", give_up)
    expected = (
        r"none found.*--balance 2, contiguity, --max-gap 5: .*\(id b\)\. Try a wider.*--effort thorough"
    )
    with pytest.raises(geockm.NoPlanError, match=expected) as caught:
        geockm.assign(ROW, capacity=150, balance=2, max_gap=5)
    assert not caught.value.proven
    assert "impossible" not in str(caught.value)


def test_an_invalid_plan_is_never_returned(monkeypatch):
    monkeypatch.setattr(core, "solve", lambda *_: core.Solution(np.zeros(6, np.int32), 1))
    with pytest.raises(geockm.NoPlanError, match="overloaded"):
        geockm.assign(ROW, capacity=150)
