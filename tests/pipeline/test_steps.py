"""Preparing once, and then evaluating and drawing other plans of the same areas."""

import numpy as np
import pandas as pd
import pytest

import geockm
from geockm import geometry
from geockm.api.reading import planner_of
from tests.support import grid, points

DEMAND = np.random.default_rng(0).integers(1, 9, (6, 6))
XY = np.random.default_rng(0).uniform(0, 1000, (36, 2))
FIRST = np.arange(36) // 9 + 1


@pytest.mark.parametrize("areas", [grid(*DEMAND.tolist()), points(XY[XY[:, 0].argsort()], DEMAND.ravel())])
@pytest.mark.parametrize("by", [None, "office"])
def test_a_revised_plan_is_the_one_that_check_gives(areas, by):
    areas = areas.assign(territory=FIRST, office=np.arange(36) // 18)
    planner, labels = planner_of(areas, {"capacity": 45, "by": by})
    planner.keep = True
    plan = planner.judge(labels)
    for rows, name in [([8], "2"), ([0, 1], "Ann"), ([35], None), ([17], "3"), ([0, 1], "1")]:
        labels.iloc[rows] = name
        plan = planner.revise(plan, labels)
        fresh = geockm.check(areas.assign(territory=labels), capacity=45, by=by)
        assert (plan.faults, plan.lower_bound) == (fresh.faults, fresh.lower_bound)
        pd.testing.assert_frame_equal(*(p.territories.drop(columns="geometry") for p in (plan, fresh)))
        assert (
            plan.territories.symmetric_difference(fresh.territories).area < 0.05 * fresh.territories.area
        ).all()
        assert sorted(plan.crossings["length_m"]) == pytest.approx(sorted(fresh.crossings["length_m"]))


def test_the_geometry_is_prepared_once(monkeypatch):
    planner, labels = planner_of(grid([50] * 4, territory=list("NNSS")), {"capacity": 100})
    planner.keep = True
    assert not planner.evaluate(labels).faults
    monkeypatch.delattr(geometry, "prepare")
    evaluation = planner.evaluate(pd.Series(list("NNNS")))
    assert [(fault.kind, fault.territory) for fault in evaluation.faults] == [("overloaded", "N")]
    assert planner.draw(evaluation, ["S"]).outlines.area.to_dict() == {"S": 100 * 100}


def test_a_repair_keeps_what_was_placed_by_hand():
    planner, labels = planner_of(grid([50] * 6, territory=list("NNNNSS")), {"capacity": 150})
    plan = planner.repair(labels, np.arange(6) == 3, lambda *_: None)
    assert plan.valid
    assert (plan.labels[3], plan.options.get("lock")) == ("N", None)
