"""Names for the territories of all groups, and the order in which a plan lists them."""

from itertools import count, islice

import numpy as np
import pandas as pd

from geockm.core.problem import NONE
from geockm.pipeline.job import natural_order
from geockm.pipeline.ties import Ties

_WHOLE = r"0|-?[1-9][0-9]{0,17}"


def name_territories(ties: Ties, codes: np.ndarray, order: np.ndarray) -> tuple[pd.Index, np.ndarray]:
    """Number the territories that have no name, in the given `order`.

    In a first plan the numbers start at 1. Later ones follow the highest that was in use, so that an
    old number never comes to mean another place.

    Returns
    -------
    names
        Those of `ties` and then the new ones: integers if all are, and else text.
    codes
        Each territory's position in `names`.
    """
    whole = np.asarray(ties.names.str.fullmatch(_WHOLE), bool)
    taken = set(ties.names[whole].astype("int64").tolist())
    unnamed = order[codes[order] == NONE]
    free = (n for n in count(1 if ties.home is None else max([0, *taken]) + 1) if n not in taken)
    kind = "int64" if whole.all() else "str"
    names = ties.names.astype(kind).append(
        pd.Index(list(islice(free, len(unnamed))), dtype="int64").astype(kind)
    )
    codes = codes.copy()
    codes[unnamed] = np.arange(len(ties.names), len(names))
    return names, codes


def listing_order(names: pd.Index) -> np.ndarray:
    """Positions that sort territories by number or name."""
    return np.asarray(names.argsort()) if names.dtype.kind == "i" else natural_order(names)


def named(names: pd.Index, codes: np.ndarray) -> pd.api.extensions.ExtensionArray | np.ndarray:
    """The name of each code, and a missing value for NONE."""
    if names.dtype.kind == "i" and (codes != NONE).all():
        return np.asarray(names)[codes]
    return pd.array(names, "Int64" if names.dtype.kind == "i" else "str").take(codes, allow_fill=True)
