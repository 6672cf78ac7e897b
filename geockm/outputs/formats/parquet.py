"""A layer as GeoParquet."""

import json
import re
from pathlib import Path

import geopandas as gpd
import pandas as pd

from geockm.outputs.formats import column_types

_UNWRITABLE = r"struct<>|dictionary<values=(extension|struct|list)"
"""Arrow's types that Parquet lacks: empty records, and nested categories such as those of `pandas.cut`."""


def write(frame: gpd.GeoDataFrame, _layer: str, path: Path, record: str) -> list[str]:
    """Write one layer, and return the notices."""
    table, notices = column_types.attributes(frame, ignore_case=False)
    for name, column in table.items():
        if not _holds(column):
            table[name] = pd.array(column_types.texts(column), dtype="str")
    geometry = column_types.free_name(str(frame.active_geometry_name), table.columns, str)
    table[geometry] = frame.geometry.array
    layer = gpd.GeoDataFrame(table, geometry=geometry)
    layer.attrs = {"geockm": json.loads(record)}
    layer.to_parquet(path, index=False)
    return notices


def _holds(column: pd.Series) -> bool:
    array = column_types.exact_array(column)
    return column.dtype.name == "geometry" or (
        array is not None and not re.search(_UNWRITABLE, str(array.type))
    )
