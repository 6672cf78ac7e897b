"""Rounds for a phone: a waypoint for each stop, and a track for each round."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree as ET

import geopandas as gpd
import shapely

from geockm.address_runs import AddressBook, Texts, members
from geockm.errors import OutputError
from geockm.geometry.arrays import Index
from geockm.outputs.saving.fingerprint import MARK
from geockm.outputs.saving.safety import staged
from geockm.plan_data import PlanData

Spot = tuple[str, str]

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write_gpx(plan: PlanData, path: Path, territories: Sequence[int]) -> list[str]:
    """Write the territories at these positions, or else all, and return the notices.

    GDAL's driver will not do: it cannot append, and pyogrio writes one layer at a time.
    """
    if plan.areas.crs is None or plan.areas.crs.geodetic_crs is None:
        raise OutputError("GPX needs positions on Earth, but this plan is planar. Give its CRS with --crs.")
    names = [f"Territory {name}" for name in plan.territories["territory"]]
    chosen, rounds, labels = territories or range(plan.n_territories), members(plan), AddressBook(plan).labels
    tracks = {}
    if plan.routes is not None:
        routes = plan.routes.set_index("territory").geometry.reindex(plan.territories["territory"])
        tracks = {names[territory]: _degrees(routes.iloc[[territory]]) for territory in chosen}

    root = ET.Element("gpx", version="1.1", creator=MARK, xmlns="http://www.topografix.com/GPX/1/1")
    if plan.depots is not None:
        for depot in dict.fromkeys(track[0] for track in tracks.values()):
            _add(root, "wpt", depot, name="Depot", type="Depot")
    for territory in chosen:
        _add_stops(root, plan, rounds[territory], labels, names[territory])
    for name, track in tracks.items():
        segment = ET.SubElement(_add(root, "trk", name=name), "trkseg")
        for spot in track:
            _add(segment, "trkpt", spot)
    ET.indent(root, "")
    with staged(path) as draft:
        ET.ElementTree(root).write(draft, "UTF-8", xml_declaration=True)
    return ["The GPX file has waypoints but no tracks, since rounds need --streets."] * (plan.routes is None)


def _add_stops(root: ET.Element, plan: PlanData, rows: Index, labels: Texts, territory: str) -> None:
    rows = rows if plan.located is None else rows[plan.located[rows]]
    stops = plan.areas.iloc[rows]
    minutes = stops["minute"].tolist() if "minutes" in plan.territories else None
    for at, spot in enumerate(_degrees(stops.geometry.representative_point())):
        stop = "" if plan.routes is None else f"{at + 1}. "
        when = f", minute {minutes[at]:.0f}" if minutes else ""
        _add(root, "wpt", spot, name=f"{stop}{labels[rows[at]]}", desc=territory + when, type=territory)


def _degrees(shapes: gpd.GeoSeries) -> list[Spot]:
    """The longitude, from -180 up to but not 180 as GPX has it, and the latitude of every vertex."""
    vertices = shapely.get_coordinates(shapes.to_crs(4326).to_numpy()).round(6).tolist()
    return [(f"{(lon + 180) % 360 - 180:.6f}", f"{lat:.6f}") for lon, lat in vertices]


def _add(parent: ET.Element, tag: str, spot: Spot | None = None, **texts: str) -> ET.Element:
    element = ET.SubElement(parent, tag, {"lat": spot[1], "lon": spot[0]} if spot else {})
    for child, text in texts.items():
        ET.SubElement(element, child).text = _NOT_IN_XML.sub(" ", text)
    return element
