"""A layer as GeoJSON. Not through GDAL, which rounds coordinates and turns some texts into arrays."""

import json
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow as pa
import shapely
from pyarrow import compute, types

from geockm.core.problem import Floats
from geockm.geometry.plane import Plane
from geockm.outputs.formats import column_types

_WGS_84 = "EPSG:4326"
_BATCH = 20_000
_ROUNDING = 1e-9  # degrees, or a tenth of a millimetre


def write(frame: gpd.GeoDataFrame, layer: str, path: Path, record: str) -> list[str]:
    """Write one layer, and return the notices."""
    table, notices = column_types.without_shapes(frame, ignore_case=False)
    if frame.crs is None:
        notices.append("GeoJSON is meant to hold degrees, so other programs may misplace these planar areas.")
    shapes = shapely.orient_polygons(_in_degrees(frame.geometry).to_numpy())  # RFC 7946: anticlockwise
    if layer == "territories":
        centres = _in_degrees(gpd.GeoSeries.from_xy(table["centre_x"], table["centre_y"], crs=frame.crs))
        table = table.assign(centre_x=centres.x, centre_y=centres.y)
    rows = column_types.to_arrow(table, _holds)
    encode = json.JSONEncoder(ensure_ascii=False, default=column_types.text).encode

    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f'{{"type": "FeatureCollection", "name": "{layer}", "geockm": {record}, "features": [')
        separator = "\n"
        for start in range(0, len(shapes), _BATCH):
            geometries = shapely.to_geojson(shapes[start : start + _BATCH])
            for row, geometry in zip(rows.slice(start, _BATCH).to_pylist(), geometries, strict=True):
                feature = f'"type": "Feature", "properties": {encode(row)}, "geometry": {geometry or "null"}'
                file.write(f"{separator}{{{feature}}}")
                separator = ",\n"
        file.write("\n]}\n")
    return notices


def _in_degrees(shapes: gpd.GeoSeries) -> gpd.GeoSeries:
    """The shapes in WGS 84 where they have a CRS, without heights if one is not a number."""
    if np.isnan(shapely.get_coordinates(shapes[shapes.has_z], include_z=True)).any():
        shapes = shapes.force_2d()
    return shapes if shapes.crs is None else _cut_at_antimeridian(shapes.to_crs(_WGS_84))


def _cut_at_antimeridian(shapes: gpd.GeoSeries) -> gpd.GeoSeries:
    """Make longitudes end at 180 degrees, and cut what crosses there, as RFC 7946 asks. The rest stays."""
    west, _, east, _ = shapes.total_bounds
    if not (east - west > 180 or max(-west, east) > 180):
        return shapes
    result = shapely.transform(shapes.to_numpy(), _within_half_a_turn, include_z=None)
    parts, shape_of = shapely.get_parts(result, return_index=True)
    xy, part_of = shapely.get_coordinates(parts, return_index=True)
    step = abs(np.diff(xy[:, 0])) * (np.diff(part_of) == 0)
    # A step of a whole turn is the edge of a polar cap that is cut already.
    crossing = np.unique(shape_of[part_of[1:][(step > 180) & (step < 360 - _ROUNDING)]])
    if len(crossing):
        plane = Plane.fit(uncut := gpd.GeoSeries(result[crossing], crs=_WGS_84))
        cut = plane.restore(plane.project(uncut)).to_numpy()
        result[crossing] = [_without_slivers(shape) for shape in cut]
    return gpd.GeoSeries(result, shapes.index, crs=_WGS_84)


def _within_half_a_turn(xyz: Floats) -> Floats:
    beyond = abs(xyz[:, 0]) > 180 + _ROUNDING
    xyz[beyond, 0] = (xyz[beyond, 0] + 180) % 360 - 180
    return xyz


def _without_slivers(shape: shapely.Geometry) -> shapely.Geometry:
    """Drop what a shape that only touches the antimeridian has left on its other side."""
    parts = shapely.get_parts(shape)
    west, _, east, _ = shapely.bounds(parts).T
    kept = parts[(west < 180 - _ROUNDING) & (east > _ROUNDING - 180)]
    return shapely.union_all(kept) if 0 < len(kept) < len(parts) else shape


def _holds(array: pa.Array) -> bool:
    if types.is_list(array.type):
        return _holds(array.flatten())
    if array.type in (pa.float32(), pa.float64()):
        return bool(compute.all(compute.is_finite(array), min_count=0).as_py())
    return column_types.is_plain(array)
