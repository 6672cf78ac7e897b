"""Demands from another file."""

import gzip

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.inputs.helpers import demands, read, refusal, workbook, write
from tests.support import UTM, grid, points, square

BLOCKS = grid([9, 9, 9], code=["AB1 2", "007", "c"]).drop(columns="demand")
TABLE = pd.DataFrame({"code": ["ab12", "7", " C ", "AB1 2"], "demand": [1, 2.5, 4, 8]})
HOMES = points([(10, 10), (20, 20), (150, 50)], [1, 2, 4])


def keyed(keys, demand=1):
    return pd.DataFrame({"code": keys, "demand": demand})


def test_rows_with_one_key_are_added_up_whatever_their_case_spaces_and_zeros():
    areas = read(BLOCKS, volumes=TABLE, on="Code")
    assert demands(areas) == areas.frame["demand"].tolist() == [9, 2.5, 4]
    assert "demand" not in BLOCKS
    assert demands(read(BLOCKS, volumes=TABLE.groupby("code").sum(), on="code")) == [9, 2.5, 4]


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".xlsx", ".ods", ".parquet", ".gpkg", ".dbf", ".json"])
def test_the_table_may_be_in_any_format(tmp_path, suffix):
    path = tmp_path / f"volumes{suffix}"
    writers = {
        ".csv": TABLE.to_csv,
        ".gz": TABLE.to_csv,
        ".xlsx": TABLE.to_excel,
        ".parquet": TABLE.to_parquet,
    }
    if suffix == ".json":
        TABLE.to_json(path, orient="records")
    elif path.suffix in writers:
        writers[path.suffix](path)
    else:
        pyogrio.write_dataframe(TABLE, path)
    assert demands(read(BLOCKS, volumes=path, on="code")) == [9, 2.5, 4]


def test_the_table_may_be_as_an_office_saves_it(tmp_path):
    text = (
        "Volumes, May\n\nPLZ;Briefe;2024\nAB1 2;1.200,5;1\n7;3;1\nc;4;1\nSumme;1.207,5;3\n\nSource: count\n"
    )
    areas = read(BLOCKS, "briefe", "2024", volumes=write(tmp_path, text), on="code=plz")
    assert areas.demand.to_dict("list") == {"Briefe": [1200.5, 3, 4], "2024": [1, 1, 1]}


def test_a_total_is_a_key_if_an_area_has_that_name(tmp_path):
    path = write(tmp_path, "code,demand\nAisne,30\nOise,40\nSomme,70\n")
    blocks = BLOCKS.assign(code=["Aisne", "Oise", "Somme"])
    assert demands(read(blocks, volumes=path, on="code")) == [30, 40, 70]
    assert "total was left out: row 4 (Somme)" in read(blocks[:2], volumes=path, on="code").notices[0]
    path = write(tmp_path, "code,demand\nAisne,30\nOise,40\nSomme,5\n")
    assert "row 4 (Somme). They hold 5" in refusal(blocks[:2], volumes=path, on="code")


def test_a_key_finds_its_exact_match_first():
    blocks = grid([0] * 4, code=["7", "007", "a", "A"])
    assert demands(read(blocks, volumes=keyed(["A", "007", "a", 7.0], [1, 2, 3, 4]), on="code")) == [
        4,
        2,
        3,
        1,
    ]
    assert "(7)" in refusal(BLOCKS, volumes=keyed(["ab12", "007", "c", "7"]), on="code")


@pytest.mark.parametrize(("own", "key"), [(["a", "a"], "a"), (["ab", "AB"], "Ab"), (["07", "007"], "7")])
def test_no_volume_is_counted_twice(own, key):
    assert "names several areas (row 0, row 1)" in refusal(
        grid([0, 0], code=own), volumes=keyed([key]), on="code"
    )


def test_no_volume_is_lost():
    table = keyed(["ab12", "7", "c", "x", None, "unused"], [1, 1, 1, 20, 10, 0])
    fault = "No area is found for 2 of 6 rows: row 3 (x), row 4. They hold 30 of 'demand'."
    assert fault in refusal(BLOCKS, volumes=table, on="code")
    assert fault in read(BLOCKS, volumes=table, on="code", allow_missing=True).notices[0]


def test_an_area_that_no_key_names_has_no_demand_and_not_its_old_one():
    blocks = BLOCKS.assign(demand=5)
    assert "names 1 of 3 rows: row 2" in refusal(blocks, volumes=keyed(["ab12", "7"]), on="code")
    assert demands(read(blocks, volumes=keyed(["ab12", "7"]), on="code", allow_missing=True)) == [1, 1, 0]


def test_new_figures_replace_the_old_column_in_its_place():
    blocks = grid([5, 5, 5], code=BLOCKS["code"], parcels=2).rename(columns={"demand": "Demand"})
    areas = read(blocks, "demand", "parcels", volumes=TABLE, on="code")
    assert list(areas.frame) == list(blocks)
    assert areas.demand.to_dict("list") == {"Demand": [9, 2.5, 4], "parcels": [2, 2, 2]}
    assert "no 'parcels', so the areas keep theirs" in areas.notices[0]
    assert "They have no column 'parcels'" in refusal(blocks, "parcels", volumes=TABLE, on="code")


@pytest.mark.parametrize(
    ("text", "on", "cause"),
    [
        ("code,demand\nab12,n/a\n", "code", "not a finite number in 1 of 1 rows: row 2 (ab12)"),
        ("code,demand\nab12,5\nab12,-2\n", "code", "negative"),
        ('code,demand\nab12,"1,234"\n', "code", "ambiguous"),
        ("code,demand\nab12,\n", "code", "is empty"),
        ("code,demand\nx,1\n", "code", "theirs are like 'x', and those of the areas like 'AB1 2'"),
        ("zip,demand\nc,1\n", "code", "The volumes have no column 'code'"),
        ("zip,demand\nc,1\n", "zip", "The areas have no column 'zip'"),
        ("code,demand\nc,1\n", None, "give --on with one of 'code'"),
        ("c,1\n7,2\n", "code", "no header"),
        ("lon,lat,demand\n45.15,15,1\n", None, "not swapped"),
    ],
)
def test_bad_volumes_get_their_cause(tmp_path, text, on, cause):
    assert cause in refusal(BLOCKS, volumes=write(tmp_path, text), on=on)


def test_a_table_with_one_row_to_a_key_is_counted_only_on_request():
    assert demands(read(BLOCKS, "count", volumes=keyed(["c", "c", "7", "ab12"]), on="code")) == [1, 1, 2]
    assert demands(read(BLOCKS, "count", volumes=TABLE[:3], on="code", count=True)) == [1, 1, 1]
    assert "no column 'count'" in refusal(BLOCKS.assign(count=3), "count", volumes=TABLE[:3], on="code")


def test_the_sheet_is_found_or_chosen(tmp_path):
    may, june = ([["code", "demand"], ["ab12", n], [7, n], ["c", n]] for n in (5, 6))
    assert demands(read(BLOCKS, volumes=workbook(tmp_path, notes=[["Hello"]], May=may), on="code")) == [5] * 3
    path = workbook(tmp_path, May=may, June=june)
    assert "Choose one with --volumes-layer" in refusal(BLOCKS, volumes=path, on="code")
    assert demands(read(BLOCKS, volumes=path, on="code", volumes_layer="june")) == [6] * 3


def test_errors_about_missing_demands_or_coordinates_point_to_volumes():
    assert "--volumes" in refusal(BLOCKS)
    assert "--volumes FILE --on COL" in refusal(TABLE)


@pytest.mark.parametrize("homes", [HOMES, HOMES.to_crs(4326), HOMES.set_geometry(HOMES.buffer(5))])
def test_points_and_buildings_are_added_up_in_their_polygons(homes):
    assert demands(read(BLOCKS, volumes=homes)) == [3, 4, 0]
    assert read(BLOCKS, "count", volumes=homes, count=True).frame["count"].tolist() == [2, 1, 0]


def test_points_may_come_as_a_table_in_the_crs_of_the_areas(tmp_path):
    path = tmp_path / "homes.csv.gz"
    path.write_bytes(gzip.compress(b"e,n,demand\n500010,5000010,3\n500210,5000010,4\n"))
    assert demands(read(BLOCKS, volumes=path, x="e", y="n")) == [3, 0, 4]


def test_polygons_and_points_may_share_a_file(tmp_path):
    path = tmp_path / "town.gpkg"
    BLOCKS.to_file(path, layer="blocks")
    HOMES.to_file(path, layer="homes")
    assert demands(read(path, layer="blocks", volumes=path, volumes_layer="homes")) == [3, 4, 0]


def test_a_point_in_no_polygon_is_named():
    homes = points([(10, 10), (900, 0), (0, 0)], [1, 2, 4], street="Mill Lane", number=[1, 2, 3])
    homes.loc[2, "geometry"] = None
    assert "row 1 (Mill Lane 2), row 2 (Mill Lane 3). They hold 6" in refusal(BLOCKS, volumes=homes)
    assert demands(read(BLOCKS, volumes=homes, allow_missing=True)) == [1, 0, 0]


def test_of_overlapping_polygons_the_smallest_holds_a_point():
    blocks = gpd.GeoDataFrame(geometry=[square(0, 0, 1000), square(0, 0)], crs=UTM)
    assert demands(read(blocks, volumes=HOMES)) == [4, 3]


def test_points_need_polygons():
    assert "not polygons" in refusal(HOMES, volumes=HOMES)


@settings(deadline=None, derandomize=True, max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(1, 9)), min_size=1))
def test_a_point_on_a_border_or_corner_counts_once(cells):
    cells = np.array(cells)
    blocks, homes = grid([0, 0], [0, 0]), points(cells[:, :2] * 50 - [0, 100], cells[:, 2])
    found = np.array(demands(read(blocks, volumes=homes)))
    assert found.sum() == cells[:, 2].sum()
    for total, block in zip(found, blocks.geometry, strict=True):
        assert homes["demand"][homes.within(block)].sum() <= total
        assert total <= homes["demand"][shapely.intersects(homes.geometry, block)].sum()
