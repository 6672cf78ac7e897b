"""Read KML as one list of placemarks, with every column under its own name."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyogrio

from geockm.errors import InputError
from geockm.inputs.column_lookup import fold
from geockm.inputs.readers.file_bytes import to_utf8
from geockm.inputs.readers.gdal_layers import gdal_session, read_features
from geockm.inputs.table import Request, Table, free_name, with_shapes

_SCHEMA = r"(?s)<Schema\b[^<>]*(?<!/)>.*?</Schema>"
_FIELD = r"""(<(?:\w+:)?(?:Data|SimpleData|SimpleField)\b[^<>]*?\sname\s*=\s*)(["'])(.*?)\2"""
_NUMERIC = r"""(<SimpleField\b[^<>]*?\stype\s*=\s*["'])(?:xsd:)?(?:u?int|u?short|float|double)(?=["'])"""
# GDAL gives every layer these columns, whether or not the file has them.
_DISPLAY = (
    "timestamp",
    "begin",
    "end",
    "altitudeMode",
    "tessellate",
    "extrude",
    "visibility",
    "drawOrder",
    "icon",
)


def read_kml(documents: Sequence[Path], request: Request, scratch: Path) -> Table:
    """Read the folder that ``--layer`` names, or else all, with the folder as a column."""
    notices: list[str] = []
    aliases: dict[str, str] = {}
    folders: list[tuple[str, pd.DataFrame]] = []
    for number, document in enumerate(documents):
        text = to_utf8(document.read_bytes(), request.reading.encoding, notices).decode()
        path = scratch / f"document {number + 1}.kml"
        path.write_bytes(_mended(text, aliases).encode())
        with gdal_session(path, notices):
            layers = dict(pyogrio.list_layers(path))
            folders += [(layer, read_features(path, layer, notices)[0].frame) for layer in layers]
    folders = [(name, frame) for name, frame in folders if len(frame)]
    if not folders:
        raise InputError("It holds no placemarks. If it links to a map online, export the map's data itself.")
    if request.reading.layer is not None:
        chosen = request.choose([name for name, _ in folders], [], "folder")
        folders = [(name, frame) for name, frame in folders if name == chosen]
    names, frames = zip(*folders, strict=True)
    rows = pd.concat(frames, ignore_index=True)
    frame = _named(pd.DataFrame(rows.drop(columns="geometry")), aliases)
    if len(folders) > 1:
        frame[free_name("folder", set(frame))] = pd.Index(names).repeat([len(part) for part in frames])
    frame.index += 1
    return Table(with_shapes(frame, rows["geometry"].to_numpy()), notices, "EPSG:4326", typed=False)


def _mended(text: str, aliases: dict[str, str]) -> str:
    """The document as GDAL reads it whole.

    GDAL mangles a column's name unless it is plain ASCII, and lets ``Homes`` overwrite ``homes``, so
    each gets an alias. It drops the columns of a schema in a folder, so schemas move to the top.
    It reads ``3,5`` and ``n/a`` in a column of numbers as 3 and 0, so all columns become text.
    """

    def aliased(field: re.Match[str]) -> str:
        alias = aliases.setdefault(html.unescape(field[3]), f"field_{len(aliases)}")
        return f'{field[1]}"{alias}"'

    text = re.sub(_FIELD, aliased, re.sub(r"^\s*<\?xml[^<>]*>", "", text))
    schemas = re.sub(_NUMERIC, r"\1string", "".join(re.findall(_SCHEMA, text)))
    if schemas and (document := re.search(r"<Document\b[^<>]*>", text)):
        text = text[: document.end()] + schemas + re.sub(_SCHEMA, "", text[document.end() :])
    return '<?xml version="1.0" encoding="UTF-8"?>' + text


def _named(frame: pd.DataFrame, aliases: dict[str, str]) -> pd.DataFrame:
    """The user's columns under their names, and of a placemark's own those that say something."""
    names = {alias: name for name, alias in aliases.items() if alias in frame}
    taken = set(map(fold, names.values()))
    for column in [column for column in frame if column not in names]:
        if frame[column].nunique() < (2 if column in _DISPLAY else 1):
            del frame[column]
        elif fold(column) in taken:
            names[column] = free_name(f"placemark_{column.lower()}", set(aliases))
    return frame.rename(columns=names)
