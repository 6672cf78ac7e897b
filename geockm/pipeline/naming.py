"""Names for the territories of all groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
import pandas as pd

from geockm.core import NONE
from geockm.pipeline.named_territories import Ties
from geockm.pipeline.solve_group import Part
from geockm.pipeline.split import Split

_WHOLE = r"0|-?[1-9][0-9]{0,17}"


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
        The codes of the plan's territories, in the order of the parts.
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


def name_territories(split: Split, parts: Mapping[int, Part]) -> Naming:
    """Keep the names that there are, and number the other territories group by group, in geographic order."""
    ties, after = split.ties, np.full(len(split.group), NONE)
    code_of, next_code = {}, len(ties.names)
    for group, part in parts.items():
        known, labels = split.codes(group), part.verdict.labels[part.order]
        new = labels[labels >= len(known)]
        code_of[group] = codes = np.append(known, np.full(labels.max(initial=0) + 2, NONE))
        codes[new] = np.arange(next_code, next_code + len(new))
        next_code += len(new)
        after[split.rows[group]] = codes[part.labels]
    used = np.concatenate([code_of[group][part.verdict.labels] for group, part in parts.items()])
    before = np.full_like(after, NONE) if ties.before is None else ties.before
    return Naming(_with_numbers(ties, next_code - len(ties.names)), code_of, used, before, after)


def _with_numbers(ties: Ties, how_many: int) -> pd.Index:
    """The known names and some free numbers: from 1 in a first plan, and later after the highest in use."""
    whole = np.asarray(ties.names.str.fullmatch(_WHOLE), bool)
    taken = set(ties.names[whole].astype("int64").tolist())
    first = 1 if ties.before is None else max([0, *taken]) + 1
    numbers = pd.Index(list(islice((n for n in count(first) if n not in taken), how_many)), dtype="int64")
    kind = "int64" if whole.all() else "str"
    return ties.names.astype(kind).append(numbers.astype(kind))
