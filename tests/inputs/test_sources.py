"""GIS formats, archives, odd paths and limits."""

import datetime as dt
import gzip
import http.server
import re
import sqlite3
import struct
import threading
import zipfile
from contextlib import closing

import pandas as pd
import pyarrow as pa
import pyogrio
import pytest
import shapely

from geockm.errors import InputError
from geockm.inputs import areas as areas_module
from geockm.inputs import read_areas
from geockm.inputs.readers import archives, sources
from geockm.options import Reading
from tests.inputs.helpers import demands, feature, geojson, read, refusal, write
from tests.outputs import handmade
from tests.support import UTM, grid

TOWN = grid([1, 2], name=["Kraków", "Łódź"])


def zipped(folder, inside="", **extra):
    files = list(folder.iterdir())
    with zipfile.ZipFile(folder / "town!.ZIP", "w") as archive:
        for file in files:
            archive.write(file, inside + file.name)
            archive.writestr(f"__MACOSX/{inside}._{file.name}", "fork")
        for name, text in extra.items():
            archive.writestr(f"{name}.txt", text)
    return folder / "town!.ZIP"


def save(frame, path):
    if path.suffix == ".parquet":
        frame.to_parquet(path)
    else:
        frame.to_file(path, driver="LIBKML" if path.suffix == ".kml" else None)
    return path


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson", ".fgb", ".parquet", ".gml", ".kml", ".gdb"])
def test_every_format_reads_from_an_odd_path_and_leaves_nothing_behind(tmp_path, suffix):
    (tmp_path / "plain").mkdir()
    save(TOWN.astype({"demand": float}), tmp_path / "plain" / f"town{suffix}")
    folder = (tmp_path / "plain").rename(tmp_path / "new! (a;b) é")
    before = sorted(folder.iterdir())
    areas = read(folder / f"town{suffix}")
    assert sorted(zip(areas.names, demands(areas), strict=True)) == [("Kraków", 1), ("Łódź", 2)]
    assert areas.frame.to_crs(UTM).area.round().tolist() == [10_000, 10_000]
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".parquet"])
def test_values_arrive_as_stored(tmp_path, suffix):
    columns = {
        "big": pd.array([2**53 + 1, None], "Int64"),
        "flag": pd.array([True, None], "boolean"),
        "code": ["007", "1001-02-03"],
    }
    frame = read(save(grid([1, 2], **columns), tmp_path / f"town{suffix}")).frame
    for name, values in columns.items():
        assert frame[name].tolist() == list(values)


def test_dates_and_times_stay_so(tmp_path):
    moment = pd.Timestamp("2024-01-31 12:30+01:00")
    frame = grid([1], day=pd.array([dt.date(2024, 1, 31)], pd.ArrowDtype(pa.date32())), at=[moment])
    frame.to_file(tmp_path / "town.gpkg", use_arrow=True)
    assert read(tmp_path / "town.gpkg").frame.loc[0, ["day", "at"]].tolist() == [moment.date(), moment]


def test_a_parquet_index_with_a_name_is_a_column(tmp_path):
    assert read(save(grid([1], id=["a"]).set_index("id"), tmp_path / "town.parquet")).ids.tolist() == ["a"]


def test_a_table_without_shapes_is_read_by_its_coordinates(tmp_path):
    frame = pd.DataFrame({"lon": [13.4], "lat": [52.5], "demand": [2]})
    frame.to_parquet(tmp_path / "town.parquet")
    pyogrio.write_dataframe(frame, tmp_path / "town.ods")
    for name in ("town.parquet", "town.ods"):
        assert read(tmp_path / name).frame.geometry.tolist() == [shapely.Point(13.4, 52.5)]


def test_layers_are_never_picked_by_chance(tmp_path):
    path = tmp_path / "town.gpkg"
    grid([9]).to_file(path, layer="territories")
    pyogrio.write_dataframe(pd.DataFrame({"styleQML": ["x"]}), path, layer="layer_styles")
    assert demands(read(path)) == [9]
    grid([5]).to_file(path, layer="wards")
    assert "'territories', 'wards'. Choose one with --layer" in refusal(path)
    assert "No single layer is called 'roads'" in refusal(path, layer="roads")
    assert demands(read(path, layer="Wards")) == [5]
    TOWN.to_file(path, layer="areas")
    assert demands(read(path)) == [1, 2]


def test_a_plan_without_its_outlines_opens_at_its_areas(tmp_path):
    path = tmp_path / "plan.gpkg"
    grid([9]).to_file(path, layer="barriers")
    TOWN.to_file(path, layer="areas")
    assert demands(read(path)) == [1, 2]


def test_a_key_is_a_column_if_the_user_named_it(tmp_path):
    grid([1, 2], id=[7, 9]).to_file(tmp_path / "named.gpkg", FID="id")
    assert read(tmp_path / "named.gpkg").frame["id"].tolist() == [7, 9]
    assert read(save(grid([1, 2], fid=[7, 9]), tmp_path / "own.gpkg")).frame["fid"].tolist() == [7, 9]
    path = save(grid([1, 2]), tmp_path / "plain.gpkg")
    assert "fid" not in read(path).frame
    assert read(path, id="fid").id_column == "fid"


def test_empty_layers_are_passed_over(tmp_path):
    waypoint = '<wpt lat="39.9" lon="-75.1"><name>Mill</name></wpt>'
    frame = read(write(tmp_path, f'<gpx version="1.1">{waypoint}</gpx>', "a.gpx"), "count").frame
    assert frame.to_dict("list") == {"name": ["Mill"], "geometry": [shapely.Point(-75.1, 39.9)]}
    TOWN[:0].to_file(tmp_path / "a.gpkg", layer="old")
    pyogrio.write_dataframe(
        pd.DataFrame({"lon": [13], "lat": [52], "demand": [4]}), tmp_path / "a.gpkg", layer="new"
    )
    assert demands(read(tmp_path / "a.gpkg")) == [4]


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".csv"])
def test_a_gzipped_file_reads_like_the_plain_one(tmp_path, monkeypatch, suffix):
    plain, path = tmp_path / f"town{suffix}", tmp_path / f"town{suffix}.gz"
    TOWN.to_csv(plain) if suffix == ".csv" else save(TOWN, plain)
    path.write_bytes(gzip.compress(plain.read_bytes()))
    assert demands(read(path)) == [1, 2]
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100)
    assert "limit for archives" in refusal(path)
    path.write_bytes(path.read_bytes()[:30])
    assert "damaged" in refusal(path)


def test_curves_become_lines(tmp_path):
    arc = struct.pack("<BII6d", 1, 8, 3, 0, 0, 500, 500, 1000, 0)
    path = save(
        grid([1]).set_geometry([shapely.LineString([(0, 0), (1000, 0)])], crs=UTM), tmp_path / "a.gpkg"
    )
    with closing(sqlite3.connect(path)) as database, database:
        for (trigger,) in database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            database.execute(f'DROP TRIGGER "{trigger}"')
        database.execute("UPDATE a SET geom = ?", [b"GP\0\1" + struct.pack("<i", 32633) + arc])
    assert read(path).frame.length[0] == pytest.approx(500 * 3.1416, rel=1e-3)


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".shp", ".parquet", ".csv", ".xlsx"])
def test_a_saved_plan_reads_back_with_no_option(tmp_path, suffix):
    town = grid([1.234, 2, 3], id=["007", "07", "-7"], name=["=1+1", "a\rb", "境港市"]).to_crs(4326)
    handmade.save(tmp_path / f"plan{suffix}", town)
    areas = read(tmp_path / f"plan{suffix}")
    assert set(areas.frame) == {"demand", "id", "name", "territory", "geometry"}
    assert areas.frame.crs.equals(town.crs, ignore_axis_order=True)
    assert areas.frame.normalize().geom_equals_exact(town.normalize(), 1e-7).all()
    assert (areas.ids.tolist(), areas.names.tolist()) == (town["id"].tolist(), town["name"].tolist())
    assert demands(areas) == [1.234, 2, 3]
    assert areas.values("territory").tolist() == ["1", "1", "2"]
    assert areas.notices == ()


def test_a_shapefile_does_without_its_sidecars_but_the_dbf(tmp_path):
    path = save(TOWN, tmp_path / "town.shp")
    for suffix in (".shx", ".cpg", ".prj"):
        path.with_suffix(suffix).unlink()
    areas = read(path.with_suffix(".dbf"))
    assert areas.names.tolist() == ["Kraków", "Łódź"]
    assert areas.frame.crs is None
    assert not path.with_suffix(".shx").exists()
    path.with_suffix(".dbf").unlink()
    assert "town.dbf, which holds the columns, is missing" in refusal(path, "count")


@pytest.mark.parametrize(
    ("name", "encoding"), [("北京市朝阳区", "gbk"), ("Москва", "cp1251"), ("Nação", "cp1252")]
)
def test_a_shapefiles_encoding_is_found(tmp_path, name, encoding):
    grid([1], name=[name]).to_file(tmp_path / "town.shp", encoding=encoding)
    (tmp_path / "town.cpg").unlink()
    assert read(tmp_path / "town.shp").names.tolist() == [name]
    write(tmp_path, "UTF-8", "town.cpg")
    assert "--encoding" in refusal(tmp_path / "town.shp")
    assert read(tmp_path / "town.shp", encoding=encoding).names.tolist() == [name]


@pytest.mark.parametrize("suffix", [".shp", ".dbf"])
def test_a_shapefile_that_was_cut_short_is_refused(tmp_path, suffix):
    part = save(grid([1] * 20), tmp_path / "town.shp").with_suffix(suffix)
    part.write_bytes(part.read_bytes()[:-150])
    assert "Export it" in refusal(tmp_path / "town.shp", "count")


def test_text_among_a_shapefiles_numbers_is_no_demand(tmp_path):
    dbf = save(grid([3.5, 2]), tmp_path / "town.shp").with_suffix(".dbf")
    dbf.write_bytes(dbf.read_bytes().replace(b"3.500000000000000", b"n/a".rjust(17)))
    assert "'demand' is declared as numbers, but holds 'n/a'" in refusal(dbf)
    assert demands(read(dbf, "count")) == [1, 1]


@pytest.mark.parametrize("suffix", [".gml", ".mif"])
@pytest.mark.parametrize("first", [1, 1.5])
def test_a_declared_number_is_not_cut_at_its_comma(tmp_path, suffix, first):
    grid([first, 77777], other=[1.25, None]).to_file(path := tmp_path / f"town{suffix}")
    values = path.with_suffix(suffix.replace(".mif", ".mid"))
    text = values.read_text().replace(f"{first},", "1,").replace(f">{first}<", ">1<")
    assert read(path).frame["demand"].tolist() == [first, 77777]
    values.write_text(re.sub(r"77777(\.0)?", "3,5" if suffix == ".gml" else '"3,5"', text))
    areas = read(path)
    assert areas.demand["demand"].tolist() == [1, 3.5]
    assert areas.frame["other"].dtype == float
    values.write_text(re.sub(r"77777(\.0)?", "n/a", text))
    assert "'n/a'" in refusal(path)


def test_a_prj_may_have_accents_in_any_encoding(tmp_path):
    prj = save(TOWN, tmp_path / "town.shp").with_suffix(".prj")
    given = prj.read_bytes().replace(b"WGS_1984_UTM", "Gauß".encode("cp1252"))
    prj.write_bytes(given)
    assert read(tmp_path / "town.shp").frame.crs.equals(UTM)
    assert prj.read_bytes() == given


def test_a_row_marked_as_deleted_is_left_out(tmp_path):
    dbf = save(grid([1, 2]), tmp_path / "town.shp").with_suffix(".dbf")
    dbf.write_bytes(dbf.read_bytes().replace(b"\r ", b"\r*", 1))
    assert demands(read(tmp_path / "town.shp")) == [2]


@pytest.mark.parametrize("suffix", [".shp", ".gpkg", ".geojson"])
def test_an_archive_may_have_folders_and_clutter(tmp_path, suffix):
    save(TOWN, tmp_path / f"town{suffix}")
    assert demands(read(zipped(tmp_path, "export/2024/", readme="Counted in May"))) == [1, 2]


def test_of_several_files_in_an_archive_one_must_be_chosen(tmp_path):
    save(TOWN, tmp_path / "north.shp")
    save(grid([5]), tmp_path / "south.shp")
    path = zipped(tmp_path)
    assert "'north.shp', 'south.shp'. Choose one with --layer" in refusal(path)
    assert demands(read(path, layer="south")) == [5]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("map.png", "not a data file"),
        ("map.gpkg", "not a data file"),
        ("map.csv", "not text"),
        ("map.xlsx", "not text"),
        ("map.kmz", "not text"),
        ("map.csv.gz", "Not a gzipped file"),
        ("map.zip", "damaged"),
        ("map.parquet", "damaged"),
    ],
)
def test_a_picture_is_no_data(tmp_path, name, cause):
    (tmp_path / name).write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    assert cause in refusal(tmp_path / name)


def test_a_bug_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "read_csv", lambda *_: {}["bug"])
    with pytest.raises(KeyError):
        read(write(tmp_path, "x,y,demand\n1000,0,1\n"))


def test_a_folder_or_no_file_is_named(tmp_path):
    assert "It is a folder" in refusal(tmp_path)
    assert "no such file" in refusal(tmp_path / "town.gpkg")


@pytest.fixture
def server():
    """The address of a web server, which fails the test if it is asked for anything."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()
    assert asked == []


@pytest.mark.parametrize("name", ["town.vrt", "town.geojson", "town.gpkg"])
def test_a_file_cannot_pull_in_others(tmp_path, server, name):
    layer = f'<OGRVRTLayer name="a"><SrcDataSource>{server}/a.geojson</SrcDataSource></OGRVRTLayer>'
    assert "points to other files" in refusal(
        write(tmp_path, f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>", name)
    )


@pytest.mark.parametrize("name", ["town.geojson", "town.js"])
def test_a_linked_crs_is_not_fetched(tmp_path, server, name):
    crs = {"properties": {"href": f"{server}/crs", "type": "proj4"}, "type": "link"}
    assert read(geojson(tmp_path, [feature()], name, crs=crs)).frame.crs == "EPSG:4326"
    assert pyogrio.get_gdal_config_option("GDAL_HTTP_PROXY") is None


def test_a_linked_schema_is_not_fetched(tmp_path, server):
    path = save(TOWN, tmp_path / "town.gml")
    path.with_suffix(".xsd").unlink()
    link = f"{server}/?SERVICE=WFS&amp;REQUEST=DescribeFeatureType&amp;TYPENAME=town"
    path.write_text(path.read_text("utf-8").replace("town.xsd", link), "utf-8")
    assert demands(read(path)) == [1, 2]


def test_an_address_is_no_file(server):
    assert "only local files" in refusal(f"{server}/town.geojson")


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson", ".parquet", ".csv"])
def test_too_many_areas_are_refused_unless_grouped(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(areas_module, "MAX_AREAS", 2)
    path = tmp_path / f"town{suffix}"
    frame = grid([1, 1, 1])
    frame.to_csv(path) if suffix == ".csv" else save(frame, path)
    with pytest.raises(InputError, match=r"Cannot read .* 3 rows, and the limit is 2\."):
        read(path)
    assert len(read_areas(path, Reading(), [], by="demand").frame) == 3


def test_an_archive_that_unpacks_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    assert "limit for archives" in refusal(zipped(tmp_path, padding="0" * 1001))
