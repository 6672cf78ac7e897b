import pickle

import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely

from geockm.geometry import Plane, geographic_order, near
from tests.geometry.support import ground, layer
from tests.support import points

GEOD = pyproj.Geod(ellps="WGS84")


def rosette(lon, lat, metres=1000, count=12):
    """A point, and others at a true distance around it."""
    x, y, _ = GEOD.fwd([lon] * count, [lat] * count, np.arange(count) * 360 / count + 7, [metres] * count)
    return gpd.GeoSeries.from_xy([lon, *x], [lat, *y], crs=4326)


@pytest.mark.parametrize(
    ("lon", "lat", "crs"),
    [
        (21, 52, 4326),
        (21, 52, 3857),
        (21, 52, 4979),
        (-74, 40.7, 2263),  # US feet
        (2.3, 48.8, 27572),  # grads from the meridian of Paris
        (2.3, 48.8, 4807),
        (-0.1, 51.5, 7405),  # with a vertical datum
        (179.999, -17, 4326),
        (30, 89.999, 4326),
        (0, -90, 3031),
    ],
)
def test_metres_are_true_in_any_crs_and_place(lon, lat, crs):
    shapes = rosette(lon, lat).to_crs(crs)
    plane = pickle.loads(pickle.dumps(Plane.fit(shapes)))
    flat = plane.project(shapes)
    assert shapely.distance(flat[0], flat[1:]) == pytest.approx(1000, rel=3e-4)
    assert plane.error < 1e-5
    assert shapely.distance(plane.project(plane.restore(flat)), flat).max() < 0.2


def test_planar_coordinates_stay_as_they_are():
    shapes = gpd.GeoSeries([shapely.Point(0.00012, 7, 9)])
    plane = Plane.fit(shapes)
    assert plane.globe is None
    assert plane.restore(plane.project(shapes)).iloc[0] == shapely.Point(0.00012, 7)


def test_the_error_on_a_continent_is_what_distances_suffer():
    shapes = rosette(20, 0, metres=3_000_000)
    plane = Plane.fit(shapes)
    step = rosette(shapes.x.iloc[1], shapes.y.iloc[1], count=90)
    flat = plane.project(step)
    assert plane.error == pytest.approx(abs(shapely.distance(flat[0], flat[1:]) / 1000 - 1).max(), rel=0.05)


def test_the_far_side_of_the_earth_has_a_place():
    shapes = gpd.GeoSeries.from_xy([0, 0, 180], [0, 0, 0], crs=4326)
    assert np.isfinite(ground(shapes).xy).all()


@pytest.mark.parametrize(
    ("lon", "lat", "turn"), [(180, -17, 0), (180, -17, 360), (0, 90, 0), (50, -89.999, 0)]
)
def test_outlines_hold_their_points_across_the_antimeridian_and_the_poles(lon, lat, turn):
    shapes = rosette(lon, lat).iloc[1:]
    if turn:
        shapes = gpd.GeoSeries.from_xy(shapes.x % turn, shapes.y, crs=4326)
    outline = ground(shapes).outlines(np.zeros(12, int)).iloc[0]
    assert shapes.intersects(outline).all()
    assert not outline.intersects(shapely.Point(90, lat - np.sign(lat)))
    assert not outline.intersects(shapely.Point(0, -17))


def test_near_keeps_what_lies_among_and_around_the_areas():
    streets = layer([(0, 0), (9, 9)], [(1500, 0), (1500, 9)], [(-9e4, 5), (9e4, 5)], [(3e4, 0), (3e4, 9)])
    areas = points([(0, 0), (100, 100)])
    for crs in (areas.crs, 4326):
        found = near({"streets": streets.geometry.to_crs(crs)}, areas.geometry.to_crs(crs))
        assert found["streets"].index.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("centres", "order"),
    [
        ([(9, 0), (0, 1), (10, 10), (1, 9)], [3, 2, 1, 0]),
        ([(5, 0), (1, 0), (3, 0)], [1, 2, 0]),
        ([(0, 1), (0, 5), (0, 3)], [1, 2, 0]),
        ([(4, 4)], [0]),
    ],
)
def test_territories_are_ordered_as_a_page_is_read(centres, order):
    assert geographic_order(np.array(centres, float)).tolist() == order
