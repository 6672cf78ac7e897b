"""A plan as a GeoPackage: its layers, their QGIS styles and the record."""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyarrow as pa
import pyogrio
from pyarrow import compute

from geockm.errors import OutputError
from geockm.outputs.formats import column_types, gdal, qgis_styles
from geockm.plan_data import PlanData

_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_TIME = r"T\d\d:\d\d:\d\d(\.\d{3}0*)?([+-]\d\d:(00|15|30|45))?$"
"""What a GeoPackage's DATETIME holds: milliseconds, and offsets in quarters of an hour."""


def check(frame: pd.DataFrame) -> None:
    """Refuse text that goes on after a NUL. One at its end is padding, and no loss."""
    for name, texts in column_types.text_columns(frame):
        if compute.any(compute.match_substring_regex(texts, r"\x00[^\x00]")).as_py():
            raise OutputError(
                f"GDAL would cut texts in {name!r} at a NUL character. Remove those, or write .parquet."
            )


def carried_inputs(plan: PlanData) -> dict[str, gpd.GeoDataFrame]:
    """The layers without which the plan could not be checked elsewhere, by name."""
    inputs = {"streets": plan.streets, "barriers": plan.barriers, "depots": plan.depots}
    return {
        name: gpd.GeoDataFrame(geometry=layer) if isinstance(layer, gpd.GeoSeries) else layer
        for name, layer in inputs.items()
        if layer is not None
    }


def write(plan: PlanData, layers: Mapping[str, gpd.GeoDataFrame], path: Path, record: str) -> list[str]:
    """Write the plan's `layers`, and return the notices."""
    notices, style_rows = [], []
    legend = qgis_styles.legend(plan)
    for layer, frame in layers.items():
        check(frame)
        table, renamed = column_types.without_shapes(frame, ignore_case=True)
        notices += renamed
        # The format's own two columns give way to the user's.
        taken = {name.lower() for name in table.columns}
        key, geometry = column_types.unused_name("fid", taken), column_types.unused_name("geom", taken)
        gdal.write_layer(
            _rows(table),
            frame.geometry,
            path,
            geometry,
            layer=layer,
            layer_options={"FID": key, "GEOMETRY_NAME": geometry},
            dataset_options={"VERSION": "1.2"},  # older QGIS and ArcGIS warn about later ones
            layer_metadata={"geockm": record},  # on the whole file, it makes GDAL leave an .aux.xml
        )
        with gdal.failing_as_files_do():
            saved = pyogrio.read_info(path, layer=layer)
        gdal.require_whole(saved["capabilities"]["fast_spatial_filter"] and bool(saved["layer_metadata"]))
        qml = qgis_styles.layer_style(layer, gdal.families(frame.geometry), legend)
        style_rows.append(_style_row(layer, geometry, qml))
    with gdal.failing_as_files_do():
        pyogrio.write_arrow(
            pa.Table.from_pylist(style_rows), path, layer="layer_styles", layer_options={"FID": "id"}
        )
    return notices


def _rows(table: pd.DataFrame) -> pa.Table:
    """The table in a GeoPackage's types. Times go as text, from which GDAL keeps each one's offset."""
    rows = column_types.to_arrow(table, _holds)
    fields = [
        field.with_metadata({"GDAL:OGR:type": "DateTime"}) if _are_times(table[field.name], array) else field
        for field, array in zip(rows.schema, rows.columns, strict=True)
    ]
    return pa.table(rows.columns, schema=pa.schema(fields))


def _holds(array: pa.Array) -> bool:
    return column_types.is_plain(array) or array.type in (pa.date32(), pa.binary(), pa.large_binary())


def _are_times(column: pd.Series, texts: pa.ChunkedArray) -> bool:
    if pd.api.types.infer_dtype(column) not in ("datetime", "datetime64") or not column_types.is_text(texts):
        return False
    return bool(compute.all(compute.match_substring_regex(texts, _TIME), min_count=0).as_py())


def _style_row(layer: str, geometry: str, qml: str) -> dict[str, object]:
    """A row of the table in which QGIS looks for a layer's default style. It needs every column."""
    return {
        "f_table_catalog": "",
        "f_table_schema": "",
        "f_table_name": layer,
        "f_geometry_column": geometry,
        "styleName": layer,
        "styleQML": qml,
        "styleSLD": "",
        "useAsDefault": True,
        "description": "",
        "owner": "",
        "ui": "",
        "update_time": _EPOCH,  # fixed, so that equal plans have equal content
    }
