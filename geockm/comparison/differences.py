"""The differences between two plans, as tables."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geockm.address_runs import AddressBook
from geockm.comparison.pairing import pair_areas, pair_territories
from geockm.core import NONE
from geockm.geometry.arrays import Index
from geockm.phrases import counted
from geockm.plan_data import PlanData


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonData:
    """Two plans of the same areas, and what differs.

    Attributes
    ----------
    old, new
        The plans. `new` has the areas that `moved` and those that are `new`, as after `replan`.
    totals
        The plans' figures ``before`` and ``after``, and their ``change``, on an index of captions.
    territories
        A row for each territory of either plan: ``territory``, its name ``territory_before``, its
        ``status`` (``same``, ``changed``, ``new`` or ``gone``), how many areas it ``gains`` and ``loses``,
        and ``areas``, ``load`` and what else is known, each with the endings ``_before`` and ``_after``.
    transfers
        A row for all that goes ``from`` one of those territories ``to`` another: how many ``areas``,
        their ``demand``, and ``where`` they are. An area that only one plan serves has a blank for the other.
    areas
        A row for each area of the transfers: ``id``, ``name``, ``from``, ``to`` and ``demand``.
    paired_by
        ``name``, or ``overlap`` where the names were dealt anew.
    notices
        What a reader of the figures should know. Each plan has its own notices too.
    """

    old: PlanData
    new: PlanData
    totals: pd.DataFrame
    territories: pd.DataFrame
    transfers: pd.DataFrame
    areas: pd.DataFrame
    paired_by: str
    notices: tuple[str, ...]

    @property
    def moved_areas(self) -> int:
        """How many areas go from one territory to another."""
        return len(self.areas.dropna(subset=["from", "to"]))


def compare_plans(old: PlanData, new: PlanData) -> ComparisonData:
    """Compare two plans. A territory is known by its position in `new`; those that are gone come after."""
    earlier = pair_areas(old, new)
    old_owner, after = (pd.Index(p.territories["territory"]).get_indexer(p.labels) for p in (old, new))
    known = np.append(old_owner, NONE)[earlier]
    both = (known != NONE) & (after != NONE)
    successor, anew = pair_territories(old, new, known[both], after[both])
    gone = np.flatnonzero(successor == NONE)
    successor[gone] = new.n_territories + np.arange(len(gone))
    names = _names(old, new, gone)
    old_owner = np.append(successor, NONE)[old_owner]
    before = np.append(old_owner, NONE)[earlier]

    changed = np.flatnonzero((before != after) & (after != NONE))
    dropped = np.setdiff1d(np.flatnonzero(old_owner != NONE), earlier[after != NONE])
    parts = [
        _changes(new, changed, before[changed], after[changed]),
        _changes(old, dropped, old_owner[dropped], np.full(len(dropped), NONE)),
    ]
    areas, transfers = (pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True))
    territories = _territories(old, new, successor, names, areas)
    for table in (areas, transfers):
        table[["from", "to"]] = names[table[["from", "to"]].to_numpy(int)]

    rows = changed[before[changed] != NONE]
    moved = pd.DataFrame({"before": names[before[rows]], "after": names[after[rows]]}, rows)
    new = replace(new, moved=moved, new=(before == NONE) & (after != NONE), postmen_before=old.postmen)
    old = replace(old, moved=None, new=None, postmen_before=None)
    totals = pd.concat({"after": _totals(new), "before": _totals(old)}, axis="columns")[["before", "after"]]
    totals = totals.assign(change=totals["after"] - totals["before"]).rename_axis("figure")
    paired_by, notices = "overlap" if anew else "name", tuple(_notices(old, new))
    return ComparisonData(old, new, totals, territories, transfers, areas, paired_by, notices)


def _names(old: PlanData, new: PlanData, gone: Index) -> np.ndarray:
    """What each territory goes by, with None for NONE."""
    kept = new.territories["territory"].tolist()
    taken = set(map(str, kept))
    lapsed = [
        f"old {name}" if str(name) in taken else name for name in old.territories["territory"].iloc[gone]
    ]
    return np.array([*kept, *lapsed, None], dtype=object)


def _changes(plan: PlanData, rows: Index, before: Index, after: Index) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of areas and of transfers, for these `rows` of one plan."""
    ids, demand = plan.ids.to_numpy(object)[rows], plan.demand.to_numpy(float)[rows, 0]
    areas = pd.DataFrame({"id": ids, "name": "", "from": before, "to": after, "demand": demand}, rows)
    areas = areas.sort_values(["to", "from"], kind="stable")
    pairs = areas.groupby(["from", "to"], sort=False)
    transfers = pairs.agg(areas=("demand", "size"), demand=("demand", "sum")).reset_index()
    if not rows.size:
        return areas, transfers.assign(where="")
    book = AddressBook(plan)
    where = [book.where(transfer.index.to_numpy()) for _, transfer in pairs]
    return areas.assign(name=book.labels[areas.index]), transfers.assign(where=where)


def _figures(plan: PlanData) -> pd.DataFrame:
    """Each territory's figures that add up."""
    wanted = ["areas", "load", *(f"load_{name}" for name in plan.demand.columns[1:]), "minutes", "walk_m"]
    return pd.DataFrame(plan.territories).filter(wanted)


def _territories(
    old: PlanData, new: PlanData, successor: Index, names: np.ndarray, areas: pd.DataFrame
) -> pd.DataFrame:
    every = pd.RangeIndex(len(names) - 1)
    gains, loses = (
        np.bincount(areas[end].to_numpy(int) + 1, minlength=len(names))[1:] for end in ("to", "from")
    )
    status = {"gone": every >= new.n_territories, "new": ~every.isin(successor), "changed": gains + loses > 0}
    table = pd.DataFrame(
        {
            "territory": names[:-1],
            "territory_before": pd.Series(old.territories["territory"].tolist(), successor, object),
            "status": np.select(list(status.values()), list(status), "same"),
            "gains": gains,
            "loses": loses,
        },
        every,
    )
    before = _figures(old).set_axis(successor).reindex(every, fill_value=0)
    after = _figures(new).reindex(every, fill_value=0)
    for name in dict.fromkeys([*after, *before]):
        table[f"{name}_before"], table[f"{name}_after"] = before.get(name, np.nan), after.get(name, np.nan)
    return table


def _totals(plan: PlanData) -> pd.Series:
    table = plan.territories
    totals = {"Postmen": plan.postmen, "Areas": table["areas"].sum()}
    for name, column in zip(plan.demand, _figures(plan).filter(regex="^load"), strict=True):
        each, of = table[column] / table["postmen"], f" ({name})" * (column != "load")
        totals |= {
            f"Demand{of}": table[column].sum(),
            f"Lightest load{of}": each.min(),
            f"Heaviest load{of}": each.max(),
        }
    if "minutes" in table:
        days = table["minutes"]
        totals |= {
            "Shortest day, min": days.min(),
            "Longest day, min": days.max(),
            "All days, h": days.sum() / 60,
        }
    if "walk_m" in table:
        totals["From stop to stop, km"] = table["walk_m"].sum() / 1000
    if plan.depots is not None:
        totals["To and from the depot, km"] = table["depot_m"].sum() / 1000
    totals |= {"Areas to their centres, km": plan.distance / 1000, "Faults": len(plan.faults)}
    return pd.Series(totals, dtype=float)


def _notices(old: PlanData, new: PlanData) -> Iterator[str]:
    before, after = (plan.demand.columns[0] for plan in (old, new))
    if before != after:
        yield f"The old plan's loads are of {before!r}, and the new one's of {after!r}. --demand sets both."
    for age, plan in (("old", old), ("new", new)):
        if plan.faults:
            faults = counted(len(plan.faults), "fault")
            yield f"The {age} plan has {faults}. The first: {plan.faults[0].message}"
