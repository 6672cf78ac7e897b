"""The territories that areas already have: in a column of their own, or in an earlier plan."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geockm.core import NONE
from geockm.errors import InputError
from geockm.inputs import Areas, read_keys
from geockm.inputs.column_lookup import fold, natural_order, to_labels
from geockm.options import Reading, Source
from geockm.phrases import counted
from geockm.pipeline.naming import WHOLE_NUMBER
from geockm.pipeline.plan_columns import BEFORE, MOVED_FROM, TERRITORY, from_earlier_run, namesake
from geockm.pipeline.run_inputs import RunInputs, spelt_as
from geockm.pipeline.saved_options import is_saved, source_of
from geockm.pipeline.stored_order import STOP, STOP_KEY, read_order
from geockm.plan_data import PlanData

_PLAINLY_ANEW = 3
"""Two groups must share this many names to be taken as numbering their rounds each by itself."""


def own_territories(areas: Areas, reading: Reading, other_way: str = "") -> pd.Series:
    """Each area's territory as text, in a series that is named after its column."""
    try:
        column = areas.column(reading.territory or TERRITORY)
    except InputError as error:
        raise InputError(f"{error} Name the column of territories with --territory{other_way}.") from error
    labels = areas.values(column).rename(column)
    if labels[areas.located].isna().all():
        raise InputError(
            f"{column!r} is empty in every row. Name the column of territories with --territory, or make a "
            "first plan with assign."
        )
    return labels


def joined_territories(
    inputs: RunInputs, plan: Source | PlanData, reading: Reading
) -> tuple[RunInputs, pd.Series, int]:
    """Each area's territory in another `plan`, or its own where that plan does not name the area.

    Also returns the inputs with notices of the join, and how many territories have no area left.
    """
    ids = inputs.ids("--from")
    try:
        earlier = read_keys(
            source_of(plan),
            [reading.id or inputs.areas.id_column or "", reading.territory or TERRITORY],
            [STOP, STOP_KEY],
        )
    except InputError as error:
        raise InputError(f"Cannot use the plan in --from. {error}") from error
    earlier = earlier.dropna(subset=earlier.columns[0])
    labels = earlier.set_index(earlier.columns[0]).iloc[:, 0]
    if len(repeats := labels.index[labels.index.duplicated()]):
        raise InputError(
            f"--from joins by id, but that plan has the id {repeats[0]} twice. Name another with --id."
        )
    rows = labels.index.get_indexer(ids)
    joined = pd.Series(labels.array.take(rows, allow_fill=True))
    if joined[inputs.areas.located].isna().all():
        raise InputError(
            f"The plan in --from has a territory for none of these areas: their ids are like {ids[0]!r}, "
            f"and its own like {next(iter(labels.index), '')!r}. Name a column that both share with --id."
        )
    if gone := len(labels) - int((rows != NONE).sum()):
        inputs = inputs.noting(
            f"Left out, since the input no longer has them: {counted(gone, 'area')} of the earlier plan."
        )
    if fold(earlier.columns[1]) == TERRITORY and (order := read_order(earlier, saved=is_saved(plan))):
        inputs = replace(inputs, order=order.take(rows))
    if (own := _own_if_any(inputs, reading)) is not None and (kept := (rows == NONE) & own.notna()).any():
        joined = joined.mask(kept, spelt_as(pd.Index(joined.dropna().unique()), own))
        inputs = inputs.noting(
            f"Not in --from, and so starting from their own {own.name!r}: {counted(kept.sum(), 'area')}."
        )
    return inputs, joined, len(pd.Index(labels.dropna().unique()).difference(joined.dropna().unique()))


def named_by_group(inputs: RunInputs, labels: pd.Series) -> tuple[RunInputs, pd.Series]:
    """Where every group numbers its rounds anew, put the group's name before each, with a notice.

    That shows in each group's names being the first of those of the largest. Territories that merely
    reach across borders leave most groups with names of their own.
    """
    if inputs.by is None or inputs.roster is not None or "lock" in inputs.columns:
        return inputs, labels
    pairs = pd.DataFrame({"group": inputs.group, "name": labels.array})
    pairs = pairs[inputs.areas.located].dropna().drop_duplicates()
    names, sizes = pd.Index(pairs["name"].unique()), pairs["group"].value_counts()
    rank = names[natural_order(names)].get_indexer(pairs["name"])
    if (sizes >= _PLAINLY_ANEW).sum() < 2 or (rank >= pairs["group"].map(sizes)).any():
        return inputs, labels
    group = pd.Series(inputs.groups.array.take(inputs.group, allow_fill=True), labels.index, "str")
    renamed = group + " " + labels
    notice = (
        f"Every {inputs.by} names its territories alike, so each is called after its {inputs.by} too, as in "
        f"{renamed.dropna().iloc[0]!r}."
    )
    return inputs.noting(notice), renamed.rename(None)


def with_history(plan: PlanData) -> PlanData:
    """The plan with what is `moved` and `new`, as the columns that `replan` wrote tell it."""
    columns = from_earlier_run(plan.areas)
    if MOVED_FROM not in columns:
        return plan
    before, after = to_labels(plan.areas[MOVED_FROM]).array, to_labels(plan.labels).array
    rows = np.flatnonzero(~before.isna() & ~after.isna() & (before != after))
    whole = plan.labels.dtype.kind == "i" and pd.Series(before[rows]).str.fullmatch(WHOLE_NUMBER).all()
    moved = pd.DataFrame({"before": before[rows], "after": after[rows]}, rows).astype(
        "int64" if whole else "str"
    )
    new = plan.areas[BEFORE].isna().to_numpy() & ~after.isna() if BEFORE in columns else None
    return replace(plan, moved=moved, new=new)


def _own_if_any(inputs: RunInputs, reading: Reading) -> pd.Series | None:
    """The input's own territories, if it has a column of them that is not there for another purpose."""
    frame = inputs.areas.frame
    column = namesake(frame, reading.territory or TERRITORY) or namesake(frame, TERRITORY)
    if column is None or column in (inputs.by, inputs.columns.get("together")):
        return None
    return inputs.areas.values(column).rename(column).reset_index(drop=True)
