"""Street layers from every source, in OpenStreetMap's words."""

import bz2
import json
import zipfile

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal
from pyproj import CRS

from geockm.inputs import read_layer
from tests.inputs.helpers import write

WGS84 = CRS(4326)
OSM = """<?xml version="1.0" encoding="UTF-8"?>
<osm version="0.6">
<node id="3" lat="47.1" lon="9.5"/><node id="1" lat="47.1" lon="9.6"/><node id="-2" lat="47.2" lon="9.6"/>
<way id="9"><nd ref="3"/><nd ref="1"/><tag k="highway" v="primary"/><tag k="name" v="Städtle"/>
  <tag k="tunnel" v="yes"/><tag k="foot" v="no"/></way>
<way id="2"><nd ref="1"/><nd ref="-2"/><tag k="waterway" v="stream"/></way>
<way id="3"><nd ref="1"/><nd ref="-2"/><tag k="power" v="line"/></way>
<way id="4"><nd ref="1"/><nd ref="-2"/><tag k="natural" v="tree_row"/></way>
<way id="5"><nd ref="3"/><nd ref="1"/><nd ref="-2"/><nd ref="3"/><tag k="building" v="yes"/></way>
<way id="6"><nd ref="3"/><nd ref="1"/><nd ref="-2"/><nd ref="3"/><tag k="highway" v="pedestrian"/>
  <tag k="area" v="yes"/><tag k="name" v="Markt"/></way>
</osm>"""


def lines(**columns):
    frame = pd.DataFrame(columns)
    return gpd.GeoDataFrame(frame, geometry=[shapely.LineString([(9, 47), (9.1, 47)])] * len(frame), crs=4326)


def tags(source):
    layer = read_layer(source, WGS84)
    assert_geodataframe_equal(read_layer(layer, WGS84), layer)  # as a saved plan's streets are read again
    return [row.dropna().to_dict() for _, row in layer.drop(columns="geometry").iterrows()]


@pytest.mark.parametrize("name", ["town.osm", "town.osm.bz2"])
def test_an_extract_gives_its_ways_and_the_rims_of_its_squares(tmp_path, name):
    path = write(tmp_path, OSM, name)
    if path.suffix == ".bz2":
        path.write_bytes(bz2.compress(path.read_bytes()))
    assert tags(path) == [
        {"highway": "primary", "name": "Städtle", "tunnel": "yes", "foot": "no"},
        {"other": "waterway"},
        {"other": "power"},
        {"other": "other"},
        {"highway": "pedestrian", "area": "yes", "name": "Markt"},
    ]
    assert set(read_layer(path, WGS84).geom_type) == {"LineString"}


def test_geofabriks_download_gives_its_roads(tmp_path):
    roads = lines(fclass=["motorway", "track_grade2", "rail"], tunnel=["T", "F", "F"])
    roads.to_file(tmp_path / "gis_osm_roads_free_1.shp")
    roads[:1].to_file(tmp_path / "gis_osm_railways_free_1.shp")
    with zipfile.ZipFile(tmp_path / "free.zip", "w") as archive:
        for file in tmp_path.glob("gis_*"):
            archive.write(file, file.name)
    assert tags(tmp_path / "free.zip") == [
        {"highway": "motorway", "tunnel": "yes"},
        {"highway": "track", "tunnel": "no"},
        {"other": "railway", "tunnel": "no"},
    ]


@pytest.mark.parametrize("stored", [list, str, json.dumps])
def test_osmnx_lists_are_joined(stored):
    layer = lines(
        highway=[stored(["motorway", "motorway_link"]), "path"], name=[stored(["A1", "Ann's"]), None]
    )
    assert tags(layer) == [{"highway": "motorway;motorway_link", "name": "A1;Ann's"}, {"highway": "path"}]


@pytest.mark.parametrize("suffix", [".parquet", ".gpkg"])
def test_overtures_nested_columns_are_read(tmp_path, suffix):
    nested = {
        "names": [{"primary": "High Street"}, None, None, None],
        "road_flags": [[{"values": ["is_tunnel"]}], [{"values": ["is_under_construction"]}], None, None],
        "access_restrictions": [
            [{"access_type": "denied", "when": {"mode": ["bicycle", "foot"]}}],
            None,
            [{"access_type": "denied", "when": {"mode": ["foot"], "during": "22:00-06:00"}}],
            None,
        ],
    }
    if suffix == ".gpkg":
        nested = {key: [cell and json.dumps(cell) for cell in cells] for key, cells in nested.items()}
    kinds = {"subtype": ["road"] * 3 + ["rail"], "class": ["primary", "service", "unknown", "tram"]}
    layer, path = lines(**kinds, **nested), tmp_path / f"segments{suffix}"
    layer.to_file(path) if suffix == ".gpkg" else layer.to_parquet(path)
    assert tags(path) == [
        {"highway": "primary", "name": "High Street", "tunnel": "yes", "foot": "no"},
        {"highway": "construction"},
        {"highway": "road"},
        {"other": "railway"},
    ]


def test_a_towns_own_layer_and_a_line_drawn_by_hand_are_plain_streets():
    own = lines(**{"class": ["A"], "barrier": ["no"], "other": ["x"], "STREET_NAME": ["Mill Lane"]})
    assert tags(own) == [{"name": "Mill Lane"}]
    assert tags(lines(osm_id=["1", None], highway=["path", None])) == [{"highway": "path"}, {}]
