"""Which rows have no place to plan with: those without a position, and strays far from all others."""

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from pyproj import CRS

from geockm.inputs import crs as coordinates
from geockm.inputs.column_lookup import Rows, find_column, sole_match, to_keys, to_labels
from geockm.inputs.crs import Positions, in_metres
from geockm.inputs.positions import NoPositionsError
from geockm.inputs.table import Table
from geockm.options import Reading

GAP_M = 200_000
GAP_EXTENTS = 20
"""A stray is more than `GAP_M` from the other rows, and more than so many times their extent."""

ONE_IN = 100
"""More far rows than one in so many are a place of their own."""

_ORIGIN_GAP_M = 100_000  # less will do for (0, 0), where geocoders put what they cannot find


def locate(
    table: Table, reading: Reading, rows: Rows, by: str | None, *, saved: bool
) -> tuple[CRS | None, NDArray[np.bool_]]:
    """The CRS, and the rows that have a place in it."""
    frame, xy = table.frame, coordinates.positions(table)
    missing = np.isnan(xy[:, 0])
    if missing.all():
        raise NoPositionsError("No row has a geometry or coordinates.")
    crs = coordinates.resolve_crs(table, reading.crs, xy)
    off = coordinates.off_globe(xy, crs)
    placed = ~(missing | off)
    sound = np.where(placed[:, None], xy, np.nan)
    coordinates.check_positions(sound, crs, rows, allow_far=reading.allow_far or saved)

    far = np.zeros_like(placed)
    if not reading.allow_far and (reading.allow_missing or not saved):
        groups = np.zeros(len(frame)) if by is None else to_labels(frame[find_column(frame, by)])
        far[placed] = _strays(frame.geometry.to_numpy()[placed], crs, pd.factorize(groups)[0][placed])
        if saved and (territory := sole_match(frame, reading.territory or "territory")) is not None:
            far &= to_keys(frame[territory]).isna().to_numpy()  # only those that the plan left out

    def refuse(wrong: NDArray[np.bool_], cause: str, remedy: str = "Correct them,") -> None:
        if wrong.any():
            x, y = xy[wrong.argmax()]
            fault = f"{cause} in {rows.count(wrong)}." + (
                f" The first is at ({x:.10g}, {y:.10g})." if wrong is not missing else ""
            )
            remedy += " or keep them out of the plan"
            table.tolerate(fault, remedy, "They get no territory.", allowed=reading.allow_missing)

    refuse(missing, "The geometry or a coordinate is missing")
    refuse(off, "The position is far from all others, and out of range")
    refuse(
        far,
        "The position is far from all others, as a failed geocode leaves it,",
        "Correct them, say that they are real with --allow-far,",
    )
    return crs, placed & ~far


def _strays(shapes: NDArray[np.object_], crs: CRS | None, groups: NDArray[np.intp]) -> NDArray[np.bool_]:
    """The rows that are far from the others of their group."""
    bounds = shapely.bounds(shapes)
    low = in_metres(bounds[:, :2], crs)
    high = low if np.array_equal(bounds[:, :2], bounds[:, 2:]) else in_metres(bounds[:, 2:], crs)
    strays = _at_origin(bounds, low, crs)
    # Each shape counts as the ball around its box, so that a vast polygon is not far from its neighbours.
    centres = (low + high) / 2
    if np.linalg.norm([np.ptp(axis) for axis in centres.T]) > GAP_M:
        kept, radii = np.flatnonzero(~strays), _norm(high - low) / 2
        for members in pd.Series(kept).groupby(groups[kept]).indices.values():
            rows = kept[members]
            strays[rows[_outliers(centres[rows], radii[rows])]] = True
    return strays


def _at_origin(bounds: NDArray[np.float64], places: Positions, crs: CRS | None) -> NDArray[np.bool_]:
    """The rows at (0, 0), however many, if that is far from the others."""
    origin = np.asarray((bounds == 0).all(axis=1))
    if not origin.any() or origin.all():
        return np.zeros_like(origin)
    others = places[~origin]
    gap = _norm(others - in_metres(np.zeros((1, 2)), crs)).min()
    return origin if gap > max(_ORIGIN_GAP_M, np.ptp(others, axis=0).max() / 2) else np.zeros_like(origin)


def _outliers(centres: Positions, radii: NDArray[np.float64]) -> NDArray[np.intp]:
    """The largest set of outermost rows that is far enough from the rest."""
    if len(centres) < 3:  # of two, neither is the one that is off
        return np.empty(0, np.intp)
    out = _norm(centres - np.median(centres, axis=0)) - radii
    order = np.argsort(-out)
    most = max(1, len(order) // ONE_IN)
    # The gap shows as a step in the distance from the middle, so few sets need measuring.
    steps = np.flatnonzero(out[order[:most]] > np.maximum(GAP_M / 2, 2 * out[order[1 : most + 1]]))
    for last in steps[::-1]:
        nearest, rest = order[last], order[last + 1 :]
        gap = (_norm(centres[rest] - centres[nearest]) - radii[rest]).min() - radii[nearest]
        extent = (_norm(centres[rest] - centres[rest[0]]) + radii[rest]).max() + radii[rest[0]]
        if gap > max(GAP_M, GAP_EXTENTS * extent):
            return order[: last + 1]
    return order[:0]


def _norm(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm(vectors, axis=-1))
