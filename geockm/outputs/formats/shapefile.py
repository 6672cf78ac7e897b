"""A layer as a shapefile, which is read back to be sure that no value was cut."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pyogrio
import shapely
from pyarrow import compute, types

from geockm.errors import OutputError
from geockm.outputs.formats import column_types, gdal
from geockm.phrases import first_few

_NAME_BYTES, _MOST_COLUMNS = 10, 255
_REMEDY = "Write a GeoPackage (.gpkg) instead."


def write(frame: gpd.GeoDataFrame, layer: str, path: Path, _record: str) -> list[str]:
    """Write one layer, and return the notices."""
    table, notices = column_types.without_shapes(frame, ignore_case=True, width=_NAME_BYTES)
    if len(table.columns) > _MOST_COLUMNS:
        raise OutputError(f"A shapefile holds {_MOST_COLUMNS} columns, not {len(table.columns)}. {_REMEDY}")
    if len(families := gdal.families(frame.geometry)) > 1 or "GeometryCollection" in families:
        raise OutputError(f"A shapefile cannot hold {' and '.join(sorted(families))} shapes. {_REMEDY}")
    if layer == "territories":
        table = table.round(12)  # our own rounding errors are no values to refuse for
    rows = column_types.to_arrow(
        table, lambda array: column_types.is_plain(array) or array.type == pa.date32()
    )
    geometry = column_types.unused_name("geometry", {name.lower() for name in table.columns})
    gdal.write_layer(rows, frame.geometry, path, geometry, encoding="UTF-8")

    with gdal.failing_as_files_do():
        meta, saved = pyogrio.read_arrow(path)
    n_shapes = np.count_nonzero(shapely.get_num_coordinates(frame.geometry.to_numpy()))
    gdal.require_whole(
        saved.shape == (len(rows), rows.num_columns + 1)
        and len(saved) - saved.columns[-1].null_count >= n_shapes
        and (frame.crs is None or meta["crs"] is not None)
    )
    for name, given, kept in zip(rows.column_names, rows.columns, saved.columns, strict=False):
        if len(cut := np.flatnonzero(_differs(given, kept))):
            raise OutputError(
                f"A shapefile would cut values of {name!r}, in rows {first_few(cut + 1, len(cut))}: it holds "
                f"254 bytes of text, 18 digits and 15 decimals. {_REMEDY}"
            )
    return notices


def _differs(given: pa.ChunkedArray, kept: pa.ChunkedArray) -> np.ndarray:
    """Per row, whether more was lost than spaces around a text or the last digits of a fraction."""
    if types.is_floating(given.type):
        return np.asarray(~np.isclose(kept.to_numpy(), given.to_numpy(), rtol=1e-9, atol=0, equal_nan=True))
    before, after = (compute.utf8_trim(a.cast(pa.string()), " ").fill_null("") for a in (given, kept))
    return np.asarray(compute.not_equal(before, after))
