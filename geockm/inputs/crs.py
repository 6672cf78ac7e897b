"""Decide what the coordinates mean, and catch those that would give a plausible but wrong plan."""

from contextlib import suppress

import numpy as np
import shapely
from numpy.typing import NDArray
from pyproj import CRS
from pyproj.exceptions import CRSError

from geockm.errors import InputError
from geockm.inputs.column_lookup import Rows
from geockm.inputs.table import Table

type Positions = NDArray[np.float64]
"""x and y of each row, NaN where it has no shape."""

WGS84 = CRS.from_epsg(4326)
_SLACK = 1e-6  # world maps pass the poles and the antimeridian by a rounding error
_FAR_DEGREES = 1
_POLAR = 85
_EARTH_RADIUS_M = 6_371_000


def parse_crs(code: object) -> CRS | None:
    """The CRS of a code, or None for ``planar`` and any other that has no place on the Earth."""
    if isinstance(code, str) and code.strip().lower() == "planar":
        return None
    try:
        crs = CRS.from_user_input(code)
    except CRSError as error:
        raise InputError(
            f"{str(code)[:60]!r} is not a known CRS. Give --crs a code such as EPSG:4326, or planar."
        ) from error
    return crs if (crs.is_geographic or crs.is_projected) and not crs.name.startswith("Undefined") else None


def is_degrees(code: object) -> bool:
    """Whether a CRS has longitude and latitude for coordinates."""
    crs = parse_crs(code)
    return crs is not None and crs.is_geographic


@np.errstate(all="ignore")
def positions(table: Table) -> Positions:
    """The corner of each shape's bounding box that is farthest from (0, 0)."""
    shapes = table.frame.geometry.to_numpy()
    bounds = shapely.bounds(shapes)
    # ArcGIS writes -1.8e308 for no position, and bounds pass over a vertex that is NaN.
    bounds[~(np.abs(bounds) < 1e15).all(axis=1) | np.isnan(shapely.length(shapes))] = np.nan
    low, high = bounds[:, :2], bounds[:, 2:]
    return np.asarray(np.where(-low > high, low, high))


def stated_crs(table: Table, xy: Positions) -> CRS | None:
    """The CRS that the source states or implies."""
    crs = None if table.crs is None else parse_crs(table.crs)
    if table.wgs84_by_default and (crs is None or crs.is_geographic):
        return (crs or WGS84) if could_be_degrees(xy) or np.nanmax(np.abs(xy)) <= 360 else None
    return crs


def resolve_crs(table: Table, override: object, xy: Positions) -> CRS | None:
    """The CRS of the areas, None if they are planar."""
    if override is not None:
        crs = parse_crs(override)
        with suppress(InputError):  # the override may be the cure for a CRS that cannot be parsed
            stated = stated_crs(table, xy)
            if stated is not None and not stated.equals(crs, ignore_axis_order=True):
                table.notices.append(f"--crs overrides the CRS that the input states, {stated.name}.")
        return crs
    if (crs := stated_crs(table, xy)) is not None or table.crs == "planar":
        return crs
    if could_be_degrees(xy):
        swapped = on_globe(xy).sum() < _on_globe_swapped(xy).sum()
        raise InputError(
            "The input states no CRS, and its coordinates could be degrees"
            f"{', though only with latitude and longitude swapped' if swapped else ''}. Give --crs EPSG:4326 "
            "if x is longitude and y latitude, or --crs planar if they are metres or other units on a plane."
        )
    table.notices.append(
        "The coordinates are not degrees and no CRS is stated for them, so they were taken as planar "
        "metres, and the map has no background. If you know the CRS, give it with --crs."
    )
    return None


def crs_beside(table: Table, xy: Positions, crs_of_areas: CRS | None) -> CRS | None:
    """The CRS of another layer. If it states none, it shares that of the areas where its numbers allow."""
    if np.isnan(xy).all():
        raise InputError("No row has a shape.")
    if crs_of_areas is None:
        return None
    if (crs := stated_crs(table, xy)) is not None:
        return crs
    if could_be_degrees(xy):
        return crs_of_areas if crs_of_areas.is_geographic else WGS84
    if crs_of_areas.is_geographic:
        raise InputError("They state no CRS, and are not in degrees like the areas. Save them with a CRS.")
    return crs_of_areas


def could_be_degrees(xy: Positions) -> bool:
    """Whether positions fit longitude and latitude in either order, a few typing errors aside."""
    xy = xy[~np.isnan(xy[:, 0])]
    fits = max(on_globe(xy), _on_globe_swapped(xy), key=np.count_nonzero)
    return bool(fits.all() or (fits.mean() > 0.5 and np.ptp(xy[fits], axis=0).max() < 30))


def check_positions(xy: Positions, crs: CRS | None, rows: Rows, *, allow_far: bool) -> None:
    """Refuse positions that their CRS cannot hold, and swapped axes."""
    located = ~np.isnan(xy[:, 0])
    if crs is None or not crs.is_geographic:
        # Data around the origin is in a local grid, since as degrees it would lie at sea.
        placed = xy[located]
        small = 0 < np.ptp(placed, axis=0).max() < 1 < np.abs(placed).max()
        if crs is not None and small and on_globe(placed).all():
            raise InputError(
                f"The CRS is {crs.name}, but the coordinates look like degrees, and span less than one unit. "
                "Correct the CRS, as with --crs EPSG:4326 for the areas."
            )
        return
    off = located & ~on_globe(xy)
    swapped = off if off.any() or allow_far else _mirrored(xy)
    if swapped.any() and _on_globe_swapped(xy[swapped]).all():
        x, y = xy[swapped.argmax()]
        raise InputError(
            f"Latitude and longitude seem swapped in {rows.count(swapped)}. The first has longitude {x:g} "
            f"and latitude {y:g}. Swap them, so that x is the longitude; if they are not degrees, set --crs."
        )
    if off.any():
        x, y = xy[off.argmax()]
        raise InputError(
            f"The coordinates should be degrees ({crs.name}), but are out of range in {rows.count(off)}. "
            f"The first is at ({x:.10g}, {y:.10g}). Correct them, or if they are projected, give their CRS "
            "with --crs, or --crs planar."
        )


def off_globe(xy: Positions, crs: CRS | None) -> NDArray[np.bool_]:
    """The rows whose degrees cannot be, such as a latitude of 99.999999 for none, if most are sound."""
    located = ~np.isnan(xy[:, 0])
    off = located & ~on_globe(xy)
    sound = xy[located & ~off]
    # Where latitudes run up to a pole and on past it, the whole file is swapped.
    if crs is None or not crs.is_geographic or off.sum() >= len(sound) or np.abs(sound[:, 1]).max() > _POLAR:
        return np.zeros_like(off)
    return np.asarray(off & ~_mirrored(xy))


def in_metres(xy: Positions, crs: CRS | None) -> NDArray[np.float64]:
    """Positions between which a straight line is roughly their distance; in space if they are degrees."""
    if crs is None or not crs.is_geographic:
        return xy if crs is None else xy * crs.axis_info[0].unit_conversion_factor
    lon, lat = np.radians(xy).T
    from_axis = _EARTH_RADIUS_M * np.cos(lat)
    return np.column_stack([from_axis * np.cos(lon), from_axis * np.sin(lon), _EARTH_RADIUS_M * np.sin(lat)])


def on_globe(xy: Positions) -> NDArray[np.bool_]:
    """Which positions could be a longitude and a latitude."""
    return np.asarray((np.abs(xy[:, 0]) <= 360 + _SLACK) & (np.abs(xy[:, 1]) <= 90 + _SLACK))


def _on_globe_swapped(xy: Positions) -> NDArray[np.bool_]:
    return np.asarray((np.abs(xy[:, 0]) <= 90) & (np.abs(xy[:, 1]) <= 180))


def _mirrored(xy: Positions) -> NDArray[np.bool_]:
    """The rows that lie far from the rest, and among them once their axes are swapped."""
    sample = xy[~np.isnan(xy[:, 0])]
    sample = sample[:: len(sample) // 10_000 + 1]
    middle = np.quantile(sample, 0.5, axis=0, method="lower")
    near = 5 * np.median(np.abs(sample - middle).max(axis=1))
    far = np.abs(xy - middle).max(axis=1) > max(_FAR_DEGREES, 10 * near)
    far[far] = np.abs(xy[far, ::-1] - middle).max(axis=1) <= max(near, _FAR_DEGREES / 5)
    return np.asarray(far)
