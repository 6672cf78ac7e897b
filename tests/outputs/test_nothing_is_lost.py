"""Which files are replaced, and which are kept."""

import glob
import shutil
import sys

import geopandas as gpd
import openpyxl
import pytest
import shapely
from PIL import Image, PngImagePlugin

from geockm.errors import OutputError
from geockm.outputs.saving import fingerprint, safety
from geockm.outputs.saving.plan_files import check_plan_target, write_plan
from geockm.outputs.saving.safety import PLAN
from tests.outputs.handmade import contents, plan_of, save, saved_areas, saved_columns, sql, with_rounds
from tests.support import points

MARKED = [".gpkg", ".geojson", ".parquet", ".xlsx"]
OTHER = (1, 2, 2)

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")


@pytest.fixture
def plan(tmp_path):
    save(tmp_path / "plan.gpkg")
    return tmp_path / "plan.gpkg"


@pytest.mark.parametrize("suffix", MARKED)
def test_the_same_plan_replaces_itself_and_another_keeps_it(tmp_path, suffix):
    path, previous = tmp_path / f"plan{suffix}", tmp_path / f"plan.previous{suffix}"
    save(path)
    assert (save(path).notices, previous.exists()) == ((), False)
    (notice,) = save(path, labels=OTHER).notices
    assert str(previous) in notice
    save(path, labels=OTHER)
    assert (saved_columns(path)["territory"], saved_columns(previous)["territory"]) == ([1, 2, 2], [1, 1, 2])


@pytest.mark.parametrize("suffix", [".geojson", ".parquet"])
def test_the_routes_file_goes_with_its_plan(tmp_path, suffix):
    *_, routes = save(path := tmp_path / f"plan{suffix}", **with_rounds()).paths
    assert (routes.stem, saved_areas(routes).geom_type.tolist()) == ("plan_routes", ["LineString"] * 2)
    before = routes.read_bytes()
    save(path)
    assert (routes.exists(), routes.with_stem("plan.previous_routes").read_bytes()) == (False, before)
    save(path, labels=OTHER)
    assert not list(tmp_path.glob("*routes*"))


def test_other_files_with_the_name_of_the_routes_are_left_alone(tmp_path):
    (theirs := tmp_path / "plan_routes.geojson").write_text("mine")
    save(path := tmp_path / "plan.geojson", force=True)
    with pytest.raises(OutputError, match=r"plan_routes\.geojson does not bear"):
        check_plan_target(path, sources=(), force=False, routes=True)
    assert theirs.read_text() == "mine"
    before = save(theirs, force=True).paths[0].read_bytes()
    save(path, labels=OTHER)
    assert theirs.read_bytes() == before


@pytest.mark.parametrize("suffix", PLAN.suffixes)
def test_saving_again_and_again_keeps_the_plan_from_before_the_first_time(tmp_path, suffix):
    save(path := tmp_path / f"plan{suffix}")
    first = write_plan(plan_of(labels=OTHER), path, force=True)
    kept = {file: file.read_bytes() for file in tmp_path.glob("*previous*")}
    second = write_plan(plan_of(labels=(1, 2, 3)), path, force=False, supersedes=first)
    assert {file: file.read_bytes() for file in tmp_path.glob("*previous*")} == kept
    assert list(map(int, saved_columns(path)["territory"])) == [1, 2, 3]

    path.write_bytes(b"someone's work")
    with pytest.raises(OutputError, match="is kept"):
        write_plan(plan_of(), path, force=False, supersedes=second)


def move_an_area(path):
    areas = gpd.read_file(path, layer="areas")
    areas.loc[0, "geometry"] = shapely.affinity.translate(areas.geometry[0], 0.001)
    areas.to_file(path, layer="areas")


def give_an_area_away(path):
    # The triggers call functions that only GDAL has.
    triggers = sql(path, "SELECT name FROM sqlite_master WHERE type = 'trigger'")
    sql(
        path,
        *(f"DROP TRIGGER {name}" for (name,) in triggers),
        "UPDATE areas SET territory = 2 WHERE fid = 2",
    )


@pytest.mark.parametrize(
    "edit",
    [
        move_an_area,
        give_an_area_away,
        lambda path: sql(path, "ALTER TABLE areas ADD COLUMN note TEXT"),
        lambda path: sql(path, "ALTER TABLE territories RENAME COLUMN load TO letters"),
        lambda path: sql(path, "DELETE FROM areas WHERE fid = 3"),
        lambda path: sql(path, "UPDATE layer_styles SET styleQML = '<qgis/>'"),
        lambda path: points([(0, 0)]).to_file(path, layer="depots"),
    ],
)
def test_an_edited_plan_is_kept_even_after_force(plan, edit):
    edit(plan)
    edited = plan.read_bytes()
    with pytest.raises(OutputError, match=r"has been edited.*--force"):
        save(plan)
    assert contents(plan.parent) == {"plan.gpkg": edited}

    save(plan, force=True)
    save(plan, labels=OTHER)
    assert plan.with_name("plan.previous.gpkg").read_bytes() == edited
    assert saved_columns(plan.with_name("plan.previous2.gpkg"))["territory"] == [1, 1, 2]


def test_edits_are_seen_in_the_other_formats(tmp_path):
    for suffix in MARKED[1:]:
        save(tmp_path / f"plan{suffix}")
    outlines = tmp_path / "plan_outlines.geojson"
    outlines.write_bytes(outlines.read_bytes().replace(b'"postmen": 1', b'"postmen": 2'))
    gpd.read_parquet(tmp_path / "plan.parquet").assign(note="").to_parquet(tmp_path / "plan.parquet")
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    book["areas"]["B2"] = 2
    book.save(tmp_path / "plan.xlsx")
    for suffix in MARKED[1:]:
        with pytest.raises(OutputError, match="has been edited"):
            check_plan_target(tmp_path / f"plan{suffix}", sources=(), force=False)


def test_housekeeping_is_no_edit(plan):
    before = plan.read_bytes()
    sql(plan, "UPDATE gpkg_contents SET last_change = '2030-01-01'", "VACUUM", "PRAGMA journal_mode = WAL")
    assert plan.read_bytes() != before
    assert save(plan).notices == ()
    assert list(contents(plan.parent)) == ["plan.gpkg"]


def test_a_geopackage_that_is_being_edited_is_left_alone_even_with_force(plan):
    plan.with_name("plan.gpkg-wal").touch()
    with pytest.raises(OutputError, match="being edited in QGIS"):
        save(plan, labels=OTHER, force=True)


@pytest.mark.parametrize(
    "name", [*(f"plan{suffix}" for suffix in PLAN.suffixes), "plan_outlines.csv", "plan.dbf"]
)
@pytest.mark.parametrize("content", [b"", b"someone's work"])
def test_a_file_without_the_mark_is_replaced_only_with_force(tmp_path, name, content):
    (theirs := tmp_path / name).write_bytes(content)
    path = tmp_path / f"plan{theirs.suffix.replace('dbf', 'shp')}"
    with pytest.raises(OutputError, match=f"{name} does not bear"):
        save(path)
    assert contents(tmp_path) == {name: content}
    save(path, force=True)
    assert theirs.read_bytes() != content


@posix
def test_an_input_is_never_replaced_under_any_name(plan):
    (link := plan.with_name("link.gpkg")).symlink_to(plan)
    with pytest.raises(OutputError, match="is an input"):
        save(link, sources=(plan,), force=True)


def test_an_input_is_not_replaced_by_the_earlier_plan_either(plan):
    shutil.copy(plan, previous := plan.with_name("plan.previous.gpkg"))
    (notice,) = save(plan, labels=OTHER, sources=(previous,)).notices
    assert "plan.previous2.gpkg" in notice


@posix
def test_a_replaced_file_keeps_its_link_and_its_permissions(plan):
    plan.chmod(0o600)
    (link := plan.with_name("link.gpkg")).symlink_to(plan)
    save(link, labels=OTHER)
    assert (link.is_symlink(), saved_columns(plan)["territory"]) == (True, [1, 2, 2])
    assert {file.stat().st_mode & 0o777 for file in plan.parent.iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.kml", "End its name in .gpkg"),
        ("folder.gpkg", "is a folder"),
        ("file/a.gpkg", "not a folder"),
        ("x" * 300 + ".gpkg", "Cannot write"),
    ],
)
def test_a_target_that_cannot_be_written_is_refused_beforehand(tmp_path, name, cause):
    (tmp_path / "folder.gpkg").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match=cause):
        check_plan_target(tmp_path / name, sources=(), force=True)


@pytest.mark.parametrize("suffix", [".gpkg", ".GPKG", ".shp", ".parquet"])
def test_odd_characters_in_paths_work(tmp_path, suffix):
    path = tmp_path / "new! ;[é] #%20" / f"a!b;c's [境].v2{suffix}"
    for labels in ((1, 1, 2), OTHER):
        save(path, labels=labels, force=suffix == ".shp")
    for file in path.parent.glob(f"{glob.escape(path.stem)}.*"):
        shutil.copy(file, tmp_path / file.name.replace(path.stem, "plain").lower())
    assert saved_areas(tmp_path / f"plain{suffix.lower()}")["territory"].tolist() == [1, 2, 2]


def test_a_page_is_replaced_until_someone_edits_it(tmp_path):
    with safety.staged(path := tmp_path / "map.html") as draft:
        draft.write_text(f"<!-- {fingerprint.MARK} --><h1>Plan</h1>")
    safety.check_target(path, sources=(), force=False)
    path.write_text(path.read_text().replace("Plan", "Our plan"))
    with pytest.raises(OutputError, match="has been edited"):
        safety.check_target(path, sources=(), force=False)


@pytest.mark.parametrize("keeps_the_mark", [True, False])
def test_a_png_is_replaced_until_someone_draws_on_it(tmp_path, keeps_the_mark):
    for labels in ((1, 1, 2), OTHER):
        plan_of(labels=labels).to_map(path := tmp_path / "map.png")
    with Image.open(path) as image:
        image.verify()
    with Image.open(path) as image:
        (texts := PngImagePlugin.PngInfo()).add_text("Software", image.info["Software"])
        image.putpixel((9, 9), (255, 0, 0, 255))
        image.save(path, pnginfo=texts if keeps_the_mark else None)
    with pytest.raises(OutputError, match="has been edited" if keeps_the_mark else "does not bear"):
        plan_of().to_map(path)


def test_what_someone_saves_while_a_page_is_drawn_is_kept(tmp_path):
    def write():
        with safety.staged(tmp_path / "map.html") as draft:
            draft.write_text("ours")
            (tmp_path / "map.html").write_text("theirs")

    with pytest.raises(OutputError, match="is kept"):
        write()
    assert contents(tmp_path) == {"map.html": b"theirs"}


@posix
@pytest.mark.parametrize("name", ["loop.gpkg", "loop.gpkg/plan.gpkg", "new/../loop.gpkg", "plan.csv"])
def test_a_loop_of_links_is_refused(tmp_path, name):
    for link in ("loop.gpkg", "plan_outlines.csv"):
        (tmp_path / link).symlink_to(link)
    with pytest.raises(OutputError, match="loop\\. Choose"):
        check_plan_target(tmp_path / name, sources=(), force=True)
    with pytest.raises(OutputError, match="loop\\. Choose"):
        save(tmp_path / name, force=True)
