"""What a roster settles before the search: its postmen's bases, their groups, and who takes over from whom.

A postman's row on the roster is also the code of their territory.
"""

import numpy as np
import pandas as pd

from geockm.core.problem import NONE, Ints
from geockm.errors import InputError, impossible
from geockm.inputs import Roster
from geockm.phrases import first_few
from geockm.pipeline.run_inputs import RunInputs


def with_bases(inputs: RunInputs, roster: Roster, lock: Ints | None) -> Ints | None:
    """The locks, with each postman's base among them."""
    if (bases := roster.base.dropna()).empty:
        return lock
    rows = inputs.ids("The roster's base").get_indexer(pd.Index(bases))
    if len(lost := bases[(rows == NONE) | ~inputs.areas.located[rows]]):
        listed = first_few(
            (f"{base} for {roster.names[postman]}" for postman, base in lost.items()), len(lost)
        )
        raise InputError(
            f"No area with a geometry has the id of the roster's base {listed}. Correct the base."
        )
    lock = np.full(len(inputs.group), NONE, np.int32) if lock is None else lock.copy()
    for postman, row in zip(bases.index, rows, strict=True):
        if lock[row] not in (NONE, postman):
            raise impossible(
                f"the base in --roster{' and --lock give' if 'lock' in inputs.columns else ' gives'} "
                f"{inputs.areas.describe([row])} to {roster.names[lock[row]]} and {roster.names[postman]}. "
                "Leave it to one of them."
            )
        lock[row] = postman
    return lock


def groups_of(inputs: RunInputs, roster: Roster, present: Ints) -> Ints:
    """Each postman's group: the one that the roster names, or else the `present` one of their areas."""
    if inputs.by is None:
        return np.zeros_like(present)
    stated = NONE if roster.group is None else inputs.groups.get_indexer(pd.Index(roster.group))
    group = np.where(stated == NONE, present, stated).astype(np.int32)
    if len(adrift := roster.names[group == NONE]):
        raise InputError(
            "With --by, each postman works in one group, but --roster does not say in which for "
            f"{first_few(adrift, len(adrift))}. Give it a column {inputs.by!r}, or give each postman a base."
        )
    if len(unstaffed := inputs.groups.delete(group)):
        listed = first_few(unstaffed, len(unstaffed))
        raise impossible(f"--roster has nobody for {inputs.by} {listed}. Add postmen there.")
    return group


def handed_over(inputs: RunInputs, roster: Roster, home: Ints, owner: Ints, busy: Ints) -> Ints:
    """The homes, with those not on the roster passed to postmen who are not `busy`.

    Within each group, the heaviest goes to the strongest. Any that are left over lose their home.
    """
    listed = len(roster.names)
    load = np.bincount(home + 1, inputs.demand().iloc[:, 0], len(owner) + 1)[1:]
    size = np.append(roster.capacity[:, 0] if roster.day is None else roster.day, load[listed:])
    table = pd.DataFrame({"code": range(len(owner)), "owner": owner, "size": size})
    table = table[owner != NONE].sort_values("size", ascending=False, kind="stable")
    orphans, free = (
        part.assign(rank=part.groupby("owner").cumcount())
        for part in (
            table[table["code"] >= listed],
            table[table["code"].isin(np.setdiff1d(range(listed), busy))],
        )
    )
    pairs = orphans.merge(free, on=["owner", "rank"], suffixes=("", "_heir"))
    heir = np.full(len(owner) + 1, NONE, np.int32)
    heir[:listed] = range(listed)
    heir[pairs["code"]] = pairs["code_heir"]
    return heir[home]
