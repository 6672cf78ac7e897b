"""What a file's sidecars say that GDAL does not pass on, or heeds too well."""

import re
from pathlib import Path

from geockm.errors import InputError
from geockm.inputs.readers.file_bytes import detect_encoding

_ANSI = 0x57  # a .dbf header's code for Windows-1252, which programs also put on UTF-8
# How a schema declares a column of numbers, and one of text.
_XSD_NUMBERS = rb"""((?:base|type)=["'](?:\w+:)?)(?:decimal|double|float|integer|int|long|short)\b"""
_MIF_NUMBERS = rb"(?im)^([ \t]*\S+[ \t]+)(?:float|integer|smallint|largeint|decimal *\(.*\))(?=\s*$)"
_DECLARATIONS = {
    ".xsd": (_XSD_NUMBERS, b"string"),
    ".gfs": (rb"(<Type>)(?:Real|Integer|Integer64)(?=<)", b"String"),
    ".mif": (_MIF_NUMBERS, b"Char(254)"),
}

DECLARING = (".gml", ".xml", ".mif", ".mid")
"""Formats whose values are text, which GDAL cuts to their declared type without a warning."""


def sidecar(path: Path, suffix: str) -> Path | None:
    """The file beside `path` with this suffix, in either letter case."""
    return next(filter(Path.is_file, map(path.with_suffix, (suffix, suffix.upper()))), None)


def declare_numbers_as_text(copy: Path) -> None:
    """Change the schema of a file in one of the `DECLARING` formats."""
    for suffix, (numbers, text) in _DECLARATIONS.items():
        if schema := sidecar(copy, suffix):
            schema.write_bytes(re.sub(numbers, rb"\1" + text, schema.read_bytes()))


def _read_dbf(path: Path) -> tuple[bytes, bytes]:
    """The header and the records of a shapefile's table."""
    if (dbf := sidecar(path, ".dbf")) is None:
        raise InputError(f"Its {path.stem}.dbf, which holds the columns, is missing. Put it beside the .shp.")
    data = dbf.read_bytes()
    start = int.from_bytes(data[8:10], "little")
    if not 32 <= start <= len(data):
        raise InputError(f"Its {dbf.name}, which holds the columns, is damaged. Export it again.")
    return data[:start], data[start:]


def deleted_rows(path: Path) -> int:
    """How many rows a shapefile counts, but has marked as deleted."""
    header, records = _read_dbf(path)
    return records[:: int.from_bytes(header[10:12], "little")].count(b"*")


def dbf_encoding(path: Path, given: str | None, notices: list[str]) -> str | None:
    """The encoding to tell GDAL; None where the shapefile declares its own."""
    header, records = _read_dbf(path)
    if given or sidecar(path, ".cpg") or header[29] not in (0, _ANSI):
        return given
    names = [header[field : field + 11].split(b"\0")[0] for field in range(32, len(header) - 32, 32)]
    among = ("ascii", "utf-8", "cp1252") if header[29] == _ANSI else None
    return detect_encoding(b" ".join([*names, records]).replace(b"\0", b" "), notices, among)
