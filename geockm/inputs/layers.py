"""Read a layer through GDAL, or a Parquet file, with every value as it was stored."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import shapely

from geockm.errors import InputError
from geockm.inputs.columns import fold
from geockm.inputs.table import Request, Table, detect_encoding, distinct_names, free_name, to_utf8

_GDAL_SETTINGS = {
    "GDAL_HTTP_PROXY": "offline://",  # curl rejects this before it connects
    "OGR_GEOJSON_MAX_OBJ_SIZE": "0",
    "OGR_GEOJSON_DATE_AS_STRING": "YES",
    "OGR_GEOJSON_ARRAY_AS_STRING": "YES",
    "GML_DOWNLOAD_SCHEMA": "NO",
    "SHAPE_RESTORE_SHX": "NO",
}
_POINTERS = rb"(?i)<OGR(VRT|WFS)DataSource|WFS_Capabilities|gdal_streamed_alg|<PDS4|<Product_Observational"
_LINKED_CRS = rb'"crs"(?=\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?"type"\s*:\s*"(?i:link|url))'
_NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    **{
        pa.type_for_alias(name.lower()): pd.api.types.pandas_dtype(name)
        for name in (f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))
    },
}
_WINDOWS_1252_OR_UNSET = (0, 0x57)  # language drivers that programs write whatever the text is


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


def read_json(path: Path, request: Request, scratch: Path) -> Table:
    """Read GeoJSON and its relatives, which GDAL takes in UTF-8 only."""
    notices: list[str] = []
    given = path.read_bytes()
    request.check_size(given.count(b'"Feature"'))
    # GDAL would download a CRS that is given as a link.
    data = re.sub(_LINKED_CRS, b'"linked crs"', to_utf8(given, request.reading.encoding, notices))
    _refuse_pointers(data[:65536])
    if data != given:
        path = scratch / f"{path.stem}.utf8{path.suffix}"
        path.write_bytes(data)
    one_layer = request.reading.layer is None and not re.search(rb'"(Topology|featureType)"', data)
    has_ids = re.search(rb'"id"\s*:\s*\d', data) is not None
    del given, data
    with _gdal(notices) as messages:
        table, fids = _read(path, None if one_layer else _choose_layer(path, request), notices)
        if any("Several features with id" in str(message.message) for message in messages):
            notices.append("Several features have the same id, so the feature ids were not used.")
        elif has_ids and "id" not in map(fold, table.frame):
            table.frame.insert(0, "id", fids.to_numpy())
    table.wgs84_by_default = True
    return table


def read_gdal(path: Path, request: Request) -> Table:
    """Read a layer of any other format that GDAL knows."""
    notices: list[str] = []
    if path.is_file():
        with path.open("rb") as file:
            _refuse_pointers(file.read(65536))
    encoding, is_shapefile = request.reading.encoding, path.suffix.lower() == ".shp"
    if is_shapefile:
        encoding = _dbf_encoding(path, encoding, notices)
    with _gdal(notices, restore_index=is_shapefile and sidecar(path, ".shx") is None):
        layer = _choose_layer(path, request)
        info = pyogrio.read_info(path, layer=layer, encoding=encoding)
        request.check_size(info["features"])
        table, fids = _read(path, layer, notices, encoding)
    if len(fids) < info["features"] and not is_shapefile:  # a shapefile counts its deleted rows too
        raise InputError(f"Only {len(fids):,} of {info['features']:,} rows can be read. Export it again.")
    # A key that the user named or chose is one of their columns; one that the format made up is not.
    if (key := info["fid_column"]) and key not in table.frame:
        if not re.fullmatch(r"(ogc_)?fid(_\d+)?", key) or fold(key) == fold(request.reading.id):
            table.frame.insert(0, key, fids.to_numpy())
        table.frame.index = fids.to_numpy()
    return table


def sidecar(path: Path, suffix: str) -> Path | None:
    """The file beside `path` with this suffix, in either letter case."""
    return next(filter(Path.is_file, map(path.with_suffix, (suffix, suffix.upper()))), None)


@contextmanager
def _gdal(notices: list[str], *, restore_index: bool = False) -> Iterator[list[warnings.WarningMessage]]:
    """Set GDAL up for one read, and pass on its first warning."""
    before = {name: pyogrio.get_gdal_config_option(name) for name in _GDAL_SETTINGS}
    pyogrio.set_gdal_config_options(_GDAL_SETTINGS | {"SHAPE_RESTORE_SHX": restore_index})
    try:
        with warnings.catch_warnings(record=True, action="always") as messages:
            yield messages
    finally:
        pyogrio.set_gdal_config_options(before)
    texts = [str(message.message) for message in messages if message.category is RuntimeWarning]
    notices += [f"GDAL warned: {text}" for text in texts if "Several features" not in text][:1]


def _refuse_pointers(head: bytes) -> None:
    # GDAL goes by content, so the suffix says nothing here.
    if re.search(_POINTERS, head):
        raise InputError(
            "The file holds no data but points to other files or servers, as a VRT does. "
            "Give the data itself, exported as a GeoPackage if need be."
        )


def _choose_layer(path: Path, request: Request) -> str:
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


def _read(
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


def with_shapes(frame: pd.DataFrame, shapes: Any) -> gpd.GeoDataFrame:  # noqa: ANN401 - shapely is untyped
    """`frame` with these shapes as its geometry, under a name that no column has."""
    name = free_name("geometry", set(frame.columns))
    return gpd.GeoDataFrame(frame.assign(**{name: gpd.array.from_shapely(shapes)}), geometry=name)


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


def _dbf_encoding(path: Path, given: str | None, notices: list[str]) -> str | None:
    """The encoding to tell GDAL; None where the shapefile declares its own."""
    if (dbf := sidecar(path, ".dbf")) is None:
        raise InputError(f"Its {path.stem}.dbf, which holds the columns, is missing. Put it beside the .shp.")
    if given or sidecar(path, ".cpg"):
        return given
    data = dbf.read_bytes()
    if len(data) < 32 or data[29] not in _WINDOWS_1252_OR_UNSET:
        return None
    start = int.from_bytes(data[8:10], "little")
    names = [data[field : field + 11].split(b"\0")[0] for field in range(32, start - 32, 32)]
    text = b" ".join([*names, data[start:]])
    return "utf-8" if text.isascii() else detect_encoding(re.sub(rb"[ \0\x1a]+", b"\n", text), notices)
