"""What if."""

import numpy as np
import pytest

import geockm
from geockm import geometry
from tests.support import grid

ROW = grid([50] * 6, parcels=[1] * 6)


def test_rows_keep_the_order_asked_and_share_one_geometry(monkeypatch):
    calls, prepare = [], geometry.prepare
    monkeypatch.setattr(
        geometry, "prepare", lambda *args, **kwargs: calls.append(1) or prepare(*args, **kwargs)
    )
    table = geockm.sweep(ROW, capacity=np.array([150, 50, 300, 150]))
    assert table[["capacity", "postmen", "lower_bound"]].to_numpy().tolist() == [
        [150, 2, 2],
        [50, 6, 6],
        [300, 1, 1],
    ]
    assert [plan.options["capacity"] for plan in table["plan"]] == [150, 50, 300]
    assert len(calls) == 1


def test_a_larger_capacity_never_needs_more_postmen():
    areas = grid(*np.random.default_rng(0).integers(1, 60, (7, 7)).tolist())
    table = geockm.sweep(areas, capacity=range(70, 60, -1), effort="fast")
    assert table["postmen"].is_monotonic_increasing


def test_numbers_of_territories_can_be_swept():
    table = geockm.sweep(ROW, territories=[1, 2, 3])
    assert table["max_load"].tolist() == [300, 150, 100]
    assert table["capacity"].isna().all()


def test_one_of_several_demands_can_be_swept():
    table = geockm.sweep(ROW, capacity={"demand": 150, "parcels": [1, 2, 6]})
    assert table[["capacity", "postmen"]].to_numpy().tolist() == [[1, 6], [2, 3], [6, 2]]


def test_a_row_without_a_plan_says_why_and_spares_the_others():
    table = geockm.sweep(ROW, capacity=150, territories=[1, 2])
    assert "impossible" in table["error"][0]
    assert table["plan"][0] is None
    assert table["plan"][1].valid
    with pytest.raises(geockm.NoPlanError):
        geockm.sweep(ROW, capacity=50, territories=[1, 2])


@pytest.mark.parametrize("limits", [{"capacity": []}, {"capacity": [100, 150], "territories": [3, 4]}])
def test_exactly_one_limit_varies(limits):
    with pytest.raises(geockm.InputError, match="varies one limit"):
        geockm.sweep(ROW, **limits)


def test_a_capacity_below_the_largest_area_costs_only_its_row():
    table = geockm.sweep(ROW, capacity=[40, 150])
    assert "above the capacity of 40" in table["error"][0]
    assert table["postmen"][1] == 2
    with pytest.raises(geockm.InputError, match="above the capacity of 45"):
        geockm.sweep(ROW, capacity=[40, 45])


def test_scales_can_be_swept_and_leave_the_column_as_it_is():
    table = geockm.sweep(ROW, capacity=150, scale=[1, 1.5, 4, 0.5])
    assert table["postmen"].fillna(0).tolist() == [2, 3, 0, 1]
    assert "'demand' times 4 is above" in table["error"][2]
    peak = table["plan"][1]
    assert (peak.areas["demand"].max(), peak.territories["load"].max()) == (50, 150)
    assert geockm.check(peak).territories["load"].max() == 150
    assert geockm.check(peak, scale=1).territories["load"].max() == 100
