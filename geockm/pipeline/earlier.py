"""The territories that areas already have: in a column of their own, or in an earlier plan."""

import pandas as pd

from geockm.core import NONE
from geockm.errors import InputError, counted
from geockm.inputs import Areas, read_keys
from geockm.options import Reading, Source
from geockm.pipeline.plan_columns import TERRITORY
from geockm.pipeline.run_inputs import RunInputs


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


def joined_territories(inputs: RunInputs, plan: Source, reading: Reading) -> tuple[RunInputs, pd.Series]:
    """Each area's territory in another `plan`, and the inputs with a notice of the areas that are gone."""
    ids = inputs.ids("--from")
    try:
        earlier = read_keys(
            plan, [reading.id or inputs.areas.id_column or "", reading.territory or TERRITORY]
        )
    except InputError as error:
        raise InputError(f"Cannot use the plan in --from. {error}") from error
    labels = earlier.dropna(subset=earlier.columns[0]).set_index(earlier.columns[0]).iloc[:, 0]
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
    return inputs, joined
