"""Read a layer through GDAL, or a Parquet file, with every value as it was stored."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import shapely

from geockm.errors import InputError
from geockm.inputs.column_lookup import fold
from geockm.inputs.sidecars import dbf_encoding, deleted_rows
from geockm.inputs.table import Request, Table, distinct_names, with_shapes

_GDAL_SETTINGS = {
    "GDAL_HTTP_PROXY": "offline://",  # curl rejects this before it connects
    "OGR_GEOJSON_MAX_OBJ_SIZE": "0",
    "OGR_GEOJSON_DATE_AS_STRING": "YES",
    "OGR_GEOJSON_ARRAY_AS_STRING": "YES",
    "GML_DOWNLOAD_SCHEMA": "NO",
    "SHAPE_RESTORE_SHX": "YES",  # only ever on a copy
}
_POINTERS = rb"(?i)<OGR(VRT|WFS)DataSource|WFS_Capabilities|gdal_streamed_alg|<Product_Observational"
_NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    **{
        pa.type_for_alias(name.lower()): pd.api.types.pandas_dtype(name)
        for name in (f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))
    },
}
# GDAL gives every KML layer these columns, whether or not the file has them.
_KML_TIMES = ("timestamp", "begin", "end")
_KML_EXTRAS = (*_KML_TIMES, "altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon")

RENUMBERED = "Several features with id"
"""How GDAL's warning starts when it replaces feature ids that repeat."""


def read_parquet(path: Path, request: Request) -> Table:
    """Read GeoParquet, or a plain Parquet table."""
    import pyarrow.parquet

    with path.open("rb") as file:
        metadata = pyarrow.parquet.read_metadata(file)
        request.check_size(metadata.num_rows)
        if b"geo" in (metadata.metadata or {}):
            frame = gpd.read_parquet(file, to_pandas_kwargs={"types_mapper": _NULLABLE.get})
        else:
            frame = pyarrow.parquet.read_table(file).to_pandas(types_mapper=_NULLABLE.get)
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return Table(frame, crs=getattr(frame, "crs", None))


def read_gdal(path: Path, request: Request) -> Table:
    """Read a layer of any other format that GDAL knows."""
    notices: list[str] = []
    encoding, is_shapefile = request.reading.encoding, path.suffix.lower() == ".shp"
    with gdal_session(path, notices):
        layer = choose_layer(path, request)
        info = pyogrio.read_info(path, layer=layer, encoding=encoding)
        request.check_size(info["features"])
        if is_shapefile:
            encoding = dbf_encoding(path, encoding, notices)
        table, fids = read_features(path, layer, notices, encoding)
    lost = info["features"] - len(fids)
    if lost > 0 and lost > (deleted_rows(path) if is_shapefile else 0):
        raise InputError(f"Only {len(fids):,} of {info['features']:,} rows can be read. Export it again.")
    if info["driver"] == "LIBKML":
        table.frame = table.frame.drop(
            columns=[name for name in _KML_EXTRAS if table.frame[name].nunique() < 2]
        )
    # A key that the user named or chose is one of their columns; one that the format made up is not.
    if (key := info["fid_column"]) and key not in table.frame:
        if not re.fullmatch(r"(ogc_)?fid(_\d+)?", key) or fold(key) == fold(request.reading.id):
            table.frame.insert(0, key, fids.to_numpy())
        table.frame.index = fids.to_numpy()
    return table


def read_kml(path: Path, request: Request, scratch: Path) -> Table:
    """Read KML. GDAL drops the columns of a schema that sits in a folder, so schemas move to the top."""
    data, schema = path.read_bytes(), rb"(?s)<Schema\b[^<>]*(?<!/)>.*?</Schema>"
    schemas = b"".join(re.findall(schema, data))
    if schemas and (document := re.search(rb"<Document\b[^<>]*>", data)):
        path = scratch / f"{path.stem}.mended.kml"
        path.write_bytes(data[: document.end()] + schemas + re.sub(schema, b"", data[document.end() :]))
    return read_gdal(path, request)


def first_bytes(path: Path) -> bytes:
    """The start of a file; nothing for a folder."""
    if path.is_dir():
        return b""
    with path.open("rb") as file:
        return file.read(65536)


@contextmanager
def gdal_session(path: Path, notices: list[str]) -> Iterator[list[warnings.WarningMessage]]:
    """Set GDAL up for one read, and pass on its first warning."""
    if re.search(_POINTERS, first_bytes(path)):  # GDAL goes by content, whatever the suffix
        raise InputError(
            "The file holds no data but points to other files or servers, as a VRT does. "
            "Give the data itself, exported as a GeoPackage if need be."
        )
    before = {name: pyogrio.get_gdal_config_option(name) for name in _GDAL_SETTINGS}
    pyogrio.set_gdal_config_options(_GDAL_SETTINGS)
    try:
        with warnings.catch_warnings(record=True, action="always") as messages:
            yield messages
    finally:
        pyogrio.set_gdal_config_options(before)
    texts = [str(message.message) for message in messages if message.category is RuntimeWarning]
    notices += [f"GDAL warned: {text}" for text in texts if RENUMBERED not in text][:1]


def choose_layer(path: Path, request: Request) -> str:
    """The layer that was asked for, or the only one whose shapes suit the request."""
    kinds = dict(pyogrio.list_layers(path))
    spatial = [name for name, kind in kinds.items() if kind is not None]
    useless = {"streets": "Point|Polygon", "barriers": "Point"}.get(request.role, "^$")
    likely = [name for name in spatial if not re.search(useless, kinds[name])] or spatial or list(kinds)
    if len(likely) > 1:
        likely = [name for name in likely if pyogrio.read_info(path, layer=name)["features"]] or likely[:1]
    if request.role == "streets" and "lines" in likely:  # an OpenStreetMap extract
        return "lines"
    if not likely:
        raise InputError("The file has no layers, so there are no rows.")
    return request.choose([name for name in kinds if name != "layer_styles"], likely, "layer")


def read_features(
    path: Path, layer: str | None, notices: list[str], encoding: str | None = None
) -> tuple[Table, pa.ChunkedArray]:
    """A layer and its feature ids. Arrow keeps big integers exact beside nulls, and is the fastest way."""
    # pyogrio recodes only shapefiles on the way to Arrow.
    recoded = encoding if path.suffix.lower() == ".shp" else None
    meta, arrow = pyogrio.read_arrow(path, layer, recoded, return_fids=True, datetime_as_string=True)
    # Columns go by position, because a field may have the name of the key or of the geometry.
    fids, *fields = arrow.columns
    names = distinct_names(list(meta["fields"]), notices)
    columns = zip(names, fields, meta["ogr_types"], strict=False)
    frame = pd.DataFrame(
        {name: _to_series(values, kind, None if recoded else encoding) for name, values, kind in columns},
        index=pd.RangeIndex(len(fids)),
    )
    if meta["geometry_type"] is not None:
        try:
            shapes = shapely.from_wkb(np.asarray(fields[len(names)]), on_invalid="fix")
        except NotImplementedError:  # arcs, which the slower reader turns into short straight lines
            shapes = shapely.from_wkb(pyogrio.raw.read(path, layer, columns=[])[2], on_invalid="fix")
            notices.append("Curved outlines were turned into short straight lines.")
        frame = with_shapes(frame, shapes)
    frame.index += 1
    return Table(frame, notices, meta["crs"]), fids


def _to_series(values: pa.ChunkedArray, kind: str, encoding: str | None) -> pd.Series:
    if isinstance(values.type, pa.BaseExtensionType):  # JSON stays the text that it was
        values = values.cast(values.type.storage_type)
    if encoding and pa.types.is_string(values.type):
        return values.cast(pa.binary()).to_pandas().str.decode(encoding).astype("str")
    try:
        values.validate(full=True)
    except pa.ArrowInvalid as error:
        raise InputError("The text is not UTF-8. Name its encoding with --encoding.") from error
    series = values.to_pandas(types_mapper=_NULLABLE.get)
    if kind == "OFTDateTime":
        with suppress(ValueError):  # times with several offsets fit no one type, and stay text
            return pd.to_datetime(series, format="ISO8601")
    return series
