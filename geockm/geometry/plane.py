"""The local metric plane on which everything is measured."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import geopandas as gpd
import numpy as np
import pyproj
import shapely
from pyproj.crs import ProjectedCRS
from pyproj.crs.coordinate_operation import LambertAzimuthalEqualAreaConversion

from geockm.geometry.arrays import Floats, Index, Shapes

RIM = 12_700_000.0
"""Metres from the centre of the plane to the far side of the Earth."""

STRAIGHT = 10_000.0
"""A straight line of more metres than this is visibly bent in another CRS."""

SURROUNDINGS = 2_000.0
"""Metres around a set of areas within which streets and barriers can matter to it."""


@dataclass(frozen=True)
class Plane:
    """An equal-area projection centred on the data, or the data's own plane if it has no CRS.

    Attributes
    ----------
    source
        The CRS of the input.
    crs
        The CRS of the plane; None for planar data.
    error
        The worst relative error of a distance.
    middle
        Longitude of the centre, in the unit and the range that the input uses.
    wraps
        Whether longitudes in the input end at the antimeridian, and do not run on to 360.
    """

    source: pyproj.CRS | None
    crs: pyproj.CRS | None = None
    error: float = 0.0
    middle: float = 0.0
    wraps: bool = True

    @classmethod
    def fit(cls, shapes: gpd.GeoSeries) -> Plane:
        """Choose the plane for these shapes, whatever their CRS and order."""
        source = shapes.crs
        if source is None or source.geodetic_crs is None:
            return cls(source)
        # Staying on the input's own datum needs no grid files, and can be undone exactly.
        globe = source.geodetic_crs.to_2d()
        radians = globe.axis_info[0].unit_conversion_factor
        xy = shapely.get_coordinates(shapes.to_numpy())
        angles = np.array(_transformer(source, globe).transform(*xy.T)) * radians
        lon, lat = angles[:, np.isfinite(angles).all(axis=0)]
        # Directions can be averaged across the antimeridian; longitudes cannot.
        centre = np.degrees([np.arctan2(np.sin(lon).sum(), np.cos(lon).sum()), lat.sum() / max(len(lat), 1)])
        lon0, lat0 = np.radians(centre := centre.round(2))
        cosine = np.sin(lat0) * np.sin(lat) + np.cos(lat0) * np.cos(lat) * np.cos(lon - lon0)
        wraps = bool(lon.max(initial=0) < np.pi + 1e-9)
        return cls(
            source,
            ProjectedCRS(LambertAzimuthalEqualAreaConversion(*centre[::-1].tolist()), geodetic_crs=globe),
            error=float(np.sqrt(2 / max(1 + cosine.min(initial=1), 1e-4)) - 1),
            middle=float((lon0 if wraps else lon0 % (2 * np.pi)) / radians),
            wraps=wraps,
        )

    def project(self, shapes: gpd.GeoSeries) -> Shapes:
        """Flat copies of shapes in the input's CRS, in metres."""
        projected: Shapes = shapely.transform(shapes.to_numpy(), self._forward)
        return projected

    def restore(self, shapes: Shapes) -> gpd.GeoSeries:
        """Bring shapes in metres back to the input's CRS, cut in two at the antimeridian."""
        shapes = np.array(shapes, object)
        if self.crs is None:
            return gpd.GeoSeries(shapes, crs=self.source)
        long = shapely.length(shapes) > STRAIGHT
        shapes[long] = shapely.segmentize(shapes[long], STRAIGHT)
        if self._turn:
            self._open_at_poles(shapes)
        shapes = shapely.transform(shapes, self._backward)
        if self._turn and self.wraps:
            beyond = (abs(shapely.bounds(shapes)[:, ::2]) > self._turn / 2).any(axis=1)
            shapes[beyond] = [_wrap(shape, self._turn) for shape in shapes[beyond]]
        return gpd.GeoSeries(shapes, crs=self.source)

    def _open_at_poles(self, shapes: Shapes) -> None:
        """Slit polygons from each pole away from the centre, where longitudes jump by a turn."""
        for side in (-1, 1):
            pole = self._forward(np.array([[self.middle, side * self._turn / 4]]))[0, 1]
            slit = shapely.box(-0.01, pole - side * 0.01, 0.01, side * 2 * RIM)
            hit = (shapely.get_dimensions(shapes) == 2) & shapely.intersects(slit, shapes)
            shapes[hit] = shapely.segmentize(shapes[hit] - slit, shapely.length(shapes[hit]) / 1000)

    @cached_property
    def _projection(self) -> pyproj.Transformer:
        return _transformer(self.source, self.crs)

    @cached_property
    def _turn(self) -> float:
        """Once round the Earth in the input's unit, or 0 where its x is no longitude."""
        if self.source is None or not self.source.is_geographic:
            return 0.0
        return round(2 * np.pi / self.source.axis_info[0].unit_conversion_factor, 6)

    def _forward(self, xy: Floats) -> Floats:
        if self.crs is None:
            return xy
        # The one point opposite the centre has no image, so any point of the rim will do.
        metres: Floats = np.column_stack(self._projection.transform(*xy.T))
        metres[~np.isfinite(metres).all(axis=1)] = RIM, 0
        return metres

    def _backward(self, xy: Floats) -> Floats:
        inside = xy * (RIM / np.hypot(*xy.T).clip(RIM))[:, None]
        x, y = self._projection.transform(inside[:, 0], inside[:, 1], direction="INVERSE")
        if self._turn:
            x -= self._turn * np.round((x - self.middle) / self._turn)
        return np.column_stack([x, y])


def _transformer(source: pyproj.CRS | None, target: pyproj.CRS | None) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def _wrap(shape: shapely.Geometry, turn: float) -> shapely.Geometry:
    """Move the parts that lie beyond the antimeridian to the other end of the map."""
    world, shape = shapely.box(-turn / 2, -turn, turn / 2, turn), shapely.make_valid(shape)
    return shapely.union_all([world & shapely.affinity.translate(shape, x) for x in (-turn, 0, turn)])


def near(layer: gpd.GeoDataFrame, shapes: gpd.GeoSeries) -> gpd.GeoDataFrame:
    """The rows of a layer that lie among or around the shapes, which have the same CRS."""
    plane = Plane.fit(shapes)
    extent = shapely.box(*shapely.total_bounds(plane.project(shapes)))
    around = extent.envelope.buffer(SURROUNDINGS + extent.length / 40)
    window = plane.restore(np.array([around.segmentize(around.length / 100)])).explode()
    return layer.iloc[np.unique(layer.sindex.query(window)[1])]


def geographic_order(centres: Floats) -> Index:
    """Positions of the centres as one reads a page: in rows from the north, each from the west."""
    x, y = centres.T
    if len(x) < 2:
        return np.arange(len(x))
    rows = np.clip(np.sqrt(len(x) * np.ptp(y) / max(np.ptp(x), 1e-9)).round(), 1, len(x))
    row = np.argsort(np.lexsort([x, -y])) * rows // len(x)
    return np.lexsort([-y, x, row])
