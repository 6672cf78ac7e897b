"""Planning office by office."""

import numpy as np
import pandas as pd
import pytest

import geockm
from tests.support import grid, points

TOWN = grid([50] * 8, id=list("abcdefgh"), office=["Office 10"] * 4 + ["Office 9"] * 4)
CREW = pd.DataFrame({"name": ["Ann", "Bo", "Cy"], "capacity": 200})


def scattered():
    xy = np.random.default_rng(0).uniform(0, 1000, (240, 2))
    return points(xy, office=(xy[:, 0] // 340).astype(int))


def test_the_border_between_groups_counts():
    assert geockm.assign(TOWN, capacity=150, by="office").border_m == pytest.approx(300, rel=1e-3)
    plan = geockm.assign(scattered(), capacity=40, by="office", effort="fast")
    whole = geockm.check(plan.areas, capacity=40)
    assert plan.border_m == pytest.approx(whole.border_m, rel=0.03)


def test_postmen_that_were_asked_for_are_not_called_a_gap():
    assert "3; the number of postmen was given" in geockm.assign(TOWN, capacity=150, territories=5).summary()
    assert "4, as asked for, sharing the work" in geockm.assign(TOWN, territories=2, by="office").summary()


def test_a_roster_is_not_advised_to_put_several_postmen_on_one_area():
    with pytest.raises(geockm.InputError, match=r"Raise the capacity to 250, or split such areas\.$"):
        geockm.assign(TOWN, roster=CREW, scale=5)


def test_territories_are_numbered_across_groups_each_with_its_summary():
    plan = geockm.assign(TOWN, capacity=150, by="Office")
    assert plan.territories[["territory", "office"]].to_numpy().tolist() == [
        [1, "Office 9"],
        [2, "Office 9"],
        [3, "Office 10"],
        [4, "Office 10"],
    ]
    assert (plan.lower_bound, plan.is_minimal) == (4, True)
    assert [(g["group"], g["postmen"]) for g in plan.to_dict()["groups"]] == [
        ("Office 9", 2),
        ("Office 10", 2),
    ]
    assert "Office 10" in plan.summary()


def test_a_group_gets_the_plan_it_would_get_alone_whatever_the_cores():
    areas, search = scattered(), {"capacity": 15, "effort": "fast"}
    one, two = (geockm.assign(areas, by="office", n_jobs=jobs, **search) for jobs in (1, 2))
    assert one.labels.equals(two.labels)
    alone = geockm.assign(areas[areas["office"] == 1], **search).labels
    assert (one.labels[alone.index] - alone).nunique() == 1


def test_a_caller_can_stop_the_groups_through_progress():
    def stop(_stage, share):
        if share:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        geockm.assign(TOWN, capacity=150, by="id", n_jobs=2, progress=stop)


def test_outlines_of_neighbouring_groups_do_not_overlap():
    outlines = geockm.assign(scattered(), capacity=40, by="office", effort="fast").territories
    assert outlines.area.sum() == pytest.approx(outlines.union_all().area, rel=1e-3)


def test_the_number_of_territories_holds_for_each_group():
    assert geockm.assign(TOWN, territories=2, by="office").groups["territories"].tolist() == [2, 2]


def test_a_group_without_a_plan_is_named():
    with pytest.raises(geockm.NoPlanError, match=r"^In office Office 9: .*impossible") as caught:
        geockm.assign(TOWN.assign(demand=[10] * 4 + [50] * 4), capacity=150, territories=1, by="office")
    assert "Office 10" not in str(caught.value)


def test_an_area_without_a_group_is_named():
    with pytest.raises(geockm.InputError, match=r"'office' is empty in 1 .*id h"):
        geockm.assign(TOWN.assign(office=[1] * 7 + [None]), capacity=150, by="office")


@pytest.mark.parametrize(
    "crew", [CREW.assign(office=["office 9", "Office 10", "Elsewhere"]), CREW[:2].assign(base=["h", "a"])]
)
def test_a_roster_is_shared_out_by_its_column_or_its_bases(crew):
    plan = geockm.assign(TOWN, roster=crew, by="office")
    assert plan.labels.tolist() == ["Bo"] * 4 + ["Ann"] * 4
    assert plan.free_postmen == ()
    assert geockm.check(plan).valid


def test_a_roster_must_place_every_postman_and_staff_every_group():
    with pytest.raises(geockm.InputError, match=r"Ann, Bo, Cy\. Give it a column 'office'"):
        geockm.assign(TOWN, roster=CREW, by="office")
    with pytest.raises(geockm.NoPlanError, match="nobody for office Office 10"):
        geockm.assign(TOWN, roster=CREW.assign(office="Office 9"), by="office")


@pytest.mark.parametrize("option", ["lock", "together"])
def test_a_tie_across_groups_is_a_contradiction(option):
    with pytest.raises(geockm.NoPlanError, match=f"--{option}.* X in more than one group of --by office"):
        geockm.assign(TOWN.assign(tie=list("   XX   ")), capacity=150, by="office", **{option: "tie"})


def test_a_territory_across_groups_is_a_fault_that_replan_mends():
    areas = TOWN.assign(territory=list("NNMMMSSS"))
    judged = geockm.check(areas, capacity=200, by="office")
    assert [(fault.kind, fault.territory, fault.rows) for fault in judged.faults] == [("by", "M", (4,))]
    assert (judged.territories["load"].tolist(), judged.lower_bound) == ([150, 100, 150], 2)
    plan = geockm.replan(areas, capacity=200, by="office")
    assert plan.moved.to_dict("index") == {4: {"before": "M", "after": "S"}}


def test_a_new_group_is_unassigned_until_replanned():
    areas = TOWN.assign(territory=[1] * 4 + [None] * 4)
    assert [fault.kind for fault in geockm.check(areas, capacity=200, by="office").faults] == ["unassigned"]
    assert geockm.replan(areas, capacity=200, by="office").labels.tolist() == [1] * 4 + [2] * 4


@pytest.mark.parametrize("function", [geockm.check, geockm.replan])
def test_rounds_that_each_office_numbers_from_one_are_told_apart(function):
    areas = TOWN.assign(territory=[1, 2, 3, 4, 1, 2, 3, 3])
    plan = function(areas, capacity=100, by="office")
    assert (plan.valid, plan.postmen, plan.labels[7]) == (True, 7, "Office 9 3")
    assert plan.areas["territory_before"].tolist() == areas["territory"].tolist()
    assert plan.moved is None or plan.moved.empty
    assert geockm.check(plan).labels.equals(plan.labels)


def test_a_time_limit_is_shared_among_many_groups():
    assert geockm.assign(scattered(), capacity=15, by="office", time_limit=0.01).valid
