"""The columns that a plan adds to the areas, without losing any that the input has."""

from collections.abc import Mapping
from itertools import count, takewhile
from typing import NamedTuple

import geopandas as gpd
import pandas as pd

from geockm.options import STREET_M

TERRITORY, BEFORE, MOVED_FROM = "territory", "territory_before", "moved_from"


class Labelled(NamedTuple):
    """The areas with the plan's columns, and the new name of each input column that had to give way."""

    frame: gpd.GeoDataFrame
    renamed: dict[str, str | None]
    notices: list[str]


def with_columns(frame: gpd.GeoDataFrame, added: Mapping[str, object], *, same_plan: bool) -> Labelled:
    """Append the `added` columns, of which one is ``territory``.

    Parameters
    ----------
    same_plan
        Whether that is just the input's own ``territory``, so that its history stays as it is.
    """
    titles = {column: str(column).strip().casefold() for column in frame.columns}
    own = next((column for column, title in titles.items() if title == TERRITORY), None)
    written = _written_by_geockm(list(frame.columns.drop(frame.active_geometry_name)))
    renamed: dict[str, str | None] = {}
    if same_plan:
        stale = [name for name in written if name in added and name != TERRITORY]
        frame = frame.drop(columns=stale).rename(columns={own: TERRITORY})
        written = [TERRITORY]
    else:
        if own is not None:
            added = {BEFORE: frame[own].array, **added}
        stale = [name for name in written if name not in (TERRITORY, STREET_M) or name in added]
        renamed = dict.fromkeys(stale) | ({} if own is None else {own: BEFORE})
        frame = frame.drop(columns=list(renamed))
        written = []
    notices = []
    for column in frame.columns:
        if (title := titles.get(column)) in added and column not in written:
            renamed[column] = next(n for i in count(2) if (n := f"{title}_{i}") not in titles.values())
            frame = frame.rename(columns={column: renamed[column]})
            notices.append(f"The input's column {column!r} is kept as {renamed[column]!r}.")
    return Labelled(frame.assign(**added), renamed, notices)


def _written_by_geockm(columns: pd.Index | list[object]) -> list[str]:
    """Those of the columns that an earlier run added. They are known by standing around ``territory``."""
    columns = list(columns)
    if TERRITORY not in columns:
        return []
    at = columns.index(TERRITORY)
    after = takewhile((MOVED_FROM, STREET_M).__contains__, columns[at + 1 :])
    return [*[BEFORE] * (at > 0 and columns[at - 1] == BEFORE), TERRITORY, *map(str, after)]
