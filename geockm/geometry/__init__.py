"""From shapes in any CRS to centroids in metres, neighbours and outlines."""

from typing import Any

from geockm.geometry.plane import Plane, geographic_order, near
from geockm.geometry.prepared_areas import PreparedAreas, prepare
from geockm.geometry.streets.street_neighbours import walkable

__all__ = ["Ground", "Plane", "PreparedAreas", "geographic_order", "near", "prepare", "survey", "walkable"]

Ground = PreparedAreas


def survey(*args: Any, labels: object = None, **options: Any) -> PreparedAreas:  # noqa: ANN401, ARG001
    """The former name of `prepare`."""
    return prepare(*args, **options)
