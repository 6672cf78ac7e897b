"""What a saved plan says of itself: its format version, geockm's version and its options."""

from __future__ import annotations

import html
import json
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import geockm
from geockm.errors import InputError
from geockm.outputs.saving import fingerprint

FORMAT_VERSION = 1
"""Rises only when an older geockm would misread a plan. Every earlier version keeps opening."""

_START = re.compile(r'\{\s*"geockm_format":\s*\d')  # QGIS spaces a GeoJSON file anew when it saves edits
_LONGEST = 1 << 22  # bytes; a record is long only with a roster


def describe(options: Mapping[str, Any]) -> str:
    """The record of a plan with these options, as JSON."""
    record = {"geockm_format": FORMAT_VERSION, "version": geockm.__version__, "options": dict(options)}
    return json.dumps(record | {"mark": fingerprint.MARK}, default=lambda number: number.item())


def recall(path: Path) -> dict[str, Any]:
    """The options that a saved plan remembers; none for any other file."""
    record = _read(Path(path))
    if record.get("geockm_format", 0) > FORMAT_VERSION:
        raise InputError(
            f"{path} was saved by geockm {record.get('version')} in plan format {record['geockm_format']}. "
            f"This is geockm {geockm.__version__}, which reads up to format {FORMAT_VERSION}. Upgrade it."
        )
    return dict(record.get("options", {}))


def is_plan(path: Path) -> bool:
    """Whether the file has a record, as a plan does even after it was edited."""
    return bool(_read(path))


def _read(path: Path) -> dict[str, Any]:
    try:
        text = _around_record(path)
        start = _START.search(text)
        return dict(json.JSONDecoder().raw_decode(text, start.start())[0]) if start else {}
    except fingerprint.UNREADABLE:
        return {}


def _around_record(path: Path) -> str:
    """The part of the file in which its format keeps a record."""
    suffix = path.suffix.lower()
    if suffix == ".gpkg":
        return fingerprint.geopackage_metadata(path).decode()
    if suffix == ".xlsx":
        with zipfile.ZipFile(path) as archive, archive.open(fingerprint.XLSX_PROPERTIES) as file:
            return html.unescape(file.read(_LONGEST).decode())
    if suffix == ".parquet":
        from pyarrow import parquet

        return str((parquet.read_metadata(path).metadata or {})[b"PANDAS_ATTRS"].decode())
    if suffix == ".geojson":
        with path.open("rb") as file:
            return file.read(_LONGEST).decode(errors="ignore")
    return ""
