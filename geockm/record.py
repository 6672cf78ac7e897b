"""What a saved plan says of itself: its format version, geockm's version, its options and its layers."""

import html
import json
import os
import re
import sqlite3
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

lazy from pyarrow import parquet

from geockm.errors import InputError
from geockm.version import __version__

FORMAT_VERSION = 2
"""Rises only when an older geockm would misread a plan. Every earlier version keeps opening."""

XLSX_PROPERTIES, PARQUET_ATTRIBUTES = "docProps/core.xml", b"PANDAS_ATTRS"
UNREADABLE = (OSError, ValueError, KeyError, sqlite3.Error, zipfile.BadZipFile)
"""What reading raises where a file is not what its suffix says."""

_START = re.compile(r'\{\s*"geockm_format":\s*\d')  # QGIS spaces a GeoJSON file anew when it saves edits
_LONGEST = 1 << 22  # bytes; a record is long only with a roster


def describe(options: Mapping[str, Any], mark: str, carries: Iterable[str] = ()) -> str:
    """The record of a plan with these options, as JSON. Its file `carries` these inputs as layers."""
    record = {"geockm_format": FORMAT_VERSION, "version": __version__, "options": dict(options)}
    return json.dumps(record | {"carries": list(carries), "mark": mark}, default=lambda number: number.item())


def recall(path: Path) -> dict[str, Any]:
    """The options that a saved plan remembers; none for any other file."""
    record = _read(Path(path))
    if record.get("geockm_format", 0) > FORMAT_VERSION:
        raise InputError(
            f"{path} was saved by geockm {record.get('version')} in plan format {record['geockm_format']}. "
            f"This is geockm {__version__}, which reads up to format {FORMAT_VERSION}. Upgrade it."
        )
    return dict(record.get("options", {}))


def carried(path: Path) -> frozenset[str]:
    """Which of ``streets``, ``barriers`` and ``depots`` a saved plan has as layers of its own."""
    listed = _read(path).get("carries", ()) if path.suffix.lower() == ".gpkg" else ()
    if not listed:
        return frozenset()
    with open_geopackage(path) as database:  # one may have been deleted since
        layers = database.execute("SELECT table_name FROM gpkg_contents").fetchall()
    return frozenset(listed) & {name.decode() for (name,) in layers}


def is_plan(path: Path) -> bool:
    """Whether the file has a record, as a plan does even after it was edited."""
    return bool(_read(path))


def open_geopackage(path: Path) -> closing[sqlite3.Connection]:
    """Open a GeoPackage so that nothing is locked, and nothing appears beside it. Text comes as bytes."""
    # Not `Path.as_uri`, which makes a network drive's server a host, and SQLite refuses hosts.
    database = sqlite3.connect(f"file:{quote(os.fsencode(path), safe='')}?mode=ro&immutable=1", uri=True)
    database.text_factory = bytes
    return closing(database)


def geopackage_metadata(path: Path) -> bytes:
    """The text of a GeoPackage's metadata, which holds the record."""
    with open_geopackage(path) as database:
        rows = database.execute("SELECT metadata FROM gpkg_metadata").fetchall()
    return html.unescape(b"".join(text for (text,) in rows).decode()).encode()


def _read(path: Path) -> dict[str, Any]:
    try:
        text = _around_record(path)
        start = _START.search(text)
        return dict(json.JSONDecoder().raw_decode(text, start.start())[0]) if start else {}
    except UNREADABLE:
        return {}


def _around_record(path: Path) -> str:
    """The part of the file in which its format keeps a record."""
    suffix = path.suffix.lower()
    if suffix == ".gpkg":
        return geopackage_metadata(path).decode()
    if suffix == ".xlsx":
        with zipfile.ZipFile(path) as archive, archive.open(XLSX_PROPERTIES) as file:
            return html.unescape(file.read(_LONGEST).decode())
    if suffix == ".parquet":
        return str((parquet.read_metadata(path).metadata or {})[PARQUET_ATTRIBUTES].decode())
    if suffix == ".geojson":
        with path.open("rb") as file:
            return file.read(_LONGEST).decode(errors="ignore")
    return ""
