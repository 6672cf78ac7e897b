"""A layer as GeoJSON. Not through GDAL, which rounds coordinates and turns some texts into arrays."""

import json
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow as pa
import shapely
from pyarrow import compute, types

from geockm.outputs.formats import column_types

_WGS_84 = "EPSG:4326"
_BATCH = 20_000


def write(frame: gpd.GeoDataFrame, layer: str, path: Path, record: str) -> list[str]:
    """Write one layer, and return the notices."""
    table, notices = column_types.attributes(frame, ignore_case=False)
    if frame.crs is None:
        notices.append("GeoJSON is meant to hold degrees, so other programs may misplace these planar areas.")
    shapes = _in_degrees(frame.geometry).to_numpy()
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
    return shapes if shapes.crs is None else shapes.to_crs(_WGS_84)


def _holds(array: pa.Array) -> bool:
    if types.is_list(array.type):
        return _holds(array.flatten())
    if array.type in (pa.float32(), pa.float64()):
        return bool(compute.all(compute.is_finite(array), min_count=0).as_py())
    return column_types.is_plain(array)
