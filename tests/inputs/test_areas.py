"""Columns, ids and rows of areas, whatever their source."""

import pandas as pd
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

from geockm.errors import InputError
from geockm.inputs import read_areas, read_keys, read_layer
from geockm.options import Reading
from tests.inputs.helpers import demands, feature, geojson, read, refusal, write
from tests.support import UTM, grid, points


def test_the_callers_frame_and_index_are_kept():
    frame = grid(["1", "2"], name=["a", "b"]).set_axis(["p", "q"]).rename_geometry("shape")
    before = frame.copy()
    areas = read(frame, crs="planar")
    assert_geodataframe_equal(frame, before)
    assert areas.frame.crs is None
    assert areas.demand["demand"].to_dict() == {"p": 1, "q": 2}
    assert areas.describe([1]) == "row q (b)"


def test_a_plain_frame_gets_points_and_is_left_alone():
    frame = pd.DataFrame({"Lng": [13.4], "Lat": [52.5], "demand": [1], 2024: ["x"], "geometry": ["flat"]})
    areas = read(frame)
    assert areas.frame.geometry.tolist() == [shapely.Point(13.4, 52.5)]
    assert areas.frame["geometry"].tolist() == ["flat"]
    assert len(frame.columns) == 5


def test_shapes_in_a_plain_frame_keep_their_crs():
    assert read(pd.DataFrame(grid([1]))).frame.crs == UTM


def test_a_repeated_index_falls_back_on_row_numbers():
    areas = read(pd.concat([grid([1]), grid([2])]))
    assert areas.ids.tolist() == [1, 2]
    assert demands(areas) == [1, 2]


def test_names_match_whatever_their_case_or_spaces():
    frame = grid([1], **{" Small Parcels": [2]}).rename(columns={"demand": " Demand"})
    assert list(read(frame, "demand", "small_parcels").demand) == [" Demand", " Small Parcels"]
    assert "twice" in refusal(frame, "demand", "DEMAND")


def test_an_unknown_column_gets_a_list():
    frame = grid([1], letters=["3"], street=["Mill Lane"])
    assert "numeric columns are: 'demand', 'letters'. " in refusal(frame, "parcels")
    with pytest.raises(InputError, match=r"'demand', 'letters', 'street'\.$"):
        read(frame).values("ward")


def test_count_is_one_unless_a_column_has_that_name():
    assert demands(read(grid([5, 5]), "count")) == [1, 1]
    assert demands(read(grid([5], Count=[3]), "count")) == [3]
    assert demands(read(grid([5], Count=[3]), "count", count=True)) == [1]


@pytest.mark.parametrize(
    ("ids", "cause"), [(["a", " a"], "duplicates, such as 'a'"), (["a", ""], "is empty")]
)
def test_poor_ids_are_a_notice_by_default_and_an_error_if_asked_for(ids, cause):
    frame = grid([1, 1], ID=ids)
    areas = read(frame)
    assert areas.id_column is None
    assert cause in areas.notices[0]
    assert cause in refusal(frame, id="id")


@pytest.mark.parametrize(
    ("street", "number"),
    [
        ("addr:street", "addr:housenumber"),
        ("Straße", "Haus-Nr."),
        ("STREET_NAME", "No"),
        ("addr_stree", "addr_house"),
    ],
)
def test_an_area_goes_by_its_label_or_name_or_address(street, number):
    columns = {street: ["Mill Lane", "Mill Lane", "Elm Row", None], number: [2, 4, None, 7]}
    frame = grid([1] * 4, **columns, name=["Inn", None, None, None], flat=[None, "b", None, None])
    areas = read(frame.set_axis([0, 0, 1, 1]))
    assert areas.names.fillna("-").tolist() == ["Inn", "Mill Lane 4", "Elm Row", "-"]
    assert areas.addresses["number"].fillna("-").tolist() == ["2", "4", "-", "7"]
    assert read(frame, label=(number, "flat")).names.tolist() == ["2", "4 b", "Elm Row", "7"]
    assert "no column 'floor'" in refusal(frame, label=("floor",))


def test_door_times_are_read_like_a_demand():
    frame = grid([1, 2], Seconds=["30,5", "12"])
    assert read_areas(frame, Reading(), ["demand"], door="seconds").door.tolist() == [30.5, 12]
    with pytest.raises(InputError, match="negative"):
        read_areas(frame.assign(Seconds=-1), Reading(), ["demand"], door="seconds")


def test_where_no_demand_is_needed_areas_count_unless_they_have_one():
    assert demands(read_areas(grid([5]), Reading(), None)) == [5]
    assert demands(read_areas(grid([5]).drop(columns="demand"), Reading(), None)) == [1]


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".shp", ".fgb"])
@pytest.mark.parametrize("stored", ["float32", "float64"])
def test_float32_demands_are_the_decimals_that_they_stood_for(tmp_path, suffix, stored):
    meant = [0, 0.001, 0.1, 0.7, 12.35, 20_000.1, 100_000.125, 2**30]
    frame = grid(meant).astype({"demand": "float32"}).astype({"demand": stored})
    assert demands(read(frame)) == meant
    frame[:-2].to_file(tmp_path / f"town{suffix}")
    assert sorted(demands(read(tmp_path / f"town{suffix}"))) == meant[:-2]


def test_keys_compare_across_files():
    frame = grid(
        [1] * 4, id=["a", "A", "07", "7"], ward=[3.0, None, 3.5, 4], office=["North", "north ", "North", ""]
    )
    areas = read(frame)
    assert areas.values("id").tolist() == ["a", "A", "07", "7"]
    assert areas.values("ward").fillna("-").tolist() == ["3", "-", "3.5", "4"]
    assert areas.values("office").fillna("-").tolist() == ["North", "North", "North", "-"]


@pytest.mark.parametrize("shape", [None, shapely.Polygon(), shapely.Point(-1.7e308, -1.7e308)])
def test_a_row_without_geometry_needs_leave(shape):
    frame = grid([1, 1], id=["a", "b"])
    frame.loc[1, "geometry"] = shape
    assert "missing in 1 of 2 rows: id b. " in refusal(frame)
    assert read(frame, allow_missing=True).located.tolist() == [True, False]
    assert "No row has a geometry" in refusal(frame[1:], allow_missing=True)


@pytest.mark.parametrize(
    ("source", "cause"),
    [(grid([1])[:0], "no rows"), ([1, 2], "not list"), (grid([1])[["demand", "demand"]], "Several columns")],
)
def test_what_cannot_be_areas_is_refused(source, cause):
    assert cause in refusal(source)


def test_keys_are_read_from_a_table_without_shapes(tmp_path):
    keys = read_keys(
        write(tmp_path, "Rounds 2024\nID;Territory\n007;ann\nB;Ann\n\nC;Ann\n"), ["id", "territory"]
    )
    assert keys.to_dict("list") == {"ID": ["007", "B", "C"], "Territory": ["Ann"] * 3}


STREET = points([(0, 0)]).set_geometry(
    [shapely.LineString([(500_000, 5_000_000), (500_100, 5_000_000)])], crs=UTM
)


@pytest.mark.parametrize(
    "streets",
    [
        STREET.to_crs(3857),
        STREET.set_crs(None, allow_override=True),
        STREET.to_crs(4326).set_crs(None, allow_override=True),
    ],
)
def test_streets_arrive_in_the_crs_of_the_areas(streets):
    layer = read_layer(streets, STREET.crs)
    assert layer.crs == UTM
    assert layer.geometry[0].equals_exact(STREET.geometry[0], 1e-3)


def test_streets_for_planar_areas_are_planar(tmp_path):
    assert read_layer(geojson(tmp_path, [feature()]), None).crs is None


def test_streets_that_cannot_be_placed_are_refused(tmp_path):
    path = write(tmp_path, 'wkt\n"LINESTRING (5000 0, 6000 0)"\n')
    with pytest.raises(InputError, match=r"Cannot use the barriers\. They state no CRS"):
        read_layer(path, STREET.to_crs(4326).crs, "barriers")


def test_the_layer_of_lines_holds_the_streets(tmp_path):
    grid([1]).to_file(tmp_path / "town.gpkg", layer="land")
    STREET.to_file(tmp_path / "town.gpkg", layer="roads")
    assert read_layer(tmp_path / "town.gpkg", STREET.crs).geom_type.tolist() == ["LineString"]
    with pytest.raises(InputError, match="could hold the barriers"):
        read_layer(tmp_path / "town.gpkg", STREET.crs, "barriers")
