"""Read GeoJSON and its relatives, guarding what GDAL would drop, round or download."""

import json
import re
from pathlib import Path

import pyogrio

from geockm.errors import InputError
from geockm.inputs.column_lookup import fold
from geockm.inputs.gdal_layers import RENUMBERED, choose_layer, gdal_session, read_features
from geockm.inputs.table import Request, Table, count_in_file, to_utf8

_LINKED_CRS = rb'"crs"(?=\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?"type"\s*:\s*"(?i:link|url))'
_LONG_INTEGER = rb'":(?<!\\":)\s*(-?\d{19,99})(?=\s*[,}])'


def read_json(path: Path, request: Request, scratch: Path) -> Table:
    """Read a JSON file through GDAL, from a mended copy where that is needed."""
    notices: list[str] = []
    request.check_size(count_in_file(path, b'"Feature"'))
    given = path.read_bytes()
    data = to_utf8(given, request.reading.encoding, notices)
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
    if one_layer and hint and (features := len(json.loads(data).get("features", ()))) > len(fids):
        raise InputError(
            f'Only {len(fids):,} of {features:,} features have the "type" "Feature". Correct the rest.'
        )
    # GDAL shows whole-number ids only as its own feature ids, which it makes up where they lack or repeat.
    if "id" not in map(fold, table.frame) and (with_id := len(re.findall(rb'"id"\s*:\s*\d', data))):
        if with_id < len(fids) or any(RENUMBERED in str(message.message) for message in messages):
            notices.append("Some feature ids are missing or duplicates, so rows go by their numbers.")
        else:
            table.frame.insert(0, "id", fids.to_numpy())
    table.wgs84_by_default = True
    return table


def _quoted_if_past_64_bits(found: re.Match[bytes]) -> bytes:
    return found[0] if abs(int(found[1])) < 2**63 else b'": "%b"' % found[1]
