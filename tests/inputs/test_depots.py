"""Depots, as positions and as layers."""

import pytest
import shapely

from geockm.errors import InputError
from geockm.inputs import as_position, read_depots
from tests.inputs.helpers import read, write
from tests.support import EAST, NORTH, UTM, grid, points

TOWN = read(grid([1, 1, 1], Office=["North", "South", "South"]))


@pytest.mark.parametrize(
    "depot", ["15,45.1535", " 15.0, 45.1535", "(15; 45,1535)", (15, 45.1535), [15, 45.1535]]
)
def test_a_position_is_in_degrees(depot):
    depots = read_depots(depot, TOWN, by="office")
    assert depots.crs == UTM
    assert list(depots) == ["geometry"]
    assert depots.distance(shapely.Point(EAST, NORTH)).tolist() == [pytest.approx(0, abs=10)]


def test_a_file_is_no_position():
    assert as_position("-73.7,40.7") == (-73.7, 40.7)
    assert as_position("2024.csv") is None


def test_planar_areas_take_x_and_y():
    planar = read(grid([1]), crs="planar")
    assert read_depots(f"{EAST},{NORTH}", planar).geometry.tolist() == [shapely.Point(EAST, NORTH)]


def test_each_group_has_its_point():
    layer = points([(3, 0), (2, 0), (1, 0)], office=["west", "south ", "north"]).to_crs(4326)
    depots = read_depots(layer, TOWN, by="office")
    assert depots["Office"].tolist() == ["North", "South"]
    assert (depots.geometry.x - EAST).round().tolist() == [1, 2]


@pytest.mark.parametrize(
    ("depot", "by", "cause"),
    [
        ("45.15,15", None, "seem swapped. The longitude, or x, comes first: 15,45.15"),
        (points([(NORTH - EAST, EAST - NORTH)]), None, "seem swapped"),
        (f"{EAST},{NORTH}", None, "not a longitude and a latitude"),
        ("15,0,45,15", None, "takes LON,LAT"),
        ("15,0,45", None, "takes LON,LAT"),
        ("45°09'N 15°E", None, "takes LON,LAT"),
        ((15, float("nan")), None, "takes LON,LAT"),
        (points([(0, 0), (1, 1)]), None, "holds 2 places"),
        (points([(0, 0), (1, 1)]), "office", "in a column 'office'"),
        (points([(0, 0)], office="North"), "office", "no point for Office South"),
        (points([(0, 0)] * 3, office=["North", "South", "south"]), "office", "more than one point"),
    ],
)
def test_a_bad_depot_gets_its_cause(depot, by, cause):
    with pytest.raises(InputError, match=cause):
        read_depots(depot, TOWN, by)


def test_a_swapped_table_is_caught_on_or_off_the_globe(tmp_path):
    tokyo = read(write(tmp_path, "lon,lat,demand\n139.7,35.6,1\n"))
    with pytest.raises(InputError, match="seem swapped"):
        read_depots(write(tmp_path, "lon,lat\n35.6,139.7\n", "depot.csv"), tokyo)
