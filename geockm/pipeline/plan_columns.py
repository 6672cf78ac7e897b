"""The columns that a plan adds to the areas, without losing any that the input has."""

from collections.abc import Collection, Mapping
from itertools import count, takewhile
from typing import NamedTuple

import geopandas as gpd

from geockm.inputs.column_lookup import attributes, fold
from geockm.options import STREET_M
from geockm.pipeline.stored_order import MINUTE, STOP, STOP_KEY

TERRITORY, BEFORE, MOVED_FROM = "territory", "territory_before", "moved_from"
_ORDER = (BEFORE, TERRITORY, MOVED_FROM, STREET_M, STOP, MINUTE, STOP_KEY)


class Labelled(NamedTuple):
    """The areas with the plan's columns, and the new name (or None) of each column that gave way."""

    frame: gpd.GeoDataFrame
    renamed: dict[str, str | None]
    notices: list[str]


def namesake(frame: gpd.GeoDataFrame, name: str) -> str | None:
    """The column that readers would take for the one called `name`."""
    found = [column for column in attributes(frame) if fold(column) == fold(name)]
    return name if name in found else next(iter(found), None)


def with_columns(
    frame: gpd.GeoDataFrame,
    added: Mapping[str, object],
    *,
    same_plan: bool,
    in_use: Collection[str],
    of_order: Collection[str],
) -> Labelled:
    """Append the `added` columns, in place of those from an earlier run.

    Parameters
    ----------
    same_plan
        Whether the added ``territory`` is just the input's own, so that its history stays as it is.
    in_use
        The columns that options name. They are never replaced, whoever wrote them.
    of_order
        The columns about the walking order that an earlier run added.
    """
    renamed: dict[str, str | None] = {
        name: name if same_plan or name == STREET_M else None
        for name in (*from_earlier_run(frame), *of_order)
        if same_plan or name not in in_use or name == STREET_M
    }
    if (own := namesake(frame, TERRITORY)) is not None:
        renamed[own] = TERRITORY if same_plan else BEFORE
    columns = {new: frame[old].array for old, new in renamed.items() if new} | dict(added)
    frame, notices = frame.drop(columns=list(renamed)), []
    for name in columns:
        while (clash := namesake(frame, name)) is not None:
            renamed[clash] = next(free for n in count(2) if namesake(frame, free := f"{name}_{n}") is None)
            frame = frame.rename(columns={clash: renamed[clash]})
            notices.append(f"The input's column {clash!r} is kept as {renamed[clash]!r}.")
    return Labelled(
        frame.assign(**{name: columns[name] for name in _ORDER if name in columns}), renamed, notices
    )


def from_earlier_run(frame: gpd.GeoDataFrame) -> list[str]:
    """The columns that geockm added, known by their place beside ``territory``, as a CSV bears no mark."""
    columns = attributes(frame)
    if TERRITORY not in columns:
        return []
    at = columns.index(TERRITORY)
    after = takewhile(lambda column: column in (MOVED_FROM, STREET_M), columns[at + 1 :])
    return [*(column for column in columns[:at][-1:] if column == BEFORE), *after]
