"""A layer as GeoParquet."""

import re
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyarrow as pa
lazy from pyarrow import parquet

from geockm.outputs.formats import column_types
from geockm.record import PARQUET_ATTRIBUTES

_UNWRITABLE = r"struct<>|dictionary<values=(extension|struct|list)"
"""Arrow's types that Parquet lacks: empty records, and nested categories such as those of `pandas.cut`."""


def write(frame: gpd.GeoDataFrame, _layer: str, path: Path, record: str) -> list[str]:
    """Write one layer, and return the notices."""
    table, notices = column_types.without_shapes(frame, ignore_case=False)
    for name, column in table.items():
        if not _holds(column):
            table[name] = pd.array(column_types.texts(column), dtype="str")
    geometry = column_types.unused_name(str(frame.active_geometry_name), table.columns, str)
    table[geometry] = frame.geometry.array
    # geopandas saves a frame's attributes only from 1.2 on, so the record is added to what it writes.
    plain = pa.BufferOutputStream()
    gpd.GeoDataFrame(table, geometry=geometry).to_parquet(plain, index=False, compression=None)
    rows = parquet.read_table(plain.getvalue())
    attributes = {PARQUET_ATTRIBUTES: f'{{"geockm": {record}}}'}
    parquet.write_table(rows.replace_schema_metadata(rows.schema.metadata | attributes), path)
    return notices


def _holds(column: pd.Series) -> bool:
    array = column_types.exact_array(column)
    return column.dtype.name == "geometry" or (
        array is not None and not re.search(_UNWRITABLE, str(array.type))
    )
