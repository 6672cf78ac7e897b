"""Keywords, and the plan that comes back."""

import inspect
import json
import subprocess
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from geopandas.testing import assert_geodataframe_equal

import geockm
from tests.support import ROOT, grid

ROW = grid([50] * 6)


@pytest.mark.parametrize(
    ("keyword", "value"),
    [
        *(("capacity", value) for value in (0, -1, np.nan, np.inf, "150", True, [1, 2], {}, {"demand": 0})),
        *(("territories", value) for value in (0, 2.5, "2")),
        ("balance", -5),
        ("max_radius", 0),
        ("max_gap", np.nan),
        ("oversize", "split"),
        ("contiguity", "no"),
        ("effort", "best"),
        ("restarts", 0),
        ("random_state", -1),
        ("time_limit", 0),
        ("n_jobs", 0),
        ("roster", 3),
        ("by", " "),
        ("progress", True),
    ],
)
def test_a_wrong_value_names_its_keyword(keyword, value):
    with pytest.raises(geockm.InputError, match=f"^{keyword}.* must be "):
        geockm.assign(ROW, **{"capacity": 150, keyword: value})


@pytest.mark.parametrize(("wrong", "right"), [("capcity", "capacity"), ("seed", "random_state")])
def test_a_wrong_keyword_suggests_the_right_one(wrong, right):
    with pytest.raises(TypeError, match=f"'{wrong}'. Did you mean '{right}'"):
        geockm.assign(ROW, **{wrong: 1})


@pytest.mark.parametrize("function", ["assign", "check", "replan", "sweep"])
def test_a_run_without_any_limit_asks_for_one(function):
    with pytest.raises(geockm.InputError, match="--capacity 150"):
        getattr(geockm, function)(ROW.assign(territory=1))


def test_numpy_numbers_are_numbers():
    plan = geockm.assign(ROW, capacity=np.float32(150), territories=np.int64(3), n_jobs=-1)
    assert geockm.assign(ROW, capacity=150, n_jobs=-99).valid
    assert plan.n_territories == 3


def test_a_column_may_have_a_number_for_its_name():
    plan = geockm.assign(ROW.rename(columns={"demand": 2026}), capacity=150, demand=2026)
    assert geockm.check(plan).valid
    assert plan.territories["load"].sum() == ROW["demand"].sum()


def test_signatures_and_help_list_the_keywords():
    assert {"capacity", "from_", "n_jobs"} <= set(inspect.signature(geockm.replan).parameters)
    assert "max_radius" in geockm.assign.__doc__


def test_importing_geockm_and_asking_for_help_load_no_heavy_library():
    code = "import sys, geockm.cli.commands; print({'numpy', 'pandas', 'rich'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "set()"


@pytest.mark.parametrize(
    "index", [list("fedcba"), [7] * 6, pd.MultiIndex.from_product([[1, 2], list("abc")])]
)
def test_the_callers_frame_is_untouched_and_its_index_kept(index, capfd):
    areas = ROW.assign(office=list("aaabbb"), pin=[None] * 5 + ["x"]).set_axis(index)
    original = areas.copy()
    plan = geockm.assign(areas, capacity=150, by="office", lock="pin")
    assert_geodataframe_equal(areas, original)
    assert_geodataframe_equal(plan.areas.drop(columns="territory"), original)
    assert plan.labels.tolist() == list("111xxx")
    assert geockm.replan(plan).moved.empty
    assert capfd.readouterr() == ("", "")


def test_territories_are_numbered_as_one_reads_a_page():
    plan = geockm.assign(grid([100, 100], [100, 100]).iloc[[2, 1, 3, 0]], capacity=150)
    assert plan.labels.sort_index().tolist() == [1, 2, 3, 4]


def test_each_territory_has_its_figures_and_outline():
    first = geockm.assign(ROW, capacity=160).territories.iloc[0]
    assert first[["territory", "areas", "postmen", "load", "capacity"]].tolist() == [1, 3, 1, 150, 160]
    assert first["utilisation"] == 150 / 160
    assert first["radius_m"] == pytest.approx(100, rel=1e-3)
    assert (first["centre_x"], first["centre_y"]) == pytest.approx(ROW.centroid[1].coords[0], abs=0.01)
    assert first.geometry.symmetric_difference(ROW[:3].union_all()).area < 1


def test_a_row_without_geometry_is_kept_with_no_territory():
    areas = ROW.copy()
    areas.loc[5, "geometry"] = None
    plan = geockm.assign(areas, capacity=250, allow_missing=True)
    assert plan.labels.tolist() == [1] * 5 + [pd.NA]
    assert geockm.check(plan).valid


def test_an_earlier_territory_is_kept_once():
    first = geockm.assign(ROW.assign(Territory=list("aabbcc")), capacity=150)
    assert first.areas["territory_before"].tolist() == list("aabbcc")
    second = geockm.assign(first, capacity=300)
    assert list(second.areas) == ["demand", "geometry", "territory_before", "territory"]
    assert second.areas["territory_before"].tolist() == [1, 1, 1, 2, 2, 2]


def test_the_users_own_territory_before_is_not_lost():
    plan = geockm.assign(ROW.assign(territory=9, territory_before="1998"), capacity=300)
    assert plan.areas.iloc[0, -3:].to_dict() == {
        "territory_before_2": "1998",
        "territory_before": 9,
        "territory": 1,
    }
    assert "territory_before_2" in plan.notices[-1]


def test_the_summary_gives_a_manager_the_figures():
    assert geockm.assign(ROW, capacity=160).summary().splitlines()[:4] == [
        "A valid plan: 2 postmen for 6 areas in 2 territories",
        "",
        "  Lower bound     2, so this is the proven minimum",
        "  Loads (demand)  150, mean 150; capacity 160, 93.8% used",
    ]


@pytest.mark.parametrize(
    ("keywords", "ending"),
    [
        ({"by": "office"}, "3, so this is the proven minimum under --by office"),
        ({"max_radius": 60}, "3, so this is the proven minimum under --max-radius 60"),
        ({"max_radius": 500}, "2, so this is the proven minimum"),
    ],
)
def test_a_proof_names_the_conditions_that_it_needs(keywords, ending):
    plan = geockm.assign(ROW.assign(office=list("AABBCC")), capacity=150, **keywords)
    assert plan.summary().splitlines()[2].endswith(ending)


def test_each_territory_has_its_row_in_the_json():
    rows = geockm.assign(ROW, territories=2).to_dict()["per_territory"]
    assert [(row["territory"], row["load"], row["capacity"]) for row in rows] == [
        (1, 150, None),
        (2, 150, None),
    ]


def test_the_summary_admits_that_a_continent_is_not_flat():
    europe = gpd.GeoDataFrame(geometry=gpd.points_from_xy([-9, 10, 60], [38, 70, 55]), crs=4326)
    assert "distances may be off by up to" in geockm.assign(europe, capacity=3, count=True).summary()


def test_a_shared_out_crew_has_strict_json():
    summary = json.loads(json.dumps(geockm.assign(ROW, territories=1).to_dict(), allow_nan=False))
    assert (summary["max_load"], summary["silhouette"]) == (300, None)


def test_a_notebook_shows_the_figures_and_names_as_text():
    plan = geockm.assign(ROW.assign(pin=["<b>x</b>"] + [None] * 5), capacity=150, lock="pin")
    assert repr(plan) == "<Plan areas=6 postmen=2 faults=0>"
    assert "proven minimum" in plan._repr_html_()
    assert "&lt;b&gt;x" in plan._repr_html_()
