"""What a saved plan remembers, and the promise that it keeps opening."""

import json
import shutil
from pathlib import Path

import geopandas as gpd
import pyogrio
import pytest

import geockm
from geockm import record
from geockm.outputs.saving import fingerprint
from tests.outputs.handmade import save, sql, with_rounds
from tests.support import SAMPLE, UTM

MARKED = [".gpkg", ".geojson", ".parquet", ".xlsx"]
ROSTER = {"name": [f"Zoë <{number}> & 境" for number in range(3000)]}
OPTIONS = {"demand": 'a "b" &amp; c', "capacity": {"": 150.5, "parcels": 60}, "roster": ROSTER}


@pytest.mark.parametrize("suffix", MARKED)
def test_a_plan_remembers_its_options(tmp_path, suffix):
    save(path := tmp_path / f"plan{suffix}", options=OPTIONS)
    assert record.recall(path) == OPTIONS


def test_other_programs_can_read_the_record(tmp_path):
    save(path := tmp_path / "plan.gpkg", options={"capacity": 30})
    saved = json.loads(pyogrio.read_info(path, layer="areas")["layer_metadata"]["geockm"])
    assert (saved["geockm_format"], saved["version"]) == (2, geockm.__version__)
    assert [file.name for file in tmp_path.iterdir()] == ["plan.gpkg"]


@pytest.mark.parametrize("suffix", [*MARKED, ".csv", ""])
def test_any_other_file_remembers_nothing(tmp_path, suffix):
    path = tmp_path / f"other{suffix}"
    assert record.recall(path) == {}
    for content in (
        b"",
        b"\xff" * 999,
        b'{"geockm_format": "one"}',
        b'{"geockm_format": 1',
        SAMPLE.read_bytes(),
    ):
        path.write_bytes(content)
        assert record.recall(path) == {}


@pytest.mark.parametrize("suffix", MARKED)
def test_a_plan_in_a_later_format_asks_for_an_upgrade(tmp_path, monkeypatch, suffix):
    with monkeypatch.context() as future:
        future.setattr(record, "FORMAT_VERSION", 3)
        save(path := tmp_path / f"plan{suffix}")
    with pytest.raises(geockm.InputError, match=r"plan format 3\. .* up to format 2\. Upgrade"):
        geockm.check(path, capacity=30)


def test_a_geopackage_carries_its_streets_barriers_and_depots(tmp_path):
    save(path := tmp_path / "plan.gpkg", **(layers := with_rounds()))
    assert record.carried(path) == {"streets", "barriers", "depots"}
    for name, layer in layers.items():
        assert gpd.read_file(path, layer=name).geometry.tolist() == layer.geometry.tolist()
    assert gpd.read_file(path, layer="streets")["name"].tolist() == ["Mühlweg"]
    sql(path, "DELETE FROM gpkg_contents WHERE table_name = 'depots'")
    assert record.carried(path) == {"streets", "barriers"}


def test_a_layer_without_rows_is_carried_too(tmp_path):
    save(path := tmp_path / "plan.gpkg", **{name: layer[:0] for name, layer in with_rounds().items()})
    assert record.carried(path) == {"streets", "barriers", "depots"}


def test_a_users_own_layer_is_not_carried_nor_is_any_by_another_format(tmp_path):
    save(path := tmp_path / "plan.gpkg")
    with_rounds()["streets"].to_file(path, layer="streets")
    save(other := tmp_path / "plan.geojson", **with_rounds())
    assert record.carried(path) == record.carried(other) == set()


def test_a_plan_holds_no_folder_names(tmp_path):
    (folder := tmp_path / "private folder").mkdir()
    for name in ("areas.geojson", "streets.geojson", "roster.csv"):
        shutil.copy(SAMPLE.with_name(name), folder)
    files = {"streets": folder / "streets.geojson", "roster": folder / "roster.csv"}
    geockm.assign(folder / "areas.geojson", effort="fast", **files).to_file(path := folder / "plan.gpkg")
    assert record.recall(path)["streets"] == "streets.geojson"
    assert b"private folder" not in path.read_bytes()


def test_a_plan_of_format_1_opens_whole(tmp_path):
    """The file was saved by geockm 0.1.0. Never save it anew: a later format gets a file of its own."""
    path = Path(shutil.copy(Path(__file__).with_name("format_1.gpkg"), tmp_path))
    plan = geockm.check(path)
    assert (plan.valid, plan.areas.crs, plan.areas.area.sum()) == (True, UTM, 80_000)
    assert plan.ids.tolist() == [f"00{number}" for number in range(1, 9)]
    assert plan.labels.tolist() == ["Zoë", "Zoë", "Ben", "Ben"] * 2
    first = plan.areas.iloc[0]
    assert first[["name", "big", "seen"]].tolist() == ["Mühlweg", 2**53 + 1, "2024-05-01"]
    figures = plan.territories.set_index("territory").loc[["Zoë", "Ben"]]
    limits = figures[["load", "capacity", "load_parcels", "capacity_parcels"]]
    assert limits.to_numpy().tolist() == [[140, 150, 10, 12], [160, 170, 10, 12]]
    assert (plan.options["together"], plan.options["max_radius"]) == ("postcode", 500)
    assert plan.options["roster"]["base"] == ["001", None]
    assert fingerprint.state(path) == "untouched"


@pytest.mark.parametrize("suffix", MARKED)
def test_a_plan_of_format_1_finds_its_streets_beside_it_and_keeps_its_own_stops(tmp_path, suffix):
    """The files were saved by geockm 0.1.0, with the user's own columns `stop` and `minute`."""
    folder = shutil.copytree(Path(__file__).with_name("format_1_streets"), tmp_path / "old")
    assert fingerprint.state(folder / f"plan{suffix}") == "untouched"
    plan = geockm.check(folder / f"plan{suffix}")
    assert (plan.valid, plan.labels.tolist()) == (True, [2, 2, 2, 1, 1, 1])
    assert plan.ids.tolist() == ["01", "02", "03", "04", "05", "06"]
    columns = plan.areas.drop(columns="geometry").T.to_numpy().tolist()
    assert ["Bus 7", "Bus 7", "Mill", "Mill", "Church", "Church"] in columns
    assert [5, 15, 25, 35, 45, 55] in columns

    plan.to_file(new := tmp_path / "new.gpkg")
    shutil.rmtree(folder)
    again = geockm.check(new)
    assert (again.valid, len(again.streets), len(again.barriers)) == (True, 3, 1)


def test_a_plan_of_format_2_opens_whole_wherever_it_is(tmp_path):
    """The file has every twelfth address of the sample town, with a day. Never save it anew."""
    path = Path(shutil.copy(Path(__file__).with_name("format_2.gpkg"), tmp_path))
    plan = geockm.check(path)
    areas, territories, routes = (
        gpd.read_file(path, layer=name) for name in ("areas", "territories", "routes")
    )
    assert (plan.valid, len(plan.areas), len(plan.barriers), len(plan.depots)) == (True, 144, 1, 1)
    for column in ("id", "street", "number", "territory", "stop"):
        assert plan.areas[column].tolist() == areas[column].tolist()
    assert plan.areas["minute"].tolist() == pytest.approx(areas["minute"].tolist(), abs=0.1)
    for column in ("load", "capacity", "walk_m", "depot_m", "minutes", "day"):
        assert plan.territories[column].tolist() == pytest.approx(territories[column].tolist(), rel=1e-3)
    assert plan.routes.to_crs(27700).hausdorff_distance(routes.to_crs(27700)).max() < 1
    assert [plan.options[name] for name in ("day", "door", "speed", "depot_speed")] == [300, 90, 5, 15]
    assert fingerprint.state(path) == "untouched"
