"""Writing one layer with GDAL."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pyogrio
import shapely
from shapely import GeometryType

from geockm.inputs.readers.gdal_layers import gdal_settings

_BATCH = 50_000
_SETTINGS = {"OGR_SQLITE_CACHE": "256"}  # megabytes, in which a large spatial index is built twice as fast

_FAMILIES: dict[str, tuple[GeometryType, GeometryType, Callable[..., Any]]] = {
    "Point": (GeometryType.POINT, GeometryType.MULTIPOINT, shapely.multipoints),
    "LineString": (GeometryType.LINESTRING, GeometryType.MULTILINESTRING, shapely.multilinestrings),
    "Polygon": (GeometryType.POLYGON, GeometryType.MULTIPOLYGON, shapely.multipolygons),
}


def families(shapes: gpd.GeoSeries) -> set[str]:
    """Which of ``Point``, ``LineString``, ``Polygon`` and ``GeometryCollection`` occur, single or multi."""
    names = {kind: name for name, (single, multi, _) in _FAMILIES.items() for kind in (single, multi)}
    kinds = np.unique(shapely.get_type_id(shapes.to_numpy()))
    return {names.get(kind, "GeometryCollection") for kind in kinds[kinds >= 0].tolist()}


def write_layer(
    table: pa.Table, shapes: gpd.GeoSeries, path: Path, geometry_name: str, **options: object
) -> None:
    """Write `table` with `shapes` as its geometry. The `options` are those of `pyogrio.write_arrow`."""
    geometry, geometry_type = _of_one_type(shapes)
    schema = table.schema.append(pa.field(geometry_name, pa.large_binary()))
    interrupts: list[KeyboardInterrupt] = []

    def batches() -> Iterator[pa.RecordBatch]:
        # Python hears of Ctrl-C only between batches, and GDAL would report it as a broken stream.
        try:
            for start in range(0, len(geometry), _BATCH):
                wkb = pa.array(
                    shapely.to_wkb(geometry[start : start + _BATCH], flavor="iso"), pa.large_binary()
                )
                yield from pa.table([*table.slice(start, _BATCH).columns, wkb], schema=schema).to_batches()
        except KeyboardInterrupt as interrupt:
            interrupts.append(interrupt)

    with failing_as_files_do(), gdal_settings(_SETTINGS):
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(schema, batches()),
            path,
            geometry_name=geometry_name,
            geometry_type=geometry_type,
            crs=shapes.crs and shapes.crs.to_wkt(),
            **options,
        )
    if interrupts:
        raise interrupts[0]


@contextmanager
def failing_as_files_do() -> Iterator[None]:
    """Keep GDAL silent, and raise its failures as OSError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except RuntimeError as error:
        raise OSError(str(error)) from error


def require_whole(is_whole: bool) -> None:
    """Fail unless a look at the file found it whole. GDAL is silent if the disk fills up as it closes one."""
    if not is_whole:
        raise OSError("part of it was not saved")


def _of_one_type(shapes: gpd.GeoSeries) -> tuple[Any, str]:
    """The shapes and their layer's type. Among multi-part shapes, the others become such with one part."""
    geometry = np.array(shapes.to_numpy())
    name, *others = families(shapes) or [""]
    if others or name not in _FAMILIES or shapely.has_m(geometry).any():
        return geometry, "Unknown"
    single, multi, collect = _FAMILIES[name]
    kinds = shapely.get_type_id(geometry)
    if (kinds == multi).any():
        name = f"Multi{name}"
        geometry[kinds == single] = collect(geometry[kinds == single, np.newaxis])
    return geometry, f"{name} Z" if shapely.has_z(geometry).any() else name
