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
from tests.support import EAST, NORTH, SAMPLE, UTM, grid, need, points


def test_the_zip_replaces_itself_but_no_other(tmp_path):
    for _ in range(2):
        write_plugin(tmp_path / "plugin.zip", force=False)
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("work.txt", "mine")
    with pytest.raises(OutputError, match="does not bear"):
        write_plugin(tmp_path / "other.zip", force=False)


# QGIS reads the layers, shows the progress and the result, and has no use for a cluster.
NOT_IN_QGIS = {
    *("--layer", "--volumes-layer", "--crs", "--encoding", "--x", "--y", "--contiguity"),
    *("--json", "--quiet", "--output", "--map", "--no-map", "--open", "--tiles", "--help"),
    *("--jobs", "--scheduler", "--restarts", "--select"),
}
SEARCH = {"--objective", "--effort", "--time-limit", "--seed"}


def test_the_dialogs_have_the_options_of_their_commands(qgis):
    flags = qgis("flags")
    assert sorted(flags) == ["assign", "check", "cover", "handouts", "replan"]
    for name, passed in flags.items():
        options = [option.opts + option.secondary_opts for option in geockm.commands[name].params]
        known = {flag for spellings in options for flag in spellings if flag.startswith("--")}
        assert set(passed) - known == {"--input"}
        assert known - set(passed) <= NOT_IN_QGIS | (SEARCH if name == "check" else set())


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


def test_a_plan_carries_its_barriers_to_the_next_run(qgis, tmp_path):
    grid([1, 1]).to_file(tmp_path / "town.gpkg")
    river = shapely.LineString([(EAST + 100, NORTH - 500), (EAST + 100, NORTH + 500)])
    gpd.GeoSeries([river], crs=UTM).to_file(tmp_path / "river.gpkg")
    files = {"INPUT": "town.gpkg", "BARRIERS": "river.gpkg", "OUTPUT": "plan.gpkg"}
    done = qgis("run", "assign", {name: tmp_path / file for name, file in files.items()} | {"CAPACITY": 9})
    assert done["results"]["POSTMEN"] == 2
    assert recall(tmp_path / "plan.gpkg") == {"demand": "demand", "capacity": 9, "barriers": "river.gpkg"}
    (tmp_path / "river.gpkg").unlink()
    checked = qgis("run", "check", {"INPUT": done["results"]["AREAS_LAYER"]}, unsaved={2: 1})
    assert (checked["results"]["VALID"], checked["results"]["LOWER_BOUND"]) == (False, 2)


def test_volumes_are_joined_and_scaled(qgis, tmp_path):
    grid([0, 0, 0], code=list("abc"), street="Mill Lane").drop(columns="demand").to_file(
        tmp_path / "town.gpkg"
    )
    (tmp_path / "volumes.csv").write_text("zip,parcels\na,1\nb,2\nc,3\na,2\n")
    files = {"INPUT": "town.gpkg", "VOLUMES": "volumes.csv", "OUTPUT": "plan.gpkg"}
    values = {"ON": "code=zip", "VOLUMES_DEMAND": "parcels", "SCALE": 2, "CAPACITY": 10, "OBJECTIVE": 1}
    values |= {"LABEL": ["street", "code"], "ALLOW_FAR": True}
    done = qgis("run", "assign", {name: tmp_path / file for name, file in files.items()} | values)
    assert (done["errors"], done["results"]["POSTMEN"]) == ([], 2)
    assert saved_areas(tmp_path / "plan.gpkg")["parcels"].tolist() == [3, 2, 3]
    remembered = recall(tmp_path / "plan.gpkg")
    assert [remembered[name] for name in ("scale", "objective", "label")] == [
        2,
        "distance",
        ["street", "code"],
    ]


def test_a_working_day_gives_routes_that_a_check_walks_again(qgis, tmp_path):
    points([(100 * x, 10) for x in range(1, 7)]).to_file(tmp_path / "doors.gpkg")
    street = gpd.GeoSeries([shapely.LineString([(EAST, NORTH), (EAST + 700, NORTH)])], crs=UTM)
    street.to_file(tmp_path / "street.gpkg")
    files = {"INPUT": "doors.gpkg", "STREETS": "street.gpkg", "OUTPUT": "plan.gpkg"}
    values = {
        "DAY": 40,
        "DOOR": "600",
        "SPEED": 6,
        "DEPOT_SPEED": 12,
        "DEPOT_POSITION": f"{EAST},{NORTH} [{UTM}]",
    }
    done = qgis("run", "assign", {name: tmp_path / file for name, file in files.items()} | values)
    assert (done["errors"], done["results"]["POSTMEN"]) == ([], 2)
    assert done["results"]["MAX_MINUTES"] == pytest.approx(30 + 200 / 100 + 1000 / 200, rel=0.01)
    assert (done["added"]["routes"], done["added"]["depots"][2]) == (["categorizedSymbol", False, 2], 1)

    (tmp_path / "street.gpkg").unlink()
    again = qgis("run", "check", {"INPUT": done["results"]["AREAS_LAYER"]})["results"]
    assert (again["VALID"], again["WALK_M"]) == (True, pytest.approx(done["results"]["WALK_M"]))
    nearer = {"INPUT": done["results"]["AREAS_LAYER"], "DEPOT": tmp_path / "depot.gpkg"}
    points([(350, 0)]).to_file(nearer["DEPOT"])
    assert qgis("run", "check", nearer)["results"]["DEPOT_M"] == pytest.approx(600, rel=0.01)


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


def test_cover_shares_out_an_absent_round(qgis, tmp_path):
    save(plan := tmp_path / "plan.gpkg", grid([10] * 4), labels=(1, 2, 2, 3), options={"capacity": 20})
    values = {"INPUT": f"{plan}|layername=areas", "ABSENT": "2", "OUTPUT": tmp_path / "cover.gpkg"}
    done = qgis("run", "cover", values)
    assert (done["errors"], done["results"]["MOVED_AREAS"]) == ([], 2)
    assert saved_areas(values["OUTPUT"])["territory"].tolist() == [1, 1, 3, 3]


def test_handouts_show_unsaved_edits(qgis, tmp_path):
    save(plan := tmp_path / "plan.gpkg", options={"capacity": 30})
    values = {"INPUT": f"{plan}|layername=areas", "OUTPUT": tmp_path / "pages.pdf"}
    done = qgis("run", "handouts", values, unsaved={2: 3})
    assert (done["errors"], done["added"], done["results"]["POSTMEN"]) == ([], {}, 3)
    assert values["OUTPUT"].read_bytes().startswith(b"%PDF")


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
