"""Small inputs that can be checked by hand, for every test module."""

import os
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
import shapely

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "sample_data" / "areas.geojson"
UTM = "EPSG:32633"
EAST, NORTH = 500_000, 5_000_000


def need(present, what):
    """Skip a test on a machine without `what`. In CI, where all is installed, fail instead."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def square(x, y, side=100):
    """A square with its lower left corner x metres east and y north of a fixed spot."""
    return shapely.box(EAST + x, NORTH + y, EAST + x + side, NORTH + y + side)


def grid(*rows, **columns):
    """Squares 100 m wide with the given demands, row by row from the north; None leaves a hole."""
    cells = [(x, -y, d) for y, row in enumerate(rows) for x, d in enumerate(row) if d is not None]
    shapes = [square(100 * x, 100 * y) for x, y, _ in cells]
    return gpd.GeoDataFrame({"demand": [d for *_, d in cells], **columns}, geometry=shapes, crs=UTM)


def points(xy, demand=1, **columns):
    """Points at the given metres from a fixed spot."""
    shapes = shapely.points(np.asarray(xy, float) + np.array([EAST, NORTH]))
    demand = np.broadcast_to(demand, len(shapes)).copy()
    return gpd.GeoDataFrame({"demand": demand, **columns}, geometry=shapes, crs=UTM)
