"""Judging plans, whoever made them, and what a saved plan remembers."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely

import geockm
from geockm.api import open_plan
from tests.support import EAST, NORTH, UTM, grid

ROW = grid([50] * 6, id=list("abcdef"))
FENCE = gpd.GeoDataFrame(
    geometry=[shapely.LineString([(EAST + 100, NORTH - 500), (EAST + 100, NORTH + 500)])], crs=UTM
)


@pytest.mark.parametrize(
    ("territory", "keywords", "faults"),
    [
        ("NNNSSS", {}, []),
        ("NNNNSS", {}, [("overloaded", "N", (0, 1, 2, 3))]),
        ("NNSSTN", {}, [("split", "N", (5,))]),
        ("NNSSTN", {"contiguity": False}, []),
        ("NNN SS", {}, [("unassigned", None, (3,))]),
        ("NNNSST", {"max_radius": 60}, [("too_wide", "N", (0, 2))]),
        ("NNNSSS", {"territories": 3}, [("count", None, ())]),
        ("NNNSSS", {"barriers": FENCE}, [("split", "N", (0,))]),
    ],
)
def test_each_fault_has_its_territory_and_areas(territory, keywords, faults):
    plan = geockm.check(ROW.assign(Round=list(territory)), capacity=150, territory="round", **keywords)
    assert [(fault.kind, fault.territory, fault.rows) for fault in plan.faults] == faults
    assert all(fault.message in plan.summary() for fault in plan.faults)


@pytest.mark.parametrize(
    ("kind", "keywords"),
    [
        ("lock", {"lock": "tie"}),
        ("together", {"together": "tie"}),
        ("roster", {"roster": pd.DataFrame({"name": ["N"], "capacity": [150]})}),
    ],
)
def test_ties_are_checked(kind, keywords):
    areas = ROW.assign(territory=list("NNNSSS"), tie=list("  NN  "))
    assert [fault.kind for fault in geockm.check(areas, capacity=150, **keywords).faults] == [kind]


def test_an_oversize_area_is_a_fault_and_no_error():
    plan = geockm.check(grid([200, 10], territory=[1, 2]), capacity=150)
    assert [(fault.kind, fault.territory) for fault in plan.faults] == [("overloaded", 1)]


def test_hand_made_rounds_are_compared_with_the_lower_bound():
    plan = geockm.check(ROW.assign(territory=[10.0, 10, 2, 2, 3, 3]), capacity=150)
    assert (plan.valid, plan.postmen, plan.lower_bound, plan.is_minimal) == (True, 3, 2, False)
    assert plan.territories["territory"].tolist() == [2, 3, 10]
    assert list(plan.areas) == [*ROW, "territory"]
    assert "a gap of 1" in plan.summary()


@pytest.mark.parametrize("areas", [ROW, ROW.assign(territory=None)])
def test_without_territories_the_option_is_named(areas):
    with pytest.raises(geockm.InputError, match="--territory"):
        geockm.check(areas, capacity=150)


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "parquet", "xlsx"])
def test_a_saved_plan_remembers_its_columns_and_limits(suffix, tmp_path):
    crew = pd.DataFrame(
        {"name": ["007", "Bo"], "letters": [150, 150], "parcels": [3, 3], "base": ["f", None]}
    )
    areas = ROW.rename(columns={"demand": "Letters"}).assign(parcels=1)
    made = geockm.assign(areas, capacity={"letters": 150, "parcels": 3}, roster=crew, max_radius=500)
    made.to_file(path := tmp_path / f"plan.{suffix}")
    plan = geockm.check(path)
    assert plan.valid
    assert plan.options == made.options
    assert plan.labels.tolist() == ["Bo"] * 3 + ["007"] * 3


def test_a_given_option_displaces_a_remembered_one():
    plan = geockm.assign(ROW.assign(later=60), capacity=150, balance=0)
    assert not geockm.check(plan, capacity=100).valid
    assert geockm.check(plan, demand="later").territories["load"].tolist() == [180, 180]
    assert geockm.check(plan, count=True).territories["load"].tolist() == [3, 3]
    assert "balance" not in geockm.check(plan, capacity=150, forget=True).options


@pytest.mark.parametrize(
    ("given", "letters", "parcels"), [(200, 200, 3), ({"Demand": 200}, 200, 3), ({"parcels": 9}, 150, 9)]
)
def test_a_given_capacity_leaves_those_of_other_demands_standing(given, letters, parcels):
    plan = geockm.assign(ROW.assign(parcels=1), capacity={"demand": 150, "parcels": 3})
    assert geockm.check(plan, capacity=given).options["capacity"] == {"": letters, "parcels": parcels}


def test_the_number_of_territories_is_remembered_only_as_the_sole_limit():
    assert "territories" not in geockm.assign(ROW, capacity=150, territories=3).options
    crew = geockm.assign(ROW, territories=2)
    assert geockm.check(crew).valid
    assert geockm.replan(crew, capacity=100).n_territories == 3


def test_a_geopackage_carries_its_barriers(tmp_path):
    far = FENCE.assign(geometry=FENCE.translate(50_000))
    pd.concat([FENCE, far]).to_file(fence := tmp_path / "fence.gpkg")
    geockm.assign(ROW, capacity=300, barriers=fence).to_file(path := tmp_path / "plan.gpkg")
    fence.unlink()
    plan = geockm.check(path)
    assert (plan.lower_bound, len(plan.barriers), plan.options["barriers"]) == (2, 1, "fence.gpkg")


def test_other_formats_remember_barriers_by_name_and_never_silently_drop_them(tmp_path):
    FENCE.to_file(fence := tmp_path / "fence.gpkg")
    made = geockm.assign(ROW, capacity=300, barriers=fence)
    made.to_file(path := tmp_path / "plan.parquet")
    assert made.options["barriers"] == "fence.gpkg"
    assert geockm.check(path).lower_bound == 2
    fence.unlink()
    assert geockm.check(made).lower_bound == 2
    with pytest.raises(geockm.InputError, match=r"--barriers fence\.gpkg"):
        geockm.check(path)
    shown = open_plan(path)
    assert shown.options["contiguity"] is False
    assert "fence.gpkg, which is not beside it" in shown.summary()


def test_a_remembered_column_that_is_gone_is_explained():
    plan = geockm.assign(ROW.assign(code=1), capacity=300, together="code")
    with pytest.raises(geockm.InputError, match=r"(?s)no column 'code'.*--together code.*--forget"):
        geockm.replan(ROW, from_=plan)
