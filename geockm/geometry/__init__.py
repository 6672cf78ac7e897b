"""From shapes in any CRS to centroids in metres, neighbours and outlines."""

from geockm.geometry.plane import Plane, geographic_order, near
from geockm.geometry.preparation import prepare
from geockm.geometry.prepared_areas import PreparedAreas
from geockm.geometry.streets.walkable import select_walkable

__all__ = ["Plane", "PreparedAreas", "geographic_order", "near", "prepare", "select_walkable"]
