"""The working day in every function, and the order that a plan is saved with."""

import json
import shlex
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import geockm
from geockm.api.reading import planner_of
from geockm.cli.commands import geockm as command
from tests.pipeline.street import DEPOT, DOORS, LON_LAT, PACE, STREET
from tests.support import UTM, points

HALVES = DOORS.assign(territory=list("NNNNSSSS"))


def minutes(plan):
    return plan.territories["minutes"].round(1).tolist()


def edit(path, statement):
    """Change a saved plan in place, as QGIS does. The spatial index's triggers want functions of GDAL's."""
    with closing(sqlite3.connect(path)) as database, database:
        for name in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
            database.create_function(name, 1, lambda _: 0)
        database.execute(statement)


@pytest.fixture
def saved(tmp_path):
    geockm.check(HALVES, day=60, **PACE).to_file(path := tmp_path / "plan.gpkg")
    return path


def test_a_day_decides_the_number_of_postmen():
    plan = geockm.assign(DOORS, day=57, **PACE)
    assert (minutes(plan), plan.is_minimal) == ([48, 56], True)
    assert plan.areas.groupby("territory")["stop"].agg(sorted).tolist() == [[1, 2, 3, 4]] * 2
    assert plan.routes.length.tolist() == pytest.approx([800, 1600], abs=1)
    first = plan.areas[plan.areas["stop"] == 1]
    assert first["minute"].tolist() == pytest.approx(first.index + 1, abs=0.01)
    summary = plan.to_dict()
    assert summary["walk_m"] + summary["depot_m"] == pytest.approx(2400, rel=1e-3)
    assert (summary["min_minutes"], summary["max_minutes"]) == pytest.approx((48, 56), abs=0.05)
    assert "Days (minutes)" in plan.summary()


def test_streets_alone_give_rounds_but_no_minutes():
    plan = geockm.assign(DOORS, capacity=40, streets=STREET)
    assert plan.territories["walk_m"].tolist() == pytest.approx([600, 600], rel=1e-3)
    assert ("minute" in plan.areas, "minutes" in plan.territories, plan.to_dict()["max_minutes"]) == (
        False,
        False,
        None,
    )


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"depot_speed": 12, "depot": DEPOT}, [45.5, 49.5]),
        ({"depot": None}, [46, 46]),
        ({"scale": 0.5}, [28, 36]),
        ({"door": "seconds"}, [12, 20]),
    ],
)
def test_what_a_round_is_timed_by(keywords, expected):
    assert minutes(geockm.check(HALVES.assign(seconds=60), day=60, **PACE | keywords)) == expected


def test_a_column_of_seconds_needs_no_demand():
    blocks = DOORS.drop(columns="demand").assign(Seconds=600)
    plan = geockm.assign(blocks, day=57, **PACE | {"door": "seconds"})
    assert minutes(geockm.check(plan)) == [48, 56]


@pytest.mark.parametrize(
    ("limits", "postmen"),
    [
        ({"capacity": 20}, 4),
        ({"max_radius": 110}, 3),
        ({"territories": 3, "balance": 30}, 3),
        ({"together": "pair", "lock": "pin"}, 3),
        ({"contiguity": False, "objective": "distance"}, 2),
    ],
)
def test_a_day_combines_with_other_limits(limits, postmen):
    areas = DOORS.assign(pair=list("   xx   "), pin=list("A      B"))
    plan = geockm.assign(areas, day=57, **PACE, **limits)
    assert plan.postmen == postmen
    assert geockm.check(plan).valid
    assert max(minutes(plan)) <= 57


def test_a_roster_gives_each_postman_a_day(tmp_path):
    roster = pd.DataFrame({"name": ["Ann", "Bo"], "day": [25, 80]})
    geockm.assign(DOORS, roster=roster, **PACE).to_file(path := tmp_path / "plan.gpkg")
    plan = geockm.check(path)
    assert (plan.valid, plan.labels.tolist()) == (True, ["Ann"] * 2 + ["Bo"] * 6)
    assert plan.territories["day"].tolist() == [25, 80]
    assert [(fault.kind, fault.territory) for fault in geockm.check(path, day=70).faults] == [
        ("too_long", "Bo")
    ]


@pytest.mark.parametrize("suffix", ["gpkg", "parquet"])
def test_each_group_has_its_own_depot(suffix, tmp_path):
    STREET.to_file(streets := tmp_path / "streets.gpkg")
    depots = points([(900, 0), (0, 0)], Office=["east", "west"])
    areas = DOORS.assign(office=["West"] * 4 + ["East"] * 4)
    made = geockm.assign(areas, day=50, by="office", **PACE | {"depot": depots, "streets": streets})
    made.to_file(path := tmp_path / f"plan.{suffix}")
    assert minutes(made) == minutes(geockm.check(made)) == minutes(geockm.check(path)) == [48, 48]


def test_a_door_out_of_reach_is_named_before_any_group_is_searched():
    areas, stages = DOORS.assign(office=["West"] * 5 + ["East"] * 3), set()
    with pytest.raises(geockm.InputError, match=r"1 area cannot be served.*id h"):
        geockm.assign(areas, day=25, by="office", progress=lambda stage, _: stages.add(stage), **PACE)
    assert "Measuring the groups" in stages
    assert "Planning the groups" not in stages


def test_days_can_be_swept():
    table = geockm.sweep(DOORS, day=[100, 20, 57], **PACE)
    assert table[["day", "postmen"]].fillna(0).to_numpy().tolist() == [[100, 1], [20, 0], [57, 2]]
    assert "id f, id g, id h" in table["error"][1]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"streets": None}, "--day needs --streets.*geofabrik"),
        ({"door": None}, "--day needs --door"),
        ({"depot": LON_LAT[::-1]}, "swapped"),
        ({"depot": (LON_LAT[0] + 0.1, LON_LAT[1])}, "depot.*street"),
        ({"day": 25}, r"1 area cannot be served within --day 25.*id h"),
        ({"door": "secs"}, "no column 'secs'"),
    ],
)
def test_bad_input_is_named(keywords, message):
    with pytest.raises(geockm.InputError, match=message):
        geockm.assign(DOORS, **{"day": 60} | PACE | keywords)


def test_a_saved_order_is_walked_as_it_is(saved):
    edit(saved, "UPDATE areas SET stop = instr('ehfg', id) WHERE territory = 'S'")
    plan = geockm.check(saved, day=57)
    assert plan.areas["stop"].tolist()[4:] == [1, 3, 4, 2]
    assert [(fault.kind, fault.territory) for fault in plan.faults] == [("too_long", "S")]
    assert geockm.replan(DOORS, from_=saved, day=60).areas["stop"].tolist()[4:] == [1, 3, 4, 2]


def test_an_area_that_was_moved_is_fitted_in_whatever_its_old_stop(saved):
    before = geockm.check(saved).areas["stop"]
    edit(saved, "UPDATE areas SET territory = CASE id WHEN 'b' THEN 'S' WHEN 'g' THEN 'N' ELSE territory END")
    plan = geockm.check(saved)
    assert minutes(plan) == [54, 56]
    assert plan.areas["stop"][[0, 2, 3]].rank().equals(before[[0, 2, 3]].rank())


@pytest.mark.parametrize("copy", [False, True])
def test_a_users_own_column_stop_is_kept_and_never_walked(copy):
    areas = (geockm.check(HALVES, day=60, **PACE).areas if copy else HALVES).assign(stop=[1, 3, 2, 4] * 2)
    plan = geockm.check(areas, day=60, **PACE)
    assert minutes(plan) == [48, 56]
    assert plan.areas["stop_2"].tolist() == [1, 3, 2, 4] * 2


def test_a_csv_plan_keeps_its_order(saved, tmp_path):
    edit(saved, "UPDATE areas SET stop = instr('ehfg', id) WHERE territory = 'S'")
    geockm.check(saved).to_file(path := tmp_path / "plan.csv")
    plan = geockm.check(path, day=60, crs=UTM, **PACE)
    assert (minutes(plan), "stop_2" in plan.areas) == ([48, 58], False)


def test_a_plan_without_streets_drops_the_old_order(saved):
    assert list(geockm.assign(saved, capacity=80).areas.filter(regex="stop|minute")) == []


def test_an_edit_redraws_the_rounds_and_can_be_undone(saved):
    planner, labels = planner_of(saved, {})
    planner.keep = True
    first = planner.judge(labels)
    stop = first.areas["stop"].to_numpy()
    moved = planner.revise(first, pd.Series(list("NNNNNSSS")), np.where(DOORS["id"] == "e", 0, stop))
    assert moved.routes.length.tolist() == pytest.approx([1000, 1600], abs=1)
    assert planner.revise(moved, labels, stop).routes.geom_equals_exact(first.routes, 1e-6).all()


def test_a_plan_is_checked_and_repaired_wherever_it_is_sent(tmp_path, monkeypatch):
    def run(line, status=0):
        result = CliRunner().invoke(command, [*shlex.split(line), "--json"], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    monkeypatch.chdir(tmp_path)
    DOORS.to_file("doors.gpkg")
    STREET.to_file("streets.gpkg")
    pace = f"--streets streets.gpkg --depot {LON_LAT[0]},{LON_LAT[1]} --door 60 --speed 6 --depot-speed 6"
    made = run(f"assign doors.gpkg {pace} --day 57 -o plan.gpkg --no-map")
    (tmp_path / "streets.gpkg").unlink()
    assert run("check plan.gpkg")["max_minutes"] == pytest.approx(made["max_minutes"])
    assert [fault["kind"] for fault in run("check plan.gpkg --day 50", 1)["faults"]] == ["too_long"]
    assert run("replan plan.gpkg --day 50 -o next.gpkg --no-map")["postmen"] == 3
    assert run("check next.gpkg")["max_minutes"] <= 50


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("demand", {"capacity": {"parcels": 9}}),
        ("demand", {"capacity": {"street_m": 900}}),
        ("letters", {"capacity": {"parcels": 9}, "demand": "letters"}),
        ("letters", {"capacity": {"letters": 90, "parcels": 9}}),
    ],
)
def test_door_seconds_are_for_the_demand_whatever_else_has_a_capacity(name, keywords):
    plan = geockm.check(HALVES.rename(columns={"demand": name}).assign(parcels=1), **PACE, **keywords)
    assert minutes(plan) == minutes(geockm.check(plan)) == [48, 56]
    assert minutes(geockm.check(plan, capacity={"parcels": 8})) == [48, 56]


@pytest.mark.parametrize("limit", [{"day": 57}, {"capacity": 40}])
def test_a_roster_of_names_alone_takes_the_limit_given(limit):
    plan = geockm.assign(DOORS, roster=pd.DataFrame({"name": ["Ann", "Bo"]}), **PACE, **limit)
    assert (set(plan.labels), geockm.check(plan).valid) == ({"Ann", "Bo"}, True)
