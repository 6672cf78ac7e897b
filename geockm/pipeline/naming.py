"""Names for the territories of all groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
import pandas as pd

from geockm.core import NONE
from geockm.geometry import geographic_order
from geockm.pipeline.group_steps import GroupEvaluation
from geockm.pipeline.grouping import Grouping
from geockm.pipeline.named_territories import NamedTerritories

WHOLE_NUMBER = r"0|-?[1-9][0-9]{0,17}"


@dataclass(frozen=True)
class Naming:
    """What each territory is called. A code is a position in `names`, or NONE.

    Attributes
    ----------
    names
        Those from before the search, and then the new numbers: integers if all are, and else text.
    code_of
        Per group, the code of each label, NONE included.
    used
        The codes of the plan's territories, in the order of the groups' verdicts.
    before, after
        Per area, the code of the territory that it had, and of the one that it has.
    """

    names: pd.Index
    code_of: dict[int, np.ndarray]
    used: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @property
    def moved(self) -> np.ndarray:
        """Which areas went from one territory to another."""
        return np.asarray((self.before != self.after) & (self.before != NONE) & (self.after != NONE))

    def of(self, codes: np.ndarray) -> pd.api.extensions.ExtensionArray | np.ndarray:
        """The name of each code, and a missing value for NONE."""
        whole = self.names.dtype.kind == "i"
        if whole and (codes != NONE).all():
            return np.asarray(self.names)[codes]
        return self.names.astype("Int64" if whole else "str").array.take(codes, allow_fill=True)


def name_territories(grouping: Grouping, groups: Mapping[int, GroupEvaluation]) -> Naming:
    """Keep the names that there are, and number the other territories group by group, in geographic order."""
    named, after = grouping.named, np.full(len(grouping.group), NONE)
    code_of, next_code = {}, len(named.names)
    for group, found in groups.items():
        known, labels = grouping.codes(group), found.verdict.labels[geographic_order(found.verdict.centre)]
        new = labels[labels >= len(known)]
        code_of[group] = codes = np.append(known, np.full(labels.max(initial=0) + 2, NONE))
        codes[new] = np.arange(next_code, next_code + len(new))
        next_code += len(new)
        after[grouping.rows[group]] = codes[found.labels]
    used = np.concatenate([code_of[group][found.verdict.labels] for group, found in groups.items()])
    before = np.full_like(after, NONE) if named.before is None else named.before
    return Naming(_with_numbers(named, next_code - len(named.names)), code_of, used, before, after)


def _with_numbers(named: NamedTerritories, how_many: int) -> pd.Index:
    """The known names and some free numbers: from 1 in a first plan, and later after the highest in use."""
    whole = np.asarray(named.names.str.fullmatch(WHOLE_NUMBER), bool)
    taken = set(named.names[whole].astype("int64").tolist())
    first = 1 if named.before is None else max([0, *taken]) + 1
    numbers = pd.Index(list(islice((n for n in count(first) if n not in taken), how_many)), dtype="int64")
    kind = "int64" if whole.all() else "str"
    return named.names.astype(kind).append(numbers.astype(kind))
