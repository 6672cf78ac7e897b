"""Small plans for the tests of maps and handouts. They are judged, not searched for, so they never vary."""

import re
import shutil
import subprocess

import geopandas as gpd
import shapely

import geockm
from tests.support import EAST, NORTH, UTM, grid, need

ODD_TEXTS = [
    "O'Hara `x`",
    "{{7*7}} {% x",
    "<b>bold</b> &amp;",
    "</script><!--<script>",
    "$\\alpha$ =1+1",
    "鳥取 Kraków",
]


def town(**columns):
    """Two rows of three squares, with a territory for each column: loads 90, 140 and 30."""
    usual = {
        "id": ["A1", "B1", "C1", "A2", "B2", "C2"],
        "name": ["Mill Lane", "Market", "Quay", "Église", "Market Hall", None],
        "territory": [1, 2, 3, 1, 2, 3],
    }
    return grid([40, 60, 10], [50, 80, 20], **usual | columns)


def judged(areas=None, **options):
    return geockm.check(town() if areas is None else areas, **{"capacity": 150} | options)


def as_points(areas):
    return areas.set_geometry(areas.centroid)


def as_lines(areas):
    """Each square's diagonal and eastern side, so that neighbours touch."""
    lines = [[(w, s), (e, n), (e, s)] for w, s, e, n in areas.bounds.to_numpy()]
    return areas.set_geometry(shapely.linestrings(lines), crs=areas.crs)


def in_degrees(areas, longitude, latitude):
    """The same shapes on the ground, with the middle square at another place on Earth."""
    local = f"+proj=laea +lon_0={longitude} +lat_0={latitude} +x_0={EAST + 150} +y_0={NORTH}"
    return areas.set_crs(local, allow_override=True).to_crs(4326)


def lines(*paths):
    return gpd.GeoDataFrame(
        geometry=[shapely.LineString([(EAST + x, NORTH + y) for x, y in path]) for path in paths], crs=UTM
    )


def pdf_pages(path):
    """Each page's text as Poppler reads it, with single spaces."""
    need(shutil.which("pdftotext"), "Poppler's pdftotext")
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8")
    return [re.sub(" +", " ", page) for page in text.split("\f")[:-1]]


KINDS = {
    "polygons": judged,
    "points": lambda: judged(as_points(town())),
    "lines": lambda: judged(as_lines(town())),
    "planar": lambda: judged(town().set_crs(None, allow_override=True), crs="planar"),
    "feet": lambda: judged(in_degrees(town(), -74, 40.7).to_crs(2263)),
    "antimeridian": lambda: judged(in_degrees(town(), 180, -17)),
    "pole": lambda: judged(in_degrees(town(), 30, 89)),
}
