"""Which area of one plan, and which territory, is which of another."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from geockm.core import NONE
from geockm.errors import InputError
from geockm.geometry.arrays import Index
from geockm.plan_data import PlanData

# Names were dealt anew if several territories lie more in another than in their namesake, unless a few
# postmen have just swapped their rounds. That shows in two shares:
_MOST_SWAPPING = 1 / 4  # of the territories
_LEAST_IN_PLACE = 0.9  # of the areas, once the swaps are undone


def pair_areas(old: PlanData, new: PlanData) -> Index:
    """For each area of `new`, its position in `old`, or NONE."""
    if not _share_ground(old, new):
        raise InputError("The two plans lie in different places. Compare plans of the same areas.")
    if old.id_column is None or new.id_column is None:
        ours, theirs = (plan.areas.geometry.to_wkb().to_numpy() for plan in (old, new))
        if np.array_equal(ours, theirs):
            return np.arange(len(ours))
        raise InputError(
            f"Plans are joined by id, but the {'old' if old.id_column is None else 'new'} one has no column "
            "'id' with a different value in every row. Name such a column with --id."
        )
    rows = pd.Index(old.ids).get_indexer(new.ids)
    if (rows == NONE).all():
        raise InputError(
            f"The two plans have no area in common: the old one's ids are like {old.ids.iloc[0]!r}, and the "
            f"new one's like {new.ids.iloc[0]!r}. Name a column that both share with --id."
        )
    return np.asarray(rows)


def pair_territories(old: PlanData, new: PlanData, before: Index, after: Index) -> tuple[Index, bool]:
    """For each territory of `old`, the one of `new` that continues it or NONE, and whether names are anew.

    Parameters
    ----------
    before, after
        For the areas that have a territory in both plans, its position in each.
    """
    old_names, new_names = (pd.Index(plan.territories["territory"].astype("str")) for plan in (old, new))
    namesake = np.asarray(new_names.get_indexer(old_names))
    if "roster" in new.options and (namesake != NONE).any():
        return namesake, False  # these are people, and one who gets another round must be told so

    shape = len(old_names), len(new_names)
    overlap = sparse.csr_array((np.ones(len(before)), (before, after)), shape=shape)
    best = _largest_overlap(overlap)
    # A territory that was merely renamed has no namesake, and most of its areas in common with another.
    shared = np.bincount(before[best[before] == after], minlength=shape[0])
    larger = np.maximum(overlap.sum(axis=1), overlap.sum(axis=0)[best])
    renamed = (namesake == NONE) & ~np.isin(best, namesake) & (2 * shared > larger)
    by_name = np.where(renamed, best, namesake)
    in_place = np.bincount(before[by_name[before] == after], minlength=shape[0])
    astray = np.sum(shared > in_place)
    swapped = astray <= _MOST_SWAPPING * shape[0] and shared.sum() >= _LEAST_IN_PLACE * len(before)
    anew = (namesake == NONE).all() or (astray > 1 and not swapped)
    return (best, True) if anew else (by_name, False)


def _share_ground(old: PlanData, new: PlanData) -> bool:
    """Whether the plans overlap, as far as can be told. Ids such as 1, 2, 3 match between any two towns."""
    if old.areas.crs is None or new.areas.crs is None:
        return True
    return bool(new.territories.sindex.query(old.territories.geometry.to_crs(new.areas.crs)).size)


def _largest_overlap(overlap: sparse.csr_array) -> Index:
    """The one-to-one pairing that leaves the most areas in place."""
    rows, columns = overlap.shape
    # Every row must be matched, so each has a spare column of its own, which is worth less than one area.
    spares = sparse.eye_array(rows) / (rows + 1)
    _, partner = min_weight_full_bipartite_matching(sparse.hstack([overlap, spares], "csr"), maximize=True)
    return np.where(partner < columns, partner, NONE)
