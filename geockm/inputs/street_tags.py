"""What a street layer says of each line, in OpenStreetMap's words whatever its source."""

import json
import re
from collections.abc import Callable
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm.inputs.column_lookup import as_text, sole_match
from geockm.inputs.identity import STREET_SPELLINGS, spelt_like

TAGS = ("highway", "foot", "access", "tunnel", "area", "motorroad", "sidewalk", "service", "indoor")

_NO_STREETS = ("waterway", "railway", "aerialway", "barrier", "power", "boundary", "man_made")
_GEOFABRIK = {  # the classes of its layers other than roads
    "waterway": "river|stream|canal|drain",
    "railway": "(light_|mono)?rail|subway|tram|narrow_gauge|miniature_railway|funicular|rack",
    "aerialway": "(drag|chair|other)_lift|cable_car|gondola|goods",
}
_SWITCHES = {"t": "yes", "true": "yes", "f": "no", "false": "no"}


def with_street_tags(layer: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """The shapes with the text columns `TAGS`, ``other`` and ``name``, each NA where nothing is known.

    ``other`` says what a line is that is known to be no street, such as ``waterway``. Several values,
    as OSMnx has them, are joined by semicolons.
    """
    tags = {key: _tag(layer, key).str.lower().replace(_SWITCHES) for key in (*TAGS, "other")}
    name = _tag(layer, "name")
    if _has(layer, "highway"):
        for key in _NO_STREETS:
            tags["other"] = tags["other"].fillna(_where(_tag(layer, key).notna(), key))
        # A line without an id was drawn by the planner, as a missing path.
        tags["other"] = tags["other"].fillna(_where(_tag(layer, "osm_id").notna(), "other"))
    elif _has(layer, "fclass"):
        tags |= _from_geofabrik(_tag(layer, "fclass").str.lower())
    elif _has(layer, "subtype") and _has(layer, "class"):
        tags |= _from_overture(layer)
        name = name.fillna(_nested(layer, "names", lambda names: names.get("primary")))
    else:
        tags["other"] = _where(tags["other"].notna(), None)  # a column of the user's own
    tags["other"] = tags["other"].where(tags["highway"].isna())
    if (street := spelt_like(layer, STREET_SPELLINGS)) is not None:
        name = name.fillna(as_text(layer[street]))
    return gpd.GeoDataFrame({**tags, "name": name}, geometry=layer.geometry.array)


def _has(layer: pd.DataFrame, key: str) -> bool:
    return sole_match(layer, key) is not None


def _where(rows: pd.Series, word: str | None) -> pd.Series:
    return pd.Series(word, rows.index, "str").where(rows)


def _tag(layer: pd.DataFrame, key: str) -> pd.Series:
    """A tag from its own column, or else from ``other_tags``, where GDAL keeps the rest."""
    values = pd.Series(None, layer.index, "str")
    if (column := sole_match(layer, key)) is not None:
        values = as_text(layer[column])
        if (lists := values.str.startswith("[")).any():
            values[lists] = values[lists].map(_items)
    if (rest := sole_match(layer, "other_tags")) is not None:
        text = layer[rest].astype("str")
        found = text[text.str.contains(f'"{key}"=>', regex=False)]
        values = values.fillna(found.str.extract(f'"{key}"=>"([^"]*)"', expand=False))
    return values


def _items(text: str) -> str:
    """The items of a list as Python, NumPy or JSON write it."""
    items = ["".join(item) for item in re.findall(r"""'([^']*)'|"([^"]*)"|(True|False)""", text)]
    return ";".join(_SWITCHES.get(item.lower(), item) for item in items) or text


def _from_geofabrik(kind: pd.Series) -> dict[str, pd.Series]:
    other = pd.Series(None, kind.index, "str")
    for key, classes in _GEOFABRIK.items():
        other = other.mask(kind.str.fullmatch(classes), key)
    highway = kind.str.replace(r"_grade\d$", "", regex=True).replace("unknown", "road")
    return {"highway": highway.where(other.isna()), "other": other}


def _from_overture(layer: pd.DataFrame) -> dict[str, pd.Series]:
    other = _tag(layer, "subtype").str.lower().map({"rail": "railway", "water": "waterway"}).astype("str")
    highway = _tag(layer, "class").str.lower().replace("unknown", "road").where(other.isna())
    flags = _nested(layer, "road_flags", _flags)
    for flag, kind in (("is_under_construction", "construction"), ("is_abandoned", "abandoned")):
        highway = highway.mask(flags.str.contains(flag), kind)
    return {
        "highway": highway,
        "other": other,
        "tunnel": _where(flags.str.contains("is_tunnel"), "yes"),
        "indoor": _where(flags.str.contains("is_indoor"), "yes"),
        "foot": _nested(layer, "access_restrictions", _on_foot),
    }


def _nested(layer: pd.DataFrame, key: str, read: Callable[[Any], str | None]) -> pd.Series:
    """Read one of Overture's nested columns, which formats other than Parquet hold as JSON."""
    if (column := sole_match(layer, key)) is None:
        return pd.Series(None, layer.index, "str")

    def value(cell: object) -> str | None:
        if isinstance(cell, str):
            try:
                cell = json.loads(cell)
            except ValueError:  # cut short, as in a shapefile
                return None
        return read(cell) if isinstance(cell, dict if key == "names" else list | np.ndarray) else None

    return layer[column].map(value, na_action="ignore").astype("str")


def _flags(rules: list[dict[str, Any]]) -> str:
    """The flags that hold for the whole of a segment."""
    return ";".join(flag for rule in rules if rule.get("between") is None for flag in rule["values"])


def _on_foot(rules: list[dict[str, Any]]) -> str | None:
    """What the last rule says that is for pedestrians, at all times and on the whole segment."""
    verdict = None
    for rule in rules:
        when = {key: value for key, value in (rule.get("when") or {}).items() if value is not None}
        if rule.get("between") is None and when.keys() == {"mode"} and "foot" in list(when["mode"]):
            verdict = "no" if rule["access_type"] == "denied" else "yes"
    return verdict
