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
lazy import pyarrow.parquet

from geockm.errors import InputError
from geockm.inputs.column_lookup import as_text, fold
from geockm.inputs.readers.file_bytes import first_bytes
from geockm.inputs.readers.sidecars import DECLARING, dbf_encoding, declare_numbers_as_text, deleted_rows
from geockm.inputs.table import Request, Table, distinct_names, with_shapes

_GDAL_SETTINGS = {
    "GDAL_HTTP_PROXY": "offline://",  # curl rejects this before it connects
    "OGR_GEOJSON_MAX_OBJ_SIZE": "0",
    "OGR_GEOJSON_DATE_AS_STRING": "YES",
    "OGR_GEOJSON_ARRAY_AS_STRING": "YES",
    "GML_DOWNLOAD_SCHEMA": "NO",
    "OSM_USE_CUSTOM_INDEXING": "NO",  # which loses ways if ids are not in order, as after editing
    "SHAPE_RESTORE_SHX": "YES",  # only ever on a copy
}
_POINTERS = rb"(?i)<OGR(VRT|WFS)DataSource|WFS_Capabilities|gdal_streamed_alg|<Product_Observational"
_CUT_SHORT = r"Value '(?P<value>.*)' of field .*\.(?P<column>.+) parsed incompletely"
_SHAPEFILE = (".shp", ".dbf")
_UNSUITABLE = {"streets": "Point|Polygon", "barriers": "Point", "depot": "Line|Polygon"}
_NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    **{
        pa.type_for_alias(name.lower()): pd.api.types.pandas_dtype(name)
        for name in (f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))
    },
}

RENUMBERED = "Several features with id"
"""How GDAL's warning starts when it replaces feature ids that repeat."""


def read_parquet(path: Path, request: Request) -> Table:
    """Read GeoParquet, or a plain Parquet table."""
    with path.open("rb") as file:
        metadata = pyarrow.parquet.read_metadata(file)
        request.check_size(metadata.num_rows)
        if b"geo" in (metadata.metadata or {}):
            try:
                frame = gpd.read_parquet(file, to_pandas_kwargs={"types_mapper": _NULLABLE.get})
            except ValueError as error:  # all that geopandas raises for broken metadata
                raise InputError(f"It is not sound GeoParquet ({error}). Export it again.") from error
        else:
            frame = pyarrow.parquet.read_table(file).to_pandas(types_mapper=_NULLABLE.get)
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return Table(frame, crs=getattr(frame, "crs", None))


def read_gdal(path: Path, request: Request) -> Table:
    """Read a layer of any other format that GDAL knows. One that is `DECLARING` must be a copy."""
    notices: list[str] = []
    encoding, is_shapefile = request.reading.encoding, path.suffix.lower() in _SHAPEFILE
    with gdal_session(path, notices) as messages:
        layer = choose_layer(path, request)
        info = pyogrio.read_info(path, layer=layer, encoding=encoding)
        request.check_size(info["features"])
        if is_shapefile:
            encoding = dbf_encoding(path, encoding, notices)
        table, fids = read_features(path, layer, notices, encoding)
        if path.suffix.lower() in DECLARING:
            declare_numbers_as_text(path)
            messages.clear()  # those that still hold come again
            _restore_cut_numbers(table.frame, read_features(path, layer, [], encoding)[0].frame)
        if request.role == "streets" and layer == "lines":
            table.frame = _with_squares(path, table.frame)
    cut = filter(None, (re.match(_CUT_SHORT, str(message.message)) for message in messages))
    table.misread = {found["column"]: found["value"] for found in cut}
    lost = info["features"] - len(fids)
    if lost > 0 and lost > (deleted_rows(path) if is_shapefile else 0):
        raise InputError(f"Only {len(fids):,} of {info['features']:,} rows can be read. Export it again.")
    if info["driver"] == "GPX":  # GDAL gives it every column that the format allows
        table.frame = table.frame.dropna(axis="columns", how="all")
    # A key is one of the user's columns, unless the format made it up and it only counts the rows.
    if (key := info["fid_column"]) and key not in table.frame and len(fids) == len(table.frame):
        made_up = re.fullmatch(r"(ogc_)?fid(_\d+)?", key) and np.array_equal(fids, table.frame.index)
        if not made_up or _is_named(key, request):
            table.frame.insert(0, key, fids.to_numpy())
        table.frame.index = fids.to_numpy()
    return table


def _restore_cut_numbers(frame: pd.DataFrame, written: pd.DataFrame) -> None:
    """Keep a column as the text that is `written` if GDAL made another number of any, as 3 of ``3,5``."""
    for column in frame.select_dtypes("number"):
        text = as_text(written[column]).dropna()
        if not np.allclose(pd.to_numeric(text, "coerce"), frame[column][text.index].astype(float), 1e-6, 0):
            frame[column] = written[column]


def _is_named(column: str, request: Request) -> bool:
    """Whether an option names this column."""
    reading = request.reading
    return fold(column) in map(fold, [reading.id, *(reading.on or "").split("="), *(reading.label or ())])


def _with_squares(path: Path, lines: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """The lines of an OpenStreetMap extract and the rims of its squares, which GDAL makes polygons."""
    layer = "multipolygons"
    if (
        layer not in dict(pyogrio.list_layers(path))
        or "other_tags" not in pyogrio.read_info(path, layer)["fields"]
    ):
        return lines
    squares = pyogrio.read_dataframe(
        path, layer, where="""other_tags LIKE '%"highway"=>%'""", on_invalid="ignore"
    )
    rims = squares.filter(["name", "other_tags"]).assign(area="yes")
    rims = with_shapes(rims, shapely.boundary(squares.geometry.to_numpy())).explode()
    return pd.concat([lines, rims], ignore_index=True) if len(rims) else lines


@contextmanager
def gdal_settings(settings: dict[str, str]) -> Iterator[None]:
    """Configure GDAL for the block alone, since the caller's program may use it too."""
    before = {name: pyogrio.get_gdal_config_option(name) for name in settings}
    pyogrio.set_gdal_config_options(settings)
    try:
        yield
    finally:
        pyogrio.set_gdal_config_options(before)


@contextmanager
def gdal_session(path: Path, notices: list[str]) -> Iterator[list[warnings.WarningMessage]]:
    """Set GDAL up for one read, and pass on its first warning."""
    if re.search(_POINTERS, first_bytes(path)):  # GDAL goes by content, whatever the suffix
        raise InputError(
            "The file holds no data but points to other files or servers, as a VRT does. "
            "Give the data itself, exported as a GeoPackage if need be."
        )
    with gdal_settings(_GDAL_SETTINGS), warnings.catch_warnings(record=True, action="always") as messages:
        yield messages
    texts = [str(message.message) for message in messages if message.category is RuntimeWarning]
    notices += [f"GDAL warned: {text}" for text in texts if RENUMBERED not in text][:1]


def choose_layer(path: Path, request: Request) -> str:
    """The layer that was asked for, or the only one that has rows and suits the request."""
    kinds = {name: kind for name, kind in pyogrio.list_layers(path) if name != "layer_styles"}
    if not kinds:
        raise InputError("The file has no layers, so there are no rows.")
    likely = list(kinds)
    if request.role == "streets" and kinds.keys() >= {"lines", "multipolygons"}:
        return "lines"  # of an OpenStreetMap extract, which is slow to count
    if len(kinds) > 1 and request.reading.layer is None:
        infos = {name: pyogrio.read_info(path, name, force_feature_count=True) for name in kinds}
        unsuitable = _UNSUITABLE.get(request.role, "^$")
        for suits in (
            lambda name: infos[name]["features"],
            lambda name: request.role in ("volumes", "roster") and request.essentials(infos[name]["fields"]),
            lambda name: kinds[name] is not None,
            lambda name: not re.search(unsuitable, kinds[name] or ""),
        ):
            likely = list(filter(suits, likely)) or likely
        if not infos[likely[0]]["features"]:
            return str(likely[0])
    return request.choose(list(kinds), likely, "layer")


def read_features(
    path: Path, layer: str | None, notices: list[str], encoding: str | None = None
) -> tuple[Table, pa.ChunkedArray]:
    """A layer and its feature ids. Arrow keeps big integers exact beside nulls, and is the fastest way."""
    # pyogrio recodes only shapefiles on the way to Arrow.
    recoded = encoding if path.suffix.lower() in _SHAPEFILE else None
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
