"""The walking order that a plan was saved with.

Beside ``stop``, a plan has ``stop_key``, such as ``3#17``: the territory and the stop as geockm wrote them.
It tells an area that was moved since, whose stop counts in another round, and our ``stop`` from a user's.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from geockm.core.problem import NONE, Ints
from geockm.geometry.arrays import most_common
from geockm.inputs.column_lookup import as_text

STOP, MINUTE, STOP_KEY = "stop", "minute", "stop_key"


class StoredOrder(NamedTuple):
    """Per area: its stop or NaN, a number for the round that it was in, and whether the stop was changed."""

    stop: np.ndarray
    round: np.ndarray
    renumbered: np.ndarray

    def take(self, rows: Ints) -> StoredOrder:
        """The order of these rows, among which NONE has no stop."""
        blanks = (np.nan, NONE, False)
        return StoredOrder(*(np.append(each, blank)[rows] for each, blank in zip(self, blanks, strict=True)))

    def stops(self, labels: Ints) -> Ints:
        """Each area's stop in its present territory, and NONE where it is to be fitted in.

        A territory keeps the order of the round that most of it comes from, and any that was given by hand.
        """
        rows = np.flatnonzero(~np.isnan(self.stop) & (labels != NONE))
        used, usual = most_common(labels[rows], self.round[rows])
        native = self.round[rows] == usual[used.searchsorted(labels[rows])]
        rows = rows[native | np.isin(labels[rows], labels[self.renumbered])]
        stops = np.full(len(labels), NONE, np.int32)
        stops[rows] = pd.Series(self.stop[rows]).groupby(labels[rows]).rank(method="first")
        return stops


def stop_keys(labels: pd.Series, stop: pd.Series) -> pd.Series:
    """The values of ``stop_key``."""
    return labels.astype("str") + "#" + stop.astype("str")


def read_order(frame: pd.DataFrame, *, saved: bool) -> StoredOrder | None:
    """The order in a table, if geockm wrote it. Only in a `saved` plan may someone have changed it since."""
    if STOP not in frame or (keys := _keys(frame)) is None:
        return None
    text = as_text(frame[STOP])
    stop = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    written = keys.str.replace(r"(?s).*#", "", regex=True).astype(float).to_numpy()
    renumbered = ~np.isnan(stop) & (stop != written)
    if (np.isnan(stop) & text.notna()).any() or (renumbered.any() and not saved):
        return None
    return StoredOrder(stop, pd.factorize(keys.str.replace(r"#\d+$", "", regex=True))[0], renumbered)


def order_columns(frame: pd.DataFrame, order: StoredOrder | None) -> list[str]:
    """Those of the columns about the order that are geockm's own, and so may be replaced."""
    if _keys(frame) is None:
        return []
    timed = frame.columns[frame.columns.get_loc(STOP_KEY) - 1] == MINUTE
    return [STOP] * (order is not None) + [MINUTE] * timed + [STOP_KEY]


def _keys(frame: pd.DataFrame) -> pd.Series | None:
    keys = as_text(frame[STOP_KEY]) if STOP_KEY in frame else None
    return keys if keys is not None and keys.dropna().str.contains(r"#\d+$").all() else None
