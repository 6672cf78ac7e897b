"""The commands: what they print and write, and how they end."""

import json
import re
import shlex
import zipfile
from pathlib import Path

import geopandas as gpd
import numba
import pandas as pd
import pytest
from click.testing import CliRunner

from geockm import core
from geockm.cli.commands import geockm
from tests.support import grid

ROW = grid([50] * 6, id=list("abcdef"), parcels=[1] * 6)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROW.to_file("town.gpkg")


def run(line, status=0):
    result = CliRunner().invoke(geockm, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def summary(line, status=0):
    return json.loads(run(f"{line} --json", status).stdout, parse_constant=pytest.fail)


def written():
    return sorted(path.as_posix() for path in Path().rglob("*.*") if path.name != "town.gpkg")


def test_assign_writes_a_plan_and_a_map_and_runs_again():
    for _ in range(2):
        result = run("assign town.gpkg --capacity 150")
        assert written() == ["maps/town_territories.gpkg", "maps/town_territories.html"]
    assert result.stdout.startswith("A valid plan: 2 postmen for 6 areas")
    assert "town_territories.html" in result.stdout
    assert gpd.read_file("maps/town_territories.gpkg", layer="territories")["load"].tolist() == [150, 150]


def test_a_different_plan_keeps_the_previous_one_and_says_so():
    run("assign town.gpkg --capacity 150 -o plan.gpkg --no-map")
    assert "plan.previous.gpkg" in run("assign town.gpkg --capacity 100 -o plan.gpkg --no-map").stdout


def test_json_stands_alone():
    found = summary("assign town.gpkg --capacity 150 -o plan.gpkg --no-map")
    expected = {
        "areas": 6,
        "territories": 2,
        "postmen": 2,
        "lower_bound": 2,
        "is_minimal": True,
        "valid": True,
    }
    assert found.items() >= {**expected, "outputs": ["plan.gpkg"]}.items()
    assert found["distance"] == pytest.approx(400, rel=1e-3)


def test_progress_is_a_few_plain_lines_unless_quiet():
    lines = run("assign town.gpkg --capacity 150").stderr.splitlines()
    assert 3 < len(lines) < 40
    assert all(re.fullmatch(r"[A-Z][A-Za-z ,-]+( \d+%)?", line) for line in lines)
    assert run("assign town.gpkg --capacity 150 --quiet").stderr == ""


def test_only_a_run_that_compiles_says_so(monkeypatch):
    fresh = numba.njit(lambda: (0.5, False))
    monkeypatch.setattr(core, "silhouette", lambda *_: fresh())
    said = [
        run("assign town.gpkg --capacity 150 --by id --no-map").stderr.count("Compiling") for _ in range(2)
    ]
    assert said == [1, 0]


@pytest.mark.parametrize(
    ("limits", "territories"),
    [
        ("--capacity demand=300 --capacity parcels=2", 3),
        ("--capacity 100 --capacity parcels=3", 3),
        ("--capacity 1 --count --seed 3 --jobs 1 --effort fast --restarts 2 --select silhouette", 6),
        ("--territories 3 --balance 5% --no-contiguity --time-limit 0.1", 3),
    ],
)
def test_flags_reach_the_api(limits, territories):
    assert summary(f"assign town.gpkg --no-map {limits}")["territories"] == territories


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "--capacity 150"),
        ("--capacity 0", 2, "--capacity must be a number above 0, not 0"),
        ("--capacity nan", 2, "--capacity must be"),
        ("--capacity lots", 2, "not 'lots'"),
        ("--capacity 1,500", 2, "no comma"),
        ("--capacity 100 --capacity 150", 2, "given twice"),
        ("--territories 2.5", 2, "--territories must be a whole number"),
        ("--capacity 150 --seed -1", 2, "--seed must be"),
        ("--capacity 150 --count --demand parcels", 2, "Leave one out"),
        ("--capacity 150 --demand letters", 2, "'demand', 'parcels'"),
        ("--capacity 150 --no-map --open", 2, "Leave one out"),
        ("--capacity 150 --capasity 1", 2, "No such option"),
        ("--capacity 150 --territory 3", 2, "--territories"),
        ("--capacity 40", 2, "--oversize alone"),
        ("--capacity 150 --territories 1", 1, "impossible"),
    ],
)
def test_an_error_has_its_status_and_writes_nothing(arguments, status, message):
    result = run(f"assign town.gpkg {arguments}", status)
    assert message in result.stderr
    assert (result.stdout, written()) == ("", [])


@pytest.mark.parametrize(
    "line",
    [
        "assign town.gpkg --capacity 150 -o town.gpkg --force",
        "assign town.gpkg --capacity 150 -o plan.docx",
        "assign town.gpkg --capacity 150 -o mine.gpkg",
        "assign town.gpkg --capacity 150 --map map.jpg",
        "assign town.gpkg --capacity 150 --tiles nonesuch",
        "assign town.gpkg --roster crew.csv -o crew.csv --force",
        "sweep town.gpkg --capacity 100,150 --chart chart.txt",
        "sweep town.gpkg --capacity 100,150 -o crew.csv",
        "sweep town.gpkg --capacity 100,150 --plans crew.csv",
        "handouts town.gpkg -o pages.html",
    ],
)
def test_every_target_is_checked_before_anything_is_read(line):
    Path("mine.html").write_text("my page")
    Path("crew.csv").write_text("name,capacity\nAnn,300\n")
    assert run(line, 2).stderr.startswith("Error: ")
    assert written() == ["crew.csv", "mine.html"]


@pytest.mark.parametrize("line", ["check typo.gpkg", "replan town.gpkg --from typo.gpkg"])
def test_a_missing_plan_is_named_rather_than_the_limits_it_would_remember(line):
    assert "typo.gpkg" in run(line, 2).stderr


def test_check_lists_faults_ends_with_1_and_writes_only_when_asked():
    ROW.assign(territory=[1, 1, 1, 1, 2, 2]).to_file("town.gpkg")
    [fault] = summary("check town.gpkg --capacity 150", 1)["faults"]
    assert fault.items() >= {"kind": "overloaded", "territory": 1, "areas": list("abcd")}.items()
    assert written() == []
    run("check town.gpkg --capacity 200 -o fresh.gpkg")
    assert written() == ["fresh.gpkg", "fresh.html"]
    assert summary("check fresh.gpkg")["is_minimal"]


def test_remembered_switches_hold_until_they_are_typed():
    ROW.assign(territory=[1, 2] * 3).to_file("town.gpkg")
    run("check town.gpkg --capacity 3 --count --no-contiguity -o plan.gpkg --no-map")
    assert "--count --capacity 3 --no-contiguity" in run("check plan.gpkg").stderr
    assert "split" in run("check plan.gpkg --contiguity", 1).stdout


def test_replan_by_default_spares_the_plan_that_it_starts_from():
    run("assign town.gpkg --capacity 150 --no-map")
    found = summary("replan town.gpkg --from maps/town_territories.gpkg --no-map")
    assert (found["moved_areas"], found["outputs"]) == (0, [str(Path("maps/town_replanned.gpkg"))])


def test_sweep_gives_a_table_a_chart_and_each_plan():
    rows = summary("sweep town.gpkg --capacity 100,150 -o table.csv --plans rows")["rows"]
    assert [(row["capacity"], row["postmen"], row["valid"]) for row in rows] == [
        (100, 3, True),
        (150, 2, True),
    ]
    assert written() == [
        "rows/town_capacity_100.gpkg",
        "rows/town_capacity_150.gpkg",
        "table.csv",
        "table.png",
    ]
    assert pd.read_csv("table.csv")["postmen"].tolist() == [3, 2]


def test_sweep_shows_a_row_without_a_plan():
    line = "sweep town.gpkg --capacity 150 --territories 1,2"
    assert "Row 1: A valid plan is impossible" in run(line).stdout
    assert [row["valid"] for row in summary(f"{line} --no-chart")["rows"]] == [False, True]


def test_a_format_that_would_cut_a_value_is_refused_before_the_search():
    ROW.assign(note="x" * 300).to_file("town.gpkg")
    assert "neighbours" not in run("assign town.gpkg --capacity 150 -o plan.shp", 2).stderr
    assert written() == []


def test_handouts_need_no_limits():
    ROW.assign(territory=list("NNNSSS")).to_file("town.gpkg")
    run("handouts town.gpkg")
    assert Path("maps/town_handouts.pdf").read_bytes().startswith(b"%PDF")


def test_the_plugin_is_a_zip():
    [path] = summary("qgis-plugin")["outputs"]
    assert zipfile.is_zipfile(path)


def test_users_text_is_neither_markup_nor_a_control_code():
    ROW.assign(territory="[bold]\x1b[2J\x07\x9b").to_file("town.gpkg")
    shown = run("check town.gpkg --capacity 150", 1).output
    assert r"[bold]\x1b[2J\x07\x9b" in shown
    assert shown.replace("\n", "").isprintable()


def test_open_hands_the_map_to_the_browser(monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    run("assign town.gpkg --capacity 150 --open")
    assert opened == [Path("maps/town_territories.html").resolve().as_uri()]
