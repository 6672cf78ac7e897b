"""A plan as a GeoPackage: both layers, their QGIS styles and the record."""

from __future__ import annotations

import datetime as dt
from pathlib import Path

import pyarrow as pa
from pyarrow import compute, types

from geockm.outputs import styles
from geockm.outputs.formats import columns, gdal
from geockm.plan import Plan

_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


def write(plan: Plan, path: Path, record: str) -> list[str]:
    """Write the plan, and return the notices."""
    notices, style_rows = [], []
    qml = styles.layer_styles(plan, gdal.families(plan.areas.geometry))
    for layer, frame in (("areas", plan.areas), ("territories", plan.territories)):
        table, renamed = columns.attributes(frame, ignore_case=True)
        notices += renamed
        # The format's own two columns give way to the user's.
        taken = {name.lower() for name in table.columns}
        key, geometry = columns.free_name("fid", taken), columns.free_name("geom", taken)
        gdal.write_layer(
            columns.to_arrow(table, _holds),
            frame.geometry,
            path,
            geometry,
            layer=layer,
            layer_options={"FID": key, "GEOMETRY_NAME": geometry},
            dataset_options={"VERSION": "1.2"},  # older QGIS and ArcGIS warn about later ones
            dataset_metadata={"geockm": record},
        )
        style_rows.append(_style_row(layer, geometry, qml[layer]))
    gdal.write(pa.Table.from_pylist(style_rows), path, layer="layer_styles", layer_options={"FID": "id"})
    return notices


def _holds(array: pa.Array) -> bool:
    if types.is_timestamp(array.type):
        whole_milliseconds = compute.cast(array, pa.timestamp("ms", array.type.tz), safe=False)
        return bool(whole_milliseconds.cast(array.type).equals(array))
    return columns.is_plain(array) or array.type in (pa.date32(), pa.binary(), pa.large_binary())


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
