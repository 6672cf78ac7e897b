"""Rounds for a phone: a waypoint for each stop, and a track for each round."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree as ET

import geopandas as gpd
import numpy as np
import shapely

from geockm.address_runs import AddressBook, members
from geockm.errors import OutputError
from geockm.outputs.cartography import captions
from geockm.outputs.saving.fingerprint import MARK
from geockm.outputs.saving.safety import staged

if TYPE_CHECKING:
    from geockm.plan_data import PlanData

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write_gpx(plan: PlanData, path: Path, territories: Sequence[int]) -> list[str]:
    """Write the territories at these positions, or else all, and return the notices.

    GDAL's driver will not do: it cannot append, and pyogrio writes one layer at a time.
    """
    if plan.areas.crs is None or plan.areas.crs.geodetic_crs is None:
        raise OutputError("GPX needs positions on Earth, but this plan is planar. Give its CRS with --crs.")
    names, labels = captions.texts(plan.territories["territory"]), AddressBook(plan).labels
    rounds = members(plan)
    chosen = territories or range(plan.n_territories)
    root = ET.Element("gpx", version="1.1", creator=MARK, xmlns="http://www.topografix.com/GPX/1/1")
    for depot in [] if plan.depots is None else _degrees(plan.depots.geometry):
        _describe(_point(root, "wpt", *depot), name="Depot", type="Depot")
    for territory in chosen:
        rows = rounds[territory]
        minutes = plan.areas["minute"].to_numpy()[rows] if "minutes" in plan.territories else None
        for at, spot in enumerate(_degrees(plan.areas.geometry.iloc[rows].representative_point())):
            stop, name = "" if plan.routes is None else f"{at + 1}. ", f"Territory {names[territory]}"
            when = "" if minutes is None else f", minute {minutes[at]:.0f}"
            _describe(
                _point(root, "wpt", *spot), name=f"{stop}{labels[rows[at]]}", desc=name + when, type=name
            )
    if plan.routes is not None:
        routes = plan.routes.set_index("territory").geometry.reindex(plan.territories["territory"])
        for territory in chosen:
            track = ET.SubElement(root, "trk")
            _describe(track, name=f"Territory {names[territory]}")
            segment = ET.SubElement(track, "trkseg")
            for spot in _degrees(routes.iloc[[territory]]):
                _point(segment, "trkpt", *spot)
    ET.indent(root, "")
    with staged(path) as draft:
        ET.ElementTree(root).write(draft, "UTF-8", xml_declaration=True)
    return ["The GPX file has waypoints but no tracks, since rounds need --streets."] * (plan.routes is None)


def _degrees(shapes: gpd.GeoSeries) -> list[list[float]]:
    """The longitude, from -180 up to but not 180 as GPX has it, and the latitude of every vertex."""
    lon, lat = shapely.get_coordinates(shapes.to_crs(4326).to_numpy()).round(6).T
    return list(np.column_stack([(lon + 180) % 360 - 180, lat]).tolist())


def _point(parent: ET.Element, tag: str, lon: float, lat: float) -> ET.Element:
    return ET.SubElement(parent, tag, lat=f"{lat:.6f}", lon=f"{lon:.6f}")


def _describe(element: ET.Element, **texts: str) -> None:
    for tag, text in texts.items():
        ET.SubElement(element, tag).text = _NOT_IN_XML.sub(" ", text)
