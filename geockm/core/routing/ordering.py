"""The order of the stops within territories that are given."""

import numpy as np

from geockm.core.problem import NONE, Ints
from geockm.core.routing.cooling import anneal
from geockm.core.routing.layout import Layout
from geockm.core.routing.parameters import ORDER
from geockm.core.routing.rounds import in_order, numbered
from geockm.core.routing.tasks import cut_tasks
from geockm.core.routing.travel import Travel
from geockm.core.search.budget import Budget, Meter


def order_rounds(travel: Travel, labels: Ints, stop: Ints | None = None, budget: Budget | None = None) -> Ints:
    """Per area, its stop from 1 in a short round of its territory; NONE where `labels` is.

    Areas that have a `stop` keep their order, and the others are fitted in. The time taken grows only
    with the territories that have such others.
    """
    stop = np.full(len(labels), NONE) if stop is None else stop
    stop = numbered(labels, in_order(np.where(stop == NONE, NONE, labels), stop))
    open_ = np.isin(labels, labels[(stop == NONE) & (labels != NONE)])
    if open_.any():
        budget = budget or Budget(1, np.random.default_rng(0), Meter(1, lambda _stage, _share: None))
        row = np.unique(labels[open_], return_inverse=True)[1]
        stop[open_] = _fit_in(travel.only(open_), row, stop[open_], budget)
    return stop


def _fit_in(travel: Travel, row: Ints, stop: Ints, budget: Budget) -> Ints:
    tasks = cut_tasks(travel, ORDER.least_tasks / np.bincount(row)[row], [row], [stop])
    xy, nothing = travel.streets.xy[travel.node], np.empty((len(row), 0))
    layout = Layout(travel, tasks, row, stop, xy=xy, demand=nothing, links=np.empty((0, 2), int), trading=False)
    layout.keep_order(row, stop)
    steps = min(ORDER.steps * np.count_nonzero(stop[tasks.first] == NONE), ORDER.most_steps)
    budget.map(lambda _, share: list(anneal(layout, ORDER.cooling, share)), [None], steps)
    return layout.read()[1]
