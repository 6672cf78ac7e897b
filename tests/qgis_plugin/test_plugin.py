"""The plugin, installed from its zip in real QGIS, running the real command."""

import json
import subprocess
import zipfile

import geopandas as gpd
import pytest
import shapely

from geockm.cli.commands import geockm
from geockm.errors import OutputError
from geockm.outputs.saving.plugin_zip import write_plugin
from geockm.record import recall
from tests.outputs.handmade import save, saved_areas
from tests.support import EAST, NORTH, SAMPLE, UTM, grid, need


def test_the_zip_replaces_itself_but_no_other(tmp_path):
    for _ in range(2):
        write_plugin(tmp_path / "plugin.zip", force=False)
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("work.txt", "mine")
    with pytest.raises(OutputError, match="does not bear"):
        write_plugin(tmp_path / "other.zip", force=False)


def test_every_field_is_an_option_of_its_command(qgis):
    flags = qgis("flags")
    assert sorted(flags) == ["assign", "check", "replan"]
    for name, passed in flags.items():
        known = {
            flag for option in geockm.commands[name].params for flag in option.opts + option.secondary_opts
        }
        assert set(passed) - known == {"--input"}


def test_qgis_process_plans_the_sample(qgis_programs, tmp_path):
    programs, environment = qgis_programs

    def qgis_process(*arguments):
        command = [programs / "qgis_process", *arguments]
        return subprocess.run(
            command, env=environment, cwd=tmp_path, check=False, capture_output=True, text=True
        )

    enabling = qgis_process("plugins", "enable", "geockm_qgis")
    # Debian 12's launcher passes an option that its own qgis_process does not know.
    need("--noversioncheck not known" not in enabling.stderr, "a qgis_process that starts")
    values = [
        f"INPUT={SAMPLE}",
        "DEMAND=demand",
        "CAPACITY=150",
        "EFFORT=1",
        "OUTPUT=plan.gpkg",
        "MAP=map.html",
    ]
    done = qgis_process("--json", "run", "geockm:assign", "--", *values)
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)["results"]
    loads = saved_areas(tmp_path / "plan.gpkg").groupby("territory")["demand"].sum()
    assert (results["VALID"], results["POSTMEN"]) == (True, len(loads))
    assert loads.max() <= 150
    assert (tmp_path / "map.html").exists()


def test_assign_plans_the_selected_features_and_adds_both_layers_styled(qgis, tmp_path):
    areas = grid([6, 6, 6, 6, 6], fid=[7, 7, 3, 3, 3], geom="x", code="007", parcels=[1, 1, 1, 3, 0])
    x, y = EAST + 100, NORTH
    areas.loc[1, "geometry"] = shapely.Polygon([(x, y), (x + 100, y + 100), (x + 100, y), (x, y + 100)])
    areas.to_file(tmp_path / "town é.shp")
    values = {
        "INPUT": tmp_path / "town é.shp",
        "CAPACITY": 18,
        "CAPACITIES": "parcels=3",
        "OUTPUT": tmp_path / "a b.gpkg",
    }
    done = qgis("run", "assign", values, selected=[0, 1, 2, 3])
    assert (done["errors"], done["results"]["POSTMEN"]) == ([], 2)
    assert done["added"] == {
        "areas": ["categorizedSymbol", False, 4],
        "territories": ["categorizedSymbol", True, 2],
    }
    assert "Writing the plan" in done["stages"]
    saved = saved_areas(values["OUTPUT"])
    assert saved[["fid", "geom", "code"]].to_numpy().tolist() == [[fid, "x", "007"] for fid in (7, 7, 3, 3)]


def test_barriers_reach_the_command_and_the_plan_remembers_their_name(qgis, tmp_path):
    grid([1, 1]).to_file(tmp_path / "town.gpkg")
    river = shapely.LineString([(EAST + 100, NORTH - 500), (EAST + 100, NORTH + 500)])
    gpd.GeoSeries([river], crs=UTM).to_file(tmp_path / "river.gpkg")
    files = {"INPUT": "town.gpkg", "BARRIERS": "river.gpkg", "OUTPUT": "plan.gpkg"}
    done = qgis("run", "assign", {name: tmp_path / file for name, file in files.items()} | {"CAPACITY": 9})
    assert done["results"]["POSTMEN"] == 2
    assert recall(tmp_path / "plan.gpkg") == {"demand": "demand", "capacity": 9, "barriers": "river.gpkg"}


def test_check_and_replan_see_unsaved_edits_and_what_the_plan_remembers(qgis, tmp_path):
    save(tmp_path / "plan.gpkg", options={"capacity": 30})
    values = {"INPUT": f"{tmp_path / 'plan.gpkg'}|layername=areas"}
    checked = qgis("run", "check", values, unsaved={2: 2})
    assert checked["results"]["VALID"] is False
    assert "50" in checked["errors"][0]

    replanned = qgis("run", "replan", values | {"OUTPUT": tmp_path / "new.gpkg"}, unsaved={2: 2})
    assert (replanned["results"]["VALID"], replanned["results"]["MOVED_AREAS"]) == (True, 1)
    saved = saved_areas(tmp_path / "new.gpkg")
    assert (saved["territory"].tolist(), "fid" in saved) == ([1, 1, 2], False)


def test_an_error_speaks_of_the_dialog(qgis, tmp_path):
    grid([40, 200, 40]).to_file(town := tmp_path / "town.gpkg")
    done = qgis("run", "assign", {"INPUT": town, "CAPACITY": 150, "OUTPUT": tmp_path / "plan.gpkg"})
    (error,) = done["errors"]
    assert "200" in error
    assert "“An area above the capacity” alone" in error
    assert done["added"] == {}


@pytest.mark.parametrize("name", ["plan.gpkg", "Plan.gpkg"])
def test_the_input_is_never_replaced(qgis, tmp_path, name):
    save(plan := tmp_path / "plan.gpkg", options={"capacity": 30})
    if not (tmp_path / name).exists():
        (tmp_path / name).hardlink_to(plan)  # two names of one file, as on macOS
    values = {"INPUT": f"{plan}|layername=areas", "OUTPUT": tmp_path / name, "FORCE": True}
    assert "is an input" in qgis("run", "replan", values)["errors"][0]


def test_the_input_is_not_replaced_by_the_earlier_plan_either(qgis, tmp_path):
    for labels in ((1, 2, 2), (1, 2, 3)):
        save(plan := tmp_path / "plan.gpkg", labels=labels, options={"capacity": 50})
    before = (previous := tmp_path / "plan.previous.gpkg").read_bytes()
    assert qgis("run", "check", {"INPUT": f"{previous}|layername=areas", "OUTPUT": plan})["errors"] == []
    assert previous.read_bytes() == before


def test_cancel_stops_the_command(qgis, tmp_path):
    values = {"INPUT": SAMPLE, "CAPACITY": 150, "TIME_LIMIT": 60, "OUTPUT": tmp_path / "plan.gpkg"}
    done = qgis("run", "assign", values, cancel=True)
    assert (done["errors"], done["added"], list(tmp_path.iterdir())) == ([], {}, [])
