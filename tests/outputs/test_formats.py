"""What is particular to each format."""

import datetime as dt
import json

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely

from geockm.errors import OutputError
from geockm.outputs.saving.plan_files import check_plan_fits, write_table
from geockm.outputs.saving.safety import PLAN
from tests.inputs.helpers import read
from tests.outputs.handmade import save, saved_areas, saved_columns, sql
from tests.support import EAST, NORTH, UTM, grid, square

FEET = "+proj=tmerc +lat_0=31 +lon_0=-111.9 +k=0.9999 +x_0=213360 +datum=NAD83 +units=us-ft"


def read_excel(path):
    return pd.read_excel(path, engine="openpyxl")


def layer(*shapes, crs=UTM):
    return gpd.GeoDataFrame(geometry=[shapely.from_wkt(shape) for shape in shapes], crs=crs)


def test_a_geopackage_keeps_columns_named_like_its_own(tmp_path):
    written = save(tmp_path / "plan.gpkg", grid([1, 2, 3], fid=[9, 9, 1], geom=list("abc")))
    saved = saved_columns(tmp_path / "plan.gpkg")
    assert (saved["fid"], saved["geom"], written.notices) == ([9, 9, 1], list("abc"), ())


def test_of_names_that_clash_ours_stays_and_the_notice_gives_the_others(tmp_path):
    frame = grid([1, 2, 3], TERRITORY=7, Name="a", name="b")
    frame[2024] = 0
    (notice,) = save(tmp_path / "plan.gpkg", frame).notices
    saved = saved_columns(tmp_path / "plan.gpkg")
    assert list(saved) == ["demand", "TERRITORY_2", "Name", "name_2", "2024", "territory"]
    assert "'TERRITORY' as 'TERRITORY_2', 'name' as 'name_2'" in notice


def test_a_geopackage_is_refused_where_gdal_would_cut_a_text(tmp_path):
    with pytest.raises(OutputError, match="'note' at a NUL"):
        save(tmp_path / "plan.gpkg", grid([1, 2, 3], note="a\0b"))


def test_nuls_that_only_pad_a_text_are_dropped_from_a_geopackage(tmp_path):
    save(path := tmp_path / "plan.gpkg", grid([1, 2, 3], note="ab\0\0"))
    assert saved_columns(path)["note"] == ["ab"] * 3


@pytest.mark.parametrize(
    ("suffix", "most", "too_much"),
    [(".shp", "x" * 254, "x" * 255), (".xlsx", "x" * 32_767, "x" * 32_768), (".gpkg", "a\0", "a\0b")],
    ids=["shp", "xlsx", "gpkg"],
)
@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_a_value_that_would_be_cut_is_found_without_a_plan(tmp_path, suffix, most, too_much, dtype):
    def check(text):
        check_plan_fits(grid([1, 2], note=pd.Series([None, text], dtype=dtype)), tmp_path / f"plan{suffix}")

    check(most)
    with pytest.raises(OutputError, match=r"would cut .* 'note'"):
        check(too_much)
    assert not list(tmp_path.iterdir())


def test_categories_of_intervals_are_text_in_parquet(tmp_path):
    save(path := tmp_path / "plan.parquet", grid([1, 2, 3], band=pd.cut([1, 2, 3], [0, 2, 4])))
    assert saved_columns(path)["band"] == ["(0, 2]", "(0, 2]", "(2, 4]"]


def test_times_keep_their_type_and_offset_in_a_geopackage(tmp_path):
    times = ["2024-01-01T10:00:00.000+01:00", "1960-07-01T10:00:59.999+05:30", "2024-01-01T10:00:00.000"]
    column = pd.Series([dt.datetime.fromisoformat(time) for time in times], dtype=object)
    save(path := tmp_path / "plan.gpkg", grid([1, 2, 3], seen=column))
    assert [time for (time,) in sql(path, "SELECT seen FROM areas")] == times
    assert sql(path, "SELECT type FROM pragma_table_info('areas') WHERE name = 'seen'") == [("DATETIME",)]


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".shp", ".csv"])
def test_values_without_a_type_become_text_that_loses_nothing(tmp_path, suffix):
    columns = {
        "mixed": [1, "a", 2.5],
        "days": [dt.date(2024, 1, 2), dt.datetime(2024, 1, 2, 3, 4), dt.time(5, 6)],
        "nested": [{"a": [1]}, {"b": "é"}, {}],
    }
    save(path := tmp_path / f"plan{suffix}", grid([1, 2, 3], **columns))
    saved = saved_columns(path)
    assert saved["mixed"] == ["1", "a", "2.5"]
    assert saved["days"] == ["2024-01-02", "2024-01-02T03:04:00", "05:06:00"]
    assert [json.loads(text) for text in saved["nested"]] == columns["nested"]


@pytest.mark.parametrize("suffix", PLAN.suffixes)
def test_an_index_is_saved_only_if_it_has_a_name(tmp_path, suffix):
    save(tmp_path / f"named{suffix}", grid([1, 2, 3], code=list("cab")).set_index("code"))
    save(tmp_path / f"plain{suffix}", grid([1, 2, 3]).set_axis([5, 5, 2]))
    assert saved_columns(tmp_path / f"named{suffix}")["code"] == list("cab")
    assert list(saved_columns(tmp_path / f"plain{suffix}"))[:2] == ["demand", "territory"]


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".parquet"])
@pytest.mark.parametrize("crs", [UTM, "EPSG:4326", FEET, None])
def test_the_crs_is_kept(tmp_path, suffix, crs):
    frame = layer("POINT (1 2)", "POINT (3 4)", "POINT (5 6)", crs=crs)
    save(path := tmp_path / f"plan{suffix}", frame)
    assert saved_areas(path).crs == frame.crs


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".parquet"])
@pytest.mark.parametrize(
    "shapes",
    [
        ("POINT Z (1 2 3)", None, "POINT (1 2)"),
        ("POINT (1 2)", "LINESTRING (0 0, 1 1)", "POLYGON ((0 0, 1 1, 1 0, 0 1, 0 0))"),
        ("GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (0 0, 1 1))", "POINT (1 2)", "POINT (1 2)"),
    ],
)
def test_shapes_are_saved_as_given(tmp_path, suffix, shapes):
    save(path := tmp_path / f"plan{suffix}", layer(*shapes, crs=4326))
    assert tuple(shapely.to_wkt(saved_areas(path).geometry.to_numpy())) == shapes


def test_polygons_among_multipolygons_make_a_layer_of_one_type(tmp_path):
    shapes = [square(0, 0), shapely.MultiPolygon([square(100, 0), square(300, 0)]), None]
    frame = gpd.GeoDataFrame(geometry=shapes, crs=UTM)
    save(path := tmp_path / "plan.gpkg", frame, labels=(1, 1, 1))
    assert pyogrio.read_info(path, layer="areas")["geometry_type"] == "MultiPolygon"
    assert saved_areas(path).geom_equals(frame).tolist() == [True, True, False]
    assert frame.geometry[0].geom_type == "Polygon"


def test_geojson_is_in_degrees_and_so_are_its_centres(tmp_path):
    _, outlines = save(tmp_path / "plan.geojson").paths
    territories = gpd.read_file(outlines)
    assert territories.total_bounds == pytest.approx([15, 45.153, 15.004, 45.154], abs=1e-3)
    assert shapely.contains_xy(territories.geometry, territories["centre_x"], territories["centre_y"]).all()


def test_geojson_rings_turn_as_rfc_7946_asks(tmp_path):
    ring = square(0, 0, 300) - square(100, 100)
    frame = gpd.GeoDataFrame(geometry=[ring, ring.reverse(), square(300, 0).reverse()], crs=UTM)
    for path in save(tmp_path / "plan.geojson", frame).paths:
        for shape in gpd.read_file(path).geometry:
            assert shape.exterior.is_ccw
            assert not any(hole.is_ccw for hole in shape.interiors)


@pytest.mark.parametrize("crs", ["EPSG:3832", "EPSG:32760", "EPSG:4326"])
@pytest.mark.parametrize(("east", "n_parts"), [(180.1, 2), (180, 1)])
def test_geojson_is_cut_at_the_antimeridian(tmp_path, crs, east, n_parts):
    shapes = [shapely.box(179.9, -17, east, -16.9), shapely.LineString([(179.9, -17), (east, -17)])]
    frame = gpd.GeoDataFrame(geometry=[*shapes, shapely.Point(180.5, -17)], crs=4326).to_crs(crs)
    areas, outlines = map(gpd.read_file, save(tmp_path / "plan.geojson", frame, labels=(1, 2, 1)).paths)
    box, line, point = areas.geometry
    assert shapely.get_num_geometries([box, line]).tolist() == [n_parts] * 2
    width = east - 179.9
    assert (box.area, line.length, point.x) == pytest.approx((width / 10, width, -179.5), rel=1e-3)
    assert all(part.exterior.is_ccw for part in shapely.get_parts(box))
    assert outlines.geometry[0].is_valid
    assert outlines.geometry[0].area < 0.1
    assert abs(outlines.total_bounds).max() <= 180 + 1e-9


def test_geojson_opens_a_shape_around_the_pole_and_leaves_what_is_cut_already(tmp_path):
    cap = gpd.GeoDataFrame(geometry=[shapely.Point(0, 0).buffer(111_000)], crs=3031)
    save(path := tmp_path / "cap.geojson", cap, labels=[1])
    (opened,) = (frame := saved_areas(path)).geometry
    assert (opened.is_valid, opened.area) == (True, pytest.approx(360, rel=0.03))
    save(path := tmp_path / "again.geojson", frame[["geometry"]], labels=[1])
    assert saved_areas(path).geometry[0].equals_exact(opened, 0)


def test_geojson_stays_json_with_numbers_that_json_lacks(tmp_path):
    frame = layer("POINT Z (1 2 NaN)", "POINT Z (1 2 3)", "POINT EMPTY", crs=4326).assign(
        v=[np.inf, np.nan, 1]
    )
    save(path := tmp_path / "plan.geojson", frame, labels=(1, 1, 1))
    features = json.loads(path.read_bytes(), parse_constant=pytest.fail)["features"]
    assert [feature["properties"]["v"] for feature in features] == ["inf", None, "1.0"]
    assert features[0]["geometry"]["coordinates"] == [1, 2]


def test_a_shapefile_reports_the_names_that_it_shortens(tmp_path):
    frame = grid([1, 2, 3], deliveries_2023=1, deliveries_2024=2, deliveries=3, territory_before=4)
    notices = save(tmp_path / "plan.shp", frame).notices
    saved = {name: values[0] for name, values in saved_columns(tmp_path / "plan.shp").items()}
    assert saved == {
        "demand": 1,
        "deliveri_2": 1,
        "deliveri_3": 2,
        "deliveries": 3,
        "territory_": 4,
        "territory": 1,
    }
    assert "'deliveries_2023' as 'deliveri_2', 'deliveries_2024' as 'deliveri_3'" in notices[0]


def test_a_shapefile_reports_names_that_gdal_cannot_take(tmp_path):
    notices = save(tmp_path / "plan.shp", grid([1, 2, 3], **{"addr:city": "a", "OGC_FID": [3, 3, 1]})).notices
    assert "'addr:city' as 'addr_city', 'OGC_FID' as 'ogc_fid'" in notices[0]
    assert saved_columns(tmp_path / "plan.shp")["ogc_fid"] == [3, 3, 1]


@pytest.mark.parametrize("value", ["x" * 255, "境" * 85, 2**63 - 1, 1.5e-20, 1e300])
def test_a_shapefile_is_refused_where_it_would_cut_a_value(tmp_path, value):
    with pytest.raises(OutputError, match=r"cut values of 'note', in rows 2:.*\.gpkg"):
        save(tmp_path / "plan.shp", grid([1, 2, 3], note=pd.array([None, value, None])))
    assert not list(tmp_path.iterdir())


def test_a_shapefile_is_refused_for_mixed_shapes(tmp_path):
    with pytest.raises(OutputError, match="LineString and Point"):
        save(tmp_path / "plan.shp", layer("POINT (1 2)", "POINT (1 2)", "LINESTRING (0 0, 1 1)"))


def test_replacing_a_shapefile_leaves_no_stale_crs_or_index(tmp_path):
    save(path := tmp_path / "plan.shp")
    path.with_suffix(".qix").write_bytes(b"index")
    save(path, grid([1, 2, 3]).set_crs(None, allow_override=True), force=True)
    assert {file.suffix for file in tmp_path.iterdir()} == {".shp", ".shx", ".dbf", ".cpg"}


def test_csv_makes_text_of_formulas_but_not_of_numbers(tmp_path):
    texts = ["=1+1", "+44 20", "-2+3", "@SUM(A1)", "\t=1", "-3,5", "+7", "-", "a=b"]
    save(path := tmp_path / "plan.csv", grid([-1] * 9, **{"=A1": texts}), labels=["=x"] * 9)
    saved = saved_columns(path)
    assert saved["'=A1"] == [f"'{text}" for text in texts[:5]] + texts[5:]
    assert (saved["demand"][0], saved["territory"][0], saved["WKT_CRS"][8]) == ("-1", "'=x", UTM)


def test_xlsx_holds_no_formula_and_keeps_each_cell_its_type(tmp_path):
    cells = ["=1+1", "#N/A", "007", 7, 0.1 + 0.2, True, dt.datetime(2024, 1, 2, 3, 4), 2**53 + 1]
    save(path := tmp_path / "plan.xlsx", grid([1] * 8, **{"=A1": pd.Series(cells, dtype=object)}), [1] * 8)
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["areas", "territories"]
    assert [cell.value for cell in book["areas"]["B"]] == ["=A1", *cells[:-1], "9007199254740993"]
    assert "".join(cell.data_type for cell in book["areas"]["B"]) == "ssssnnbds"


def test_xlsx_spreads_a_long_shape_over_cells_but_refuses_to_cut_text(tmp_path):
    frame = grid([1, 2, 3])
    frame.loc[1, "geometry"] = shapely.Point(EAST, NORTH).buffer(50, quad_segs=500)
    save(tmp_path / "plan.xlsx", frame)
    saved = saved_columns(tmp_path / "plan.xlsx")
    cells = zip(saved["WKT"], saved["WKT_PART_2"], saved["WKT_PART_3"], strict=True)
    assert [shapely.from_wkt("".join(filter(None, parts))) for parts in cells] == list(frame.geometry)
    assert list(read(tmp_path / "plan.xlsx").frame.geometry) == list(frame.geometry)
    with pytest.raises(OutputError, match="32,767"):
        save(tmp_path / "long.xlsx", grid([1, 2, 3], note="x" * 32_768))


@pytest.mark.parametrize(("suffix", "load"), [(".csv", pd.read_csv), (".xlsx", read_excel)])
def test_a_table_reads_back(tmp_path, suffix, load):
    table = pd.DataFrame({"capacity": [120.5, np.nan], "postmen": [14, 12]})
    write_table(table, tmp_path / f"sweep{suffix}", force=False)
    pd.testing.assert_frame_equal(load(tmp_path / f"sweep{suffix}"), table)


def test_a_sheets_columns_are_as_wide_as_their_text(tmp_path):
    table = pd.DataFrame({"postmen": [1, None], "who": ["x" * 20, ""], "why": "x" * 999})
    write_table(table, tmp_path / "table.xlsx", force=False)
    widths = openpyxl.load_workbook(tmp_path / "table.xlsx").active.column_dimensions
    assert [widths[letter].width for letter in "ABC"] == [9, 22, 60]


def test_a_table_in_a_workbook_replaces_itself(tmp_path):
    for postmen in (14, 12):
        write_table(pd.DataFrame({"postmen": [postmen]}), tmp_path / "sweep.xlsx", force=False)
    assert read_excel(tmp_path / "sweep.xlsx")["postmen"].tolist() == [12]
