"""Read GeoJSON and its relatives, guarding what GDAL would drop, round or download."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyogrio
from numpy.typing import NDArray

from geockm.errors import InputError
from geockm.inputs.column_lookup import fold, to_keys
from geockm.inputs.readers.file_bytes import count_in_file, to_utf8
from geockm.inputs.readers.gdal_layers import RENUMBERED, choose_layer, gdal_session, read_features
from geockm.inputs.table import Request, Table, free_name

_LINKED_CRS = rb'"crs"(?=\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?"type"\s*:\s*"(?i:link|url))'
_LONG_INTEGER = rb'":(?<!\\":)\s*(-?\d{19,99})(?=\s*[,}])'


def read_json(path: Path, request: Request, scratch: Path) -> Table:
    """Read a JSON file through GDAL, from a mended copy where that is needed."""
    notices: list[str] = []
    request.check_size(count_in_file(path, b'"Feature"'))
    given = path.read_bytes()
    data = to_utf8(given, request.reading.encoding, notices)
    if re.match(rb"\s*\[", data):
        return Table(_records(json.loads(data)), notices, typed=False)
    data = re.sub(_LINKED_CRS, b'"linked crs"', data)  # which GDAL would download
    data = re.sub(_LONG_INTEGER, _quoted_if_past_64_bits, data)  # which GDAL would round
    if data != given:
        path = scratch / f"{path.stem}.utf8{path.suffix}"
        path.write_bytes(data)
    del given
    # Listing the layers would parse the whole file once more.
    one_layer = request.reading.layer is None and b'"Topology"' not in data and b'"featureType"' not in data
    with gdal_session(path, notices) as messages:
        try:
            table, fids = read_features(path, None if one_layer else choose_layer(path, request), notices)
        except pyogrio.errors.DataSourceError:
            json.loads(data)  # says where the syntax breaks, which GDAL does not
            raise

    if re.search(rb'"coordinates"\s*:[\s[]*\[\s*"', data) and table.frame.geometry.isna().any():
        raise InputError("Its coordinates are text in quotes. Export them as numbers.")
    # GDAL silently skips a feature whose type is misspelt. Only a hint of that is worth parsing again.
    hint = b'"features"' in data and max(len(fids), data.count(b'"Feature"')) < data.count(b'"geometry"')
    if one_layer and hint and (features := len(_features(data))) > len(fids):
        raise InputError(
            f'Only {len(fids):,} of {features:,} features have the "type" "Feature". Correct the rest.'
        )
    renumbered = any(RENUMBERED in str(message.message) for message in messages)
    made_up = renumbered or np.array_equal(fids, np.arange(len(fids)))
    _keep_feature_ids(table.frame, data, None if made_up else fids.to_numpy())
    table.wgs84_by_default = True
    return table


def _records(rows: list[object]) -> pd.DataFrame:
    """A plain list of objects, as databases and web services give a table."""
    if not all(isinstance(row, dict) for row in rows):
        raise InputError("It is a JSON list, but not of objects with names. Export it as GeoJSON or CSV.")
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), dtype=object)


def _keep_feature_ids(frame: pd.DataFrame, data: bytes, fids: NDArray[np.int64] | None) -> None:
    """Add the features' ids as ``id``, or beside a property of that name as ``feature_id``.

    GDAL shows whole numbers only as its own `fids`, which it makes up where they lack or repeat, and it
    lets a property hide them. Only then is the file parsed again.
    """
    namesakes = [column for column in frame if fold(column) == "id"]
    if len(re.findall(rb'"id"\s*:\s*[^\sn]', data)) <= (frame["id"].count() if "id" in frame else 0):
        return
    if not namesakes and fids is not None and len(re.findall(rb'"id"\s*:\s*\d+\s*[,}]', data)) == len(frame):
        ids = pd.Series(fids)
    else:
        ids = pd.Series([feature.get("id") for feature in _features(data)], dtype=object).convert_dtypes()
    if len(ids) == len(frame) and ids.notna().any():
        keys = to_keys(ids).set_axis(frame.index)
        if not any(keys.equals(to_keys(frame[column])) for column in namesakes):
            frame.insert(0, free_name("feature_id", set(frame)) if namesakes else "id", ids.array)


def _features(data: bytes) -> list[dict[str, Any]]:
    """The features of a collection, or of a file with one on each line."""
    try:
        top = json.loads(data, strict=False)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" and not data.startswith(b"\x1e"):
            raise
        return [json.loads(line) for line in data.replace(b"\x1e", b"").splitlines() if line.strip()]
    return list(top.get("features", [top]))


def _quoted_if_past_64_bits(found: re.Match[bytes]) -> bytes:
    return found[0] if abs(int(found[1])) < 2**63 else b'": "%b"' % found[1]
