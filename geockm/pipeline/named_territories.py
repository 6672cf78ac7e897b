"""What ties areas to named territories and to each other: a roster, locks, an earlier plan."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geockm.core.problem import NONE, Bools, Ints
from geockm.errors import impossible
from geockm.geometry.arrays import most_common
from geockm.phrases import first_few
from geockm.pipeline import roster_rules
from geockm.pipeline.run_inputs import RunInputs, spelt_as


@dataclass(frozen=True)
class NamedTerritories:
    """Territories that have a name before the search. A code is a position in `names`, or NONE.

    Attributes
    ----------
    names
        The roster's names, in its order, and then all others.
    owner
        Per name, the one group that may use it, or NONE.
    before
        Per area, the code of the territory that it has in the plan that the run starts from.
    column
        The input's column that holds those, if it is one.
    lock, home
        Per area, the code of the territory that it must have, and of the one that it should keep.
    stop
        Per area, its place in the round of its `home`, or NONE.
    together
        Per area, a number that it shares with the areas that it must stay with, or NONE.
    """

    names: pd.Index
    owner: Ints
    before: Ints | None
    column: Hashable
    lock: Ints | None
    home: Ints | None
    stop: Ints | None
    together: Ints | None

    def group_of_owner(self, group: Ints) -> Ints:
        """Per area, the group that owns its `home`, or else its own `group`."""
        owner = group if self.home is None else owners(self.owner, self.home)
        return np.where(owner == NONE, group, owner)

    def pinning(self, pinned: Bools, group: Ints) -> NamedTerritories:
        """The same with the `pinned` areas locked to their `home`, unless a lock or their `group` forbids."""
        home = np.full_like(group, NONE) if self.home is None else self.home
        lock = np.where(pinned & (owners(self.owner, home) == group), home, NONE)
        return replace(self, lock=lock if self.lock is None else np.where(self.lock == NONE, lock, self.lock))


def gather_named(
    inputs: RunInputs, before: pd.Series | None, stop: ArrayLike | None, *, hand_over: bool
) -> NamedTerritories:
    """Gather the roster, the locks and the plan `before`, and refuse those that contradict each other.

    With `hand_over`, a territory whose name is not on the roster goes to a postman who has none.
    Without a `stop` for each area, from 1, those of the stored order count.
    """
    roster = inputs.roster
    names = pd.Index([] if roster is None else roster.names, dtype="str")
    names, lock = _coded(
        names, inputs.areas.values(inputs.columns["lock"]) if "lock" in inputs.columns else None
    )
    if roster is not None:
        if len(unknown := names[len(roster.names) :]):
            raise impossible(
                f"--lock names {first_few(unknown, len(unknown))}, whom --roster does not list. "
                "Add them to the roster, or change the locks."
            )
        lock = roster_rules.with_bases(inputs, roster, lock)
    names, had = _coded(names, before)
    lock, home = (None if codes is None else _located(inputs, codes) for codes in (lock, had))
    owner = _majority(len(names), inputs.group, home, lock)
    if roster is not None:
        owner[: len(roster.names)] = roster_rules.groups_of(inputs, roster, owner[: len(roster.names)])
    if lock is not None:
        _refuse_strays(inputs, lock, owner, names, "--lock or the roster's base puts territory")
    stops = None if stop is None else pd.Series(stop).where(lambda s: s > 0).fillna(NONE).to_numpy(np.int32)
    if stops is None and home is not None and inputs.order is not None:
        stops = inputs.order.stops(home)
    if hand_over and home is not None and roster is not None:
        busy = np.append(home[owners(owner, home) == inputs.group], home[:0] if lock is None else lock)
        home = roster_rules.handed_over(inputs, roster, home, owner, busy)
    return NamedTerritories(
        names, owner, had, None if before is None else before.name, lock, home, stops, _together(inputs)
    )


def owners(owner: Ints, codes: Ints) -> Ints:
    """The group that owns each code, and NONE for NONE."""
    return np.append(owner, np.int32(NONE))[codes]


def _coded(names: pd.Index, keys: pd.Series | None) -> tuple[pd.Index, Ints | None]:
    """The `names` followed by the other values of `keys`, and the code of each key."""
    if keys is None:
        return names, None
    spelt = pd.Index(spelt_as(names, keys))
    names = names.append(spelt.dropna()).unique()
    return names, names.get_indexer(spelt).astype(np.int32)


def _located(inputs: RunInputs, codes: np.ndarray) -> Ints:
    return np.where(inputs.areas.located, codes, NONE).astype(np.int32)


def _majority(n_codes: int, group: Ints, *claims: Ints | None) -> Ints:
    """Per code, the group with most of its areas. Later `claims` overrule earlier ones."""
    owner = np.full(n_codes, NONE, np.int32)
    for codes in claims:
        if codes is not None:
            found, commonest = most_common(codes[codes != NONE], group[codes != NONE])
            owner[found] = commonest
    return owner


def _refuse_strays(inputs: RunInputs, codes: Ints, owner: Ints, names: pd.Index, what: str) -> None:
    if len(strays := np.flatnonzero((codes != NONE) & (owners(owner, codes) != inputs.group))):
        code = codes[strays[0]]
        raise impossible(
            f"{what} {names[code]} in more than one group of --by {inputs.by}: "
            f"in {inputs.groups[owner[code]]}, and elsewhere at "
            f"{inputs.areas.describe(strays[codes[strays] == code])}. Keep it to one group."
        )


def _together(inputs: RunInputs) -> Ints | None:
    if (column := inputs.columns.get("together")) is None:
        return None
    codes, values = pd.factorize(inputs.areas.values(column))
    together = _located(inputs, codes)
    owner = _majority(len(values), inputs.group, together)
    _refuse_strays(inputs, together, owner, values, f"--together has {column}")
    return together
