"""The mark by which geockm knows its own files, and whether anyone has edited them since.

A file is written with `MARK` in it. Sealing then puts a fingerprint of the file's content in place of
the mark's zeros.
"""

import hashlib
import marshal
import mmap
import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal

from geockm.record import UNREADABLE, XLSX_PROPERTIES, geopackage_metadata, open_geopackage

_WORDS, _BLANK = "Made by geockm ", "0" * 32
MARK = _WORDS + _BLANK
_ANY_MARK = re.compile(rf"{_WORDS}([0-9a-f]{{32}})".encode())
_CHUNK = 1 << 20

# In a PNG the mark is the text "Software", and is followed by a checksum of so many bytes.
_PNG_TEXT, _PNG_CHECKSUM = b"tEXtSoftware\0", 4

# What GDAL keeps for itself, and may bring up to date in a GeoPackage that it has only opened.
_BOOKKEEPING = re.compile(rb"rtree_|sqlite_|gpkg_(contents|ogr_contents|extensions|metadata_reference)$")


def state(path: Path) -> Literal["untouched", "edited", "foreign"]:
    """Whether the file is as geockm wrote it, has changed since, or bears no mark."""
    try:
        if (found := _find(path)) is None or found[1] == _BLANK:
            return "foreign"
        return "untouched" if found[1] == fingerprint(path) else "edited"
    except UNREADABLE:
        return "foreign"


def seal(path: Path) -> str:
    """Return the file's fingerprint, and put it in its mark if it has one."""
    digest, found = fingerprint(path), _find(path)
    if found is None:
        return digest
    sealed = _WORDS + digest
    if path.suffix == ".gpkg":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE gpkg_metadata SET metadata = replace(metadata, ?, ?)", (MARK, sealed))
    else:
        with path.open("r+b") as file:
            file.seek(found[0])
            file.write(sealed.encode())
            if _is_png(path):
                file.write(zlib.crc32(_PNG_TEXT + sealed.encode()).to_bytes(_PNG_CHECKSUM))
    return digest


def fingerprint(path: Path) -> str:
    """A hash of what the file holds, its marks aside. Equal plans have equal fingerprints."""
    content = {".gpkg": _tables, ".xlsx": _members}.get(path.suffix.lower(), _bytes)
    digest = hashlib.sha256()
    for chunk in content(path):
        digest.update(chunk)
    return digest.hexdigest()[: len(_BLANK)]


def _is_png(path: Path) -> bool:
    return path.suffix.lower() == ".png"


def _find(path: Path) -> tuple[int, str] | None:
    """Where the mark starts, and the fingerprint in it."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        found = _ANY_MARK.search(geopackage_metadata(path) if path.suffix.lower() == ".gpkg" else content)
        return found and (found.start(), found[1].decode())


def _bytes(path: Path) -> Iterator[bytes]:
    found = _find(path)
    with path.open("rb") as file:
        if found:
            for done in range(0, found[0], _CHUNK):
                yield file.read(min(_CHUNK, found[0] - done))
            file.read(len(MARK) + _PNG_CHECKSUM * _is_png(path))
        yield from iter(lambda: file.read(_CHUNK), b"")


def _members(path: Path) -> Iterator[bytes]:
    """A workbook's parts, without the time at which it was saved."""
    with zipfile.ZipFile(path) as archive:
        for name in sorted(set(archive.namelist()) - {XLSX_PROPERTIES}):
            yield name.encode() + archive.read(name)


def _tables(path: Path) -> Iterator[bytes]:
    """A GeoPackage's tables, columns and rows. Its bytes would not do: opening it in QGIS changes some."""
    with open_geopackage(path) as database:
        listed = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"
        for (name,) in database.execute(listed).fetchall():
            if _BOOKKEEPING.match(name):
                continue
            rows = database.execute('SELECT * FROM "{}"'.format(name.decode().replace('"', '""')))
            yield repr((name, [column[0] for column in rows.description])).encode()
            while chunk := rows.fetchmany(500):
                # Version 2 of this format is fixed for good, exact, and far quicker than text.
                content = marshal.dumps(chunk, 2)
                yield _ANY_MARK.sub(b"", content) if name == b"gpkg_metadata" else content
