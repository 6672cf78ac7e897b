"""The local metric plane on which everything is measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import geopandas as gpd
import numpy as np
import pyproj
import shapely

from geockm.core.problem import Floats
from geockm.geometry.arrays import Index, Shapes

RIM = 12_700_000.0
"""Metres from the centre of the plane to the far side of the Earth."""

STRAIGHT = 10_000.0
"""A straight line of more metres than this is visibly bent in another CRS."""

SURROUNDINGS = 2_000.0
"""Metres around a set of areas within which streets and barriers can matter to it."""

CLOSE = 100.0
"""Metres that the outline of even a single point may reach."""


@dataclass(frozen=True)
class Plane:
    """An equal-area projection centred on the data, or the data's own plane if it has no CRS.

    Attributes
    ----------
    source
        The CRS of the input.
    globe
        Longitude and latitude on the input's own datum, which needs no grid files and can be undone
        exactly. None for planar data.
    unit
        Radians to one degree, or other unit, of the globe.
    projection
        From the globe to the plane, as PROJ writes it. To make it a CRS would cost each group 30 ms.
    error
        The worst relative error of a distance.
    middle
        Longitude of the centre, in the unit and the range that the input uses.
    wraps
        Whether longitudes in the input end at the antimeridian, and do not run on to 360.
    """

    source: pyproj.CRS | None
    globe: pyproj.CRS | None = None
    unit: float = 1.0
    projection: str = ""
    error: float = 0.0
    middle: float = 0.0
    wraps: bool = True

    @classmethod
    def fit(cls, shapes: gpd.GeoSeries) -> Plane:
        """Choose the plane for these shapes, whatever their CRS and order."""
        source = shapes.crs
        if source is None or source.geodetic_crs is None:
            return cls(source)
        globe = source.geodetic_crs.to_2d()
        unit, xy = globe.axis_info[0].unit_conversion_factor, shapely.get_coordinates(shapes.to_numpy())
        angles = np.array(_transformer(source, globe).transform(*xy.T)) * unit
        lon, lat = angles[:, np.isfinite(angles).all(axis=0)]
        # Directions can be averaged across the antimeridian; longitudes cannot.
        centre = np.degrees([np.arctan2(np.sin(lon).sum(), np.cos(lon).sum()), lat.sum() / max(len(lat), 1)])
        lon0, lat0 = np.radians(centre := centre.round(2))
        cosine = np.sin(lat0) * np.sin(lat) + np.cos(lat0) * np.cos(lat) * np.cos(lon - lon0)
        wraps = bool(lon.max(initial=0) < np.pi + 1e-9)
        axes = f"+a={globe.ellipsoid.semi_major_metre} +b={globe.ellipsoid.semi_minor_metre}"
        return cls(
            source,
            globe,
            unit,
            projection=f"+proj=laea +lon_0={centre[0]} +lat_0={centre[1]} {axes}",
            error=float(np.sqrt(2 / max(1 + cosine.min(initial=1), 1e-4)) - 1),
            middle=float((lon0 if wraps else lon0 % (2 * np.pi)) / unit),
            wraps=wraps,
        )

    def forward(self, xy: Floats) -> Floats:
        """Coordinates in the input's CRS, in metres."""
        if self.globe is None:
            return xy
        lon, lat = np.array(self._to_globe.transform(*xy.T)) * self.unit
        metres: Floats = np.column_stack(self._to_plane.transform(lon, lat, radians=True))
        # The one point opposite the centre has no image, so any point of the rim will do.
        metres[~np.isfinite(metres).all(axis=1)] = RIM, 0
        return metres

    def project(self, shapes: gpd.GeoSeries) -> Shapes:
        """Flat copies of shapes in the input's CRS, in metres."""
        projected: Shapes = shapely.transform(shapes.to_numpy(), self.forward)
        return projected

    def restore(self, shapes: Shapes) -> gpd.GeoSeries:
        """Bring shapes in metres back to the input's CRS, cut in two at the antimeridian."""
        shapes = np.array(shapes, object)
        if self.globe is None:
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
            pole = self.forward(np.array([[self.middle, side * self._turn / 4]]))[0, 1]
            slit = shapely.box(-0.01, pole - side * 0.01, 0.01, side * 2 * RIM)
            hit = (shapely.get_dimensions(shapes) == 2) & shapely.intersects(slit, shapes)
            shapes[hit] = shapely.segmentize(shapes[hit] - slit, shapely.length(shapes[hit]) / 1000)

    @cached_property
    def _to_globe(self) -> pyproj.Transformer:
        return _transformer(self.source, self.globe)

    @cached_property
    def _to_plane(self) -> pyproj.Transformer:
        return pyproj.Transformer.from_pipeline(self.projection)

    @cached_property
    def _turn(self) -> float:
        """Once round the Earth in the input's unit, or 0 where its x is no longitude."""
        return round(2 * np.pi / self.unit, 6) if self.source and self.source.is_geographic else 0.0

    def _backward(self, xy: Floats) -> Floats:
        x, y = (xy * (RIM / np.hypot(*xy.T).clip(RIM))[:, None]).T
        lon, lat = np.array(self._to_plane.transform(x, y, radians=True, direction="INVERSE")) / self.unit
        x, y = self._to_globe.transform(lon, lat, direction="INVERSE")
        if self._turn:
            x -= self._turn * np.round((x - self.middle) / self._turn)
        return np.column_stack([x, y])


@lru_cache
def _transformer(source: pyproj.CRS | None, target: pyproj.CRS | None) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def _wrap(shape: shapely.Geometry, turn: float) -> shapely.Geometry:
    """Move the parts that lie beyond the antimeridian to the other end of the map."""
    world, shape = shapely.box(-turn / 2, -turn, turn / 2, turn), shapely.make_valid(shape)
    return shapely.union_all([world & shapely.affinity.translate(shape, x) for x in (-turn, 0, turn)])


def near[Layer: gpd.GeoSeries | gpd.GeoDataFrame](
    layers: Mapping[str, Layer], shapes: gpd.GeoSeries, *, close: bool = False
) -> dict[str, Layer]:
    """The rows of each layer that lie among or around the shapes. All have the same CRS.

    `close` asks only for those as far out as the shapes' outlines can reach.
    """
    if not layers:
        return {}
    plane = Plane.fit(shapes)
    xy = plane.forward(shapely.get_coordinates(shapes.to_numpy()))
    extent = shapely.box(*xy.min(axis=0), *xy.max(axis=0))
    reach = SURROUNDINGS + extent.length / 40
    around = extent.envelope.buffer(min(reach, CLOSE + extent.length / 4) if close else reach)
    window = plane.restore(np.array([around.segmentize(around.length / 100)])).explode()
    return {name: layer.iloc[np.unique(layer.sindex.query(window)[1])] for name, layer in layers.items()}


def geographic_order(centres: Floats) -> Index:
    """Positions of the centres as one reads a page: in rows from the north, each from the west."""
    x, y = centres.T
    if len(x) < 2:
        return np.arange(len(x))
    rows = np.clip(np.sqrt(len(x) * np.ptp(y) / max(np.ptp(x), 1e-9)).round(), 1, len(x))
    row = np.argsort(np.lexsort([x, -y])) * rows // len(x)
    return np.lexsort([-y, x, row])
