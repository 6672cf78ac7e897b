"""From shapes in any CRS to centroids in metres, neighbours and outlines."""

from geockm.geometry.plane import Plane, geographic_order, near
from geockm.geometry.prepared_areas import Ground, survey
from geockm.geometry.streets.street_neighbours import walkable

__all__ = ["Ground", "Plane", "geographic_order", "near", "survey", "walkable"]
