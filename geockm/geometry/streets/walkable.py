"""Which lines of a street layer a postman may walk."""

import geopandas as gpd
import pandas as pd

NO_WAY = ("proposed", "planned", "construction", "abandoned", "disused", "razed", "no")
"""Values of ``highway`` for what is not there to be walked."""

FOR_VEHICLES = ("motorway", "motorway_link", "busway", "bus_guideway", "raceway", "escape")
"""Values of ``highway`` that shut pedestrians out, unless ``foot`` lets them in."""

ON_FOOT = ("yes", "designated", "permissive", "destination", "delivery", "private")
"""Values of ``foot`` that let a postman in."""

KEPT = ("name", "highway", "foot", "tunnel", "indoor")
"""The tags that later steps need, and with which a saved plan's streets are selected alike again."""


def select_walkable(layer: gpd.GeoDataFrame) -> tuple[gpd.GeoDataFrame, list[str]]:
    """The lines that can be walked, and a notice of the others. The columns are OpenStreetMap's tags."""
    barred = _has(layer, "access", "no") | _has(layer, "motorroad", "yes") | _has(layer, "foot", "no")
    reason = _tag(layer, "other").replace("other", "no street")
    for rows, cause in (
        (_has(layer, "highway", *NO_WAY), "unbuilt or disused"),
        (_has(layer, "highway", *FOR_VEHICLES) & ~_on_foot(layer), "motorway or the like"),
        (barred & ~_on_foot(layer), "closed to pedestrians"),
    ):
        reason = reason.mask(rows & reason.isna(), cause)
    streets = gpd.GeoDataFrame({key: _tag(layer, key) for key in KEPT}, geometry=layer.geometry)
    left_out = ", ".join(f"{count:,} {cause}" for cause, count in reason.value_counts().items())
    return streets[reason.isna()], [f"Lines of --streets that are not walked: {left_out}."] * bool(left_out)


def covered(streets: gpd.GeoDataFrame) -> pd.Series:
    """Which streets run underground or indoors, where nobody's door is."""
    return (_tag(streets, "tunnel").fillna("no") != "no") | _has(streets, "indoor", "yes")


def _on_foot(layer: pd.DataFrame) -> pd.Series:
    return _has(layer, "foot", *ON_FOOT) & ~_has(layer, "foot", "no")


def _tag(layer: pd.DataFrame, key: str) -> pd.Series:
    return layer[key].astype("str") if key in layer else pd.Series(None, layer.index, "str")


def _has(layer: pd.DataFrame, key: str, *values: str) -> pd.Series:
    """Whether any item of a tag, which may be a list with semicolons, is one of the values."""
    return _tag(layer, key).str.contains(f"(?:^|;) *(?:{'|'.join(values)}) *(?:;|$)")
