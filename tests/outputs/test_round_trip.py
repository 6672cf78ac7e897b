"""Odd tables come out of every format as they went in."""

import datetime as dt
import json
import re
import tempfile
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

import geockm
from geockm.errors import OutputError
from geockm.outputs.saving.safety import PLAN
from tests.outputs.handmade import save, saved_areas, saved_columns
from tests.support import grid

ODD = [
    "007",
    "1E5",
    "NA",
    " a ",
    "=1+1",
    "-3,5",
    "@x",
    "[1,2]",
    '{"a":1}',
    "a\r\nb",
    "_x0041_",
    "#N/A",
    "境港",
]
TEXTS = st.sampled_from(ODD) | st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=30)
TIMES = st.datetimes(dt.datetime(1700, 1, 1), dt.datetime(2200, 1, 1))
KINDS = {
    "str": TEXTS,
    "Int64": st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9),
    "UInt64": st.integers(0, 2**64 - 1),
    "float64": st.floats(allow_nan=False) | st.floats(1, 1e6),
    "boolean": st.booleans(),
    "datetime64[us]": TIMES,
    "datetime64[ms]": TIMES.map(lambda time: time.replace(microsecond=time.microsecond // 1000 * 1000)),
    "category": TEXTS,
    "object": st.dates(dt.date(1, 1, 1)),
}
COLUMNS = st.sampled_from(list(KINDS)).flatmap(
    lambda kind: st.tuples(st.just(kind), st.lists(st.none() | KINDS[kind], min_size=3, max_size=3))
)
NAMES = st.sampled_from(
    ["fid", "OGC_FID", "a:b", "geom", "Name", "name", "WKT", "Territory", "a b", "é", "住所の名前", 'q"q']
)


def same(given_value, saved, suffix):
    """Whether `saved` is the value, or the text that spells it exactly."""
    if given_value is None:
        return saved in (None, "")
    if isinstance(given_value, str):
        spelled = {".csv": re.sub(r"^'(?=\s*[=+@-])", "", saved or ""), ".xlsx": unescape(saved or "")}
        return (
            given_value.strip(" ") == (saved or "")
            if suffix == ".shp"
            else given_value in (saved, spelled.get(suffix))
        )
    if isinstance(given_value, bool):
        return saved in (given_value, str(given_value).lower())
    if isinstance(given_value, dt.date):
        saved = dt.datetime.fromisoformat(str(saved)).replace(tzinfo=None)
        return saved == dt.datetime.fromisoformat(str(given_value))
    if isinstance(given_value, int):
        return not isinstance(saved, float) and int(saved) == given_value
    return float(saved) == (pytest.approx(given_value, rel=1e-9, abs=0) if suffix == ".shp" else given_value)


@pytest.mark.parametrize("suffix", PLAN.suffixes)
@settings(deadline=None, derandomize=True, max_examples=30, database=None)
@given(st.dictionaries(NAMES, COLUMNS, min_size=1, max_size=4))
def test_every_column_and_value_arrives(suffix, table):
    frame = grid([1, 2, 3], **{name: pd.Series(values, dtype=kind) for name, (kind, values) in table.items()})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"plan{suffix}")
        try:
            notices = " ".join(save(path, frame).notices)
        except OutputError as error:
            refusal = str(error)
        else:
            refusal, saved = None, saved_columns(path)
    if refusal:
        assert refusal.startswith("A shapefile would cut values of")
        assert any(kind in ("Int64", "UInt64", "float64") for kind, _ in table.values())
        return
    assert [int(territory) for territory in saved["territory"]] == [1, 1, 2]
    for (name, (_, values)), (saved_name, column) in zip(
        table.items(), list(saved.items())[1:], strict=False
    ):
        assert saved_name == name or f"{name!r} as {saved_name!r}" in notices
        assert all(same(*pair, suffix) for pair in zip(values, column, strict=True)), (values, column)


@pytest.mark.parametrize("suffix", PLAN.suffixes)
@settings(deadline=None, derandomize=True, max_examples=8, database=None)
@given(st.lists(st.tuples(st.floats(-180, 180), st.floats(-90, 90)), min_size=3, max_size=3))
def test_coordinates_keep_every_bit(suffix, xy):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"plan{suffix}")
        save(path, gpd.GeoDataFrame(geometry=shapely.points(xy), crs=4326))
        if suffix in (".csv", ".xlsx"):
            shapes = shapely.from_wkt(saved_columns(path)["WKT"])
        else:
            shapes = saved_areas(path).geometry
    assert np.array_equal(shapely.get_coordinates(shapes), xy)


@pytest.mark.parametrize("suffix", PLAN.suffixes)
def test_geockm_reads_back_what_it_saved(tmp_path, suffix):
    frame = grid([10, 20, 30], code=["007", "=1+1", "境港"])
    frame["geometry"] = frame.segmentize([100, 0.07, 100])  # too long for a spreadsheet's cell
    save(path := tmp_path / f"plan{suffix}", frame)
    areas = geockm.check(path, capacity=30).areas
    assert areas.drop(columns="geometry").to_dict("list") == {
        "demand": [10, 20, 30],
        "code": ["007", "=1+1", "境港"],
        "territory": [1, 1, 2],
    }
    assert areas.to_crs(frame.crs).hausdorff_distance(frame, align=False).max() < 1e-6


@pytest.mark.parametrize("suffix", PLAN.suffixes)
def test_the_keys_of_a_geopackage_and_of_geojson_features_arrive(tmp_path, suffix):
    frame = grid([1, 2, 3], id=list("abc"))
    frame.assign(fid=[7, 20, 31]).to_file(tmp_path / "town.gpkg")
    collection = json.loads(frame.set_axis([7, 20, 31]).to_json(to_wgs84=True))
    (tmp_path / "town.geojson").write_text(json.dumps(collection))
    for source, key in (("town.gpkg", "fid"), ("town.geojson", "feature_id")):
        geockm.assign(tmp_path / source, capacity=9).to_file(path := tmp_path / f"{key}{suffix}")
        saved = saved_columns(path)
        assert (list(map(int, saved[key])), saved["id"]) == ([7, 20, 31], list("abc"))
