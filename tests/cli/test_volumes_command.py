"""From an office's own files to a plan, through the commands."""

import json
import shlex
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from geockm.cli.commands import geockm
from tests.support import grid, points

PLAN = "maps/zones_territories.gpkg"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grid([0] * 6, plz=[f"0{n}" for n in range(6)]).drop(columns="demand").to_file("zones.gpkg")
    for month, letters in (("may", 50), ("june", 70)):
        pd.DataFrame({"Postcode": range(6), "Letters": letters}).to_excel(f"{month}.xlsx", index=False)


def summary(line, status=0):
    result = CliRunner().invoke(geockm, [*shlex.split(line), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def column(name, path=PLAN):
    return gpd.read_file(path, layer="areas")[name].tolist()


def test_each_month_brings_new_figures():
    first = "assign zones.gpkg --volumes may.xlsx --on plz=postcode --demand letters --capacity 150"
    assert summary(first)["postmen"] == 2
    assert summary(f"check {PLAN}")["max_load"] == 150
    assert summary(f"check {PLAN} --volumes june.xlsx", status=1)["max_load"] == 210
    assert summary(f"replan {PLAN} --volumes june.xlsx -o june.gpkg")["postmen"] == 3
    assert column("Letters", "june.gpkg") == [70] * 6
    assert summary("replan june.gpkg --volumes may.xlsx -o july.gpkg")["max_load"] <= 150
    assert column("Letters", "july.gpkg") == [50] * 6


def test_counted_points_are_scaled_for_the_loads_but_saved_as_counted():
    points([(50 + 100 * (n % 6), 50) for n in range(12)]).to_crs(4326).to_file("homes.geojson")
    assert (
        summary("assign zones.gpkg --volumes homes.geojson --count --scale 1.5 --capacity 6")["postmen"] == 3
    )
    assert column("count") == [2] * 6
    assert summary(f"check {PLAN}")["max_load"] == 6


def test_the_volumes_are_never_overwritten():
    before = Path("may.xlsx").read_bytes()
    line = (
        "assign zones.gpkg --volumes may.xlsx --on plz=postcode --demand letters --capacity 150 -o may.xlsx"
    )
    assert CliRunner().invoke(geockm, shlex.split(line)).exit_code == 2
    assert Path("may.xlsx").read_bytes() == before


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".shp", ".parquet", ".csv", ".xlsx"])
def test_float32_demands_fill_a_round_exactly_in_every_format(suffix):
    points([(10 * n, 0) for n in range(20)], np.float32(0.1)).to_file("tenths.gpkg")
    plan = summary(f"assign tenths.gpkg --capacity 1 --effort fast --no-map -o plan{suffix}")
    assert plan["postmen"] == plan["lower_bound"] == 2
    assert summary(f"check plan{suffix} --capacity 1")["postmen"] == 2


def test_a_failed_geocode_stays_out_of_a_saved_plan():
    points([*((10 * n, 0) for n in range(12)), (0, 900_000)]).to_file("zones.gpkg", layer="zones")
    assert summary("assign zones.gpkg --capacity 6 --allow-far")["postmen"] == 3
    assert summary(f"check {PLAN} --forget --capacity 6")["postmen"] == 3
    assert summary("assign zones.gpkg --capacity 6 --allow-missing")["postmen"] == 2
    assert summary(f"check {PLAN}")["postmen"] == 2
    assert summary(f"replan {PLAN} -o again.gpkg")["postmen"] == 2
