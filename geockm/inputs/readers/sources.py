"""Open a source: unpack it if it is zipped, and hand it to the reader for its format."""

import codecs
import csv
import lzma
import re
import shutil
import warnings
import zipfile
import zlib
from dataclasses import replace
from json import JSONDecodeError
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from pyarrow import ArrowException
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj.exceptions import CRSError
from python_calamine import CalamineError
from shapely.errors import GEOSException

from geockm.errors import InputError
from geockm.inputs.column_lookup import listing
from geockm.inputs.readers.archives import COMPRESSED, check_unpacked_size, decompress, unzip
from geockm.inputs.readers.delimited import read_csv
from geockm.inputs.readers.file_bytes import first_bytes
from geockm.inputs.readers.gdal_layers import read_gdal, read_parquet
from geockm.inputs.readers.json_files import read_json
from geockm.inputs.readers.kml_files import read_kml
from geockm.inputs.readers.sidecars import DECLARING, sidecar
from geockm.inputs.readers.workbooks import read_workbook
from geockm.inputs.table import Request, Table
from geockm.options import Source

_TEXT = (".csv", ".tsv", ".txt", ".psv")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".geoparquet", ".pq")
_JSON = (".geojson", ".json", ".topojson", ".geojsonl", ".geojsons", ".ndjson", ".jsonl")
# What to look for in an archive, in order, since a shapefile often comes with a read-me or a key.
_PACKED = (
    (".shp", ".gpkg", ".gdb", ".geojson", ".topojson", ".fgb", ".kml", ".gml", ".tab", ".mif", *_PARQUET),
    (".csv", ".tsv", ".sqlite", ".gpx", ".kmz", ".dxf", ".osm", ".pbf", *_WORKBOOKS, *_JSON),
    _TEXT,
)
# What the libraries raise for a damaged file. Any other error is a bug, and must not be blamed on the file.
_DAMAGE: tuple[type[Exception], ...] = (
    DataSourceError, DataLayerError, ArrowException, CalamineError, GEOSException, CRSError,
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, csv.Error, JSONDecodeError, UnicodeError,
)  # fmt: skip


def path_of(source: Source) -> Path | None:
    """The file behind a source, if it is one."""
    return None if isinstance(source, pd.DataFrame) else Path(source).expanduser()


def read_table(source: Source, request: Request) -> Table:
    """The rows of a file or frame, of which there is at least one."""
    if isinstance(source, pd.DataFrame):
        if source.columns.has_duplicates:
            repeated = list(source.columns[source.columns.duplicated()])
            raise InputError(f"Several columns are called {listing(repeated)}. Rename them.")
        has_shapes = getattr(source, "active_geometry_name", None) in list(source)
        frame = source.copy(deep=False) if has_shapes else pd.DataFrame(source)
        table = Table(frame, crs=source.crs if has_shapes else None)
    elif isinstance(source, str) or hasattr(source, "__fspath__"):
        table = _read_path(Path(source).expanduser(), request)
    else:
        raise InputError(f"The {request.role} must be a path or a GeoDataFrame, not {type(source).__name__}.")
    if len(table.frame) == 0:
        raise InputError(
            f"{path_of(source) or 'The frame'} has no rows. Give one that lists the {request.role}."
        )
    request.check_size(len(table.frame))
    return table


def _read_path(path: Path, request: Request) -> Table:
    try:
        with TemporaryDirectory(prefix="geockm-") as scratch, warnings.catch_warnings(action="ignore"):
            return _read_file(path.absolute(), request, Path(scratch))
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error}") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}. {error.strerror or error}.") from error
    except _DAMAGE as error:
        unknown = isinstance(error, DataSourceError) and "not recognized" in str(error)
        cause = "It is not a data file that geockm can read" if unknown else f"It seems damaged ({error})"
        raise InputError(
            f"Cannot read {path}. {cause}. Export it as a GeoPackage, GeoJSON, a shapefile, CSV or .xlsx."
        ) from error


def _read_file(path: Path, request: Request, scratch: Path) -> Table:
    _check_readable(path, request.reading.encoding)
    if path.suffix.lower() in COMPRESSED:
        path = decompress(path, scratch / "decompressed")
        _check_readable(path, None)
    if path.suffix.lower() == ".zip":
        path, request = _unpack(path, request, scratch / "unpacked")
    if path.suffix.lower() in (".dbf", ".shx", ".prj", ".cpg"):
        is_table = path.suffix.lower() == ".dbf" and not sidecar(path, ".shx")
        if (shp := sidecar(path, ".shp")) is None and not is_table:
            raise InputError("It is one part of a shapefile, and the .shp is missing. Put them together.")
        path = shp or path
    suffix = path.suffix.lower()
    if suffix in (*_TEXT, *_WORKBOOKS):
        return _read_spreadsheet(path, request)
    if suffix in (".kml", ".kmz"):
        files = unzip(path, scratch / "kmz") if zipfile.is_zipfile(path) else [path]
        documents = [file for file in files if file == path or file.suffix.lower() == ".kml"]
        return read_kml(documents, request, scratch)
    if suffix in _PARQUET:
        return read_parquet(path, request)
    # pyogrio takes some characters for URI syntax, and GDAL writes a missing .shx or .gfs beside the file.
    odd = re.search("[!;?]", str(path)) or not str(path).isprintable()
    prj = sidecar(path, ".prj")
    accented = prj is not None and not prj.read_bytes().isascii()  # pyogrio fails on one that is not UTF-8
    if odd or accented or suffix in DECLARING or (suffix == ".shp" and not sidecar(path, ".shx")):
        path = _plain_copy(path, scratch)
        if prj := sidecar(path, ".prj"):
            prj.write_bytes(prj.read_text("utf-8-sig", "replace").encode())
    if suffix in _JSON or first_bytes(path).lstrip(codecs.BOM_UTF8 + b" \t\r\n\x1e").startswith(b"{"):
        return read_json(path, request, scratch)
    return read_gdal(path, request)


def _read_spreadsheet(path: Path, request: Request) -> Table:
    """Go by content, since many programs export text as ``.xls``, and people rename workbooks to ``.csv``."""
    start = first_bytes(path)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(path, request)
    if re.match(rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|meta)\b", start):
        raise InputError(
            "It holds a web page or XML. Open it in a spreadsheet program, and save it as .xlsx."
        )
    table = read_csv(path, request)
    if (prj := sidecar(path, ".prj")) and not sidecar(path, ".shp"):
        table.crs = prj.read_text("utf-8-sig", "replace")
    return table


def _check_readable(path: Path, encoding: str | None) -> None:
    if not path.exists():
        raise InputError("There is no such file. Check the path; only local files are read.")
    if path.is_dir() and path.suffix.lower() != ".gdb":
        raise InputError("It is a folder. Give the data file inside it.")
    if path.is_file() and path.stat().st_size == 0:
        raise InputError("The file is empty, so there are no rows. Export it again.")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is not known. Try one such as utf-8 or cp1252.") from error
    check_unpacked_size(path)


def _unpack(path: Path, request: Request, folder: Path) -> tuple[Path, Request]:
    """Unpack an archive. Returns its data file, and the request less a --layer that named that file."""
    files = [file.relative_to(folder) for file in unzip(path, folder)]
    kinds = [[file.as_posix() for file in files if file.suffix.lower() in kind] for kind in _PACKED]
    if not (names := list(dict.fromkeys(name for kind in kinds for name in kind))):
        raise InputError("The archive holds no data file, such as a shapefile, a GeoPackage or CSV.")
    likely = next(filter(None, kinds))
    if len(likely) == 1 and Path(likely[0]).suffix.lower() != ".shp":
        name = likely[0]
    else:
        name = request.choose(names, likely, "file")
        request = replace(request, reading=replace(request.reading, layer=None))
    _check_readable(folder / name, None)
    return folder / name, request


def _plain_copy(path: Path, scratch: Path) -> Path:
    """Copy a file and its sidecars to where their names are plain."""
    stem = re.sub(r"[^\w -]", "_", path.stem)
    for file in path.parent.iterdir():
        if file.stem == path.stem and (file.is_file() or file == path):
            (shutil.copytree if file.is_dir() else shutil.copyfile)(file, scratch / (stem + file.suffix))
    return scratch / (stem + path.suffix)
