"""The order of the stops within territories that are given."""

import numpy as np

from geockm.core.problem import NONE, Ints
from geockm.core.routing.cooling import anneal
from geockm.core.routing.layout import Layout
from geockm.core.routing.rounds import Routed, closed_up, served_in_passing
from geockm.core.routing.tasks import cut_streets
from geockm.core.routing.travel import Travel
from geockm.core.routing.tuning import ORDER
from geockm.core.search.budget import Budget, Meter


def order_rounds(travel: Travel, labels: Ints, stop: Ints | None = None, effort: float = 1) -> Ints:
    """Per area, its stop from 1 in a short round of its territory; NONE where `labels` is.

    Areas that have a `stop` keep their order, and the others are fitted in. The time taken grows only
    with the territories that have such others, and with `effort`.
    """
    stop = closed_up(labels, np.full(len(labels), NONE) if stop is None else stop)
    open_ = np.isin(labels, labels[(stop == NONE) & (labels != NONE)])
    if open_.any():
        row = np.unique(labels[open_], return_inverse=True)[1]
        stop[open_] = _fit_in(travel.only(open_), row, stop[open_], effort)
    return stop


def _fit_in(travel: Travel, row: Ints, stop: Ints, effort: float) -> Ints:
    tasks = cut_streets(travel, ORDER.tasks / np.bincount(row)[row], [row], [stop])
    xy, nothing = travel.streets.xy[travel.node], np.empty((len(row), 0))
    layout = Layout(travel, tasks, Routed(row, stop), xy=xy, demand=nothing, links=None)
    layout.keep_order(row, stop)
    steps = min(ORDER.steps * float((stop[tasks.first] == NONE).sum()), ORDER.most_steps)
    budget = Budget(steps, np.random.default_rng(0), Meter(steps, lambda _stage, _share: None))
    for _ in anneal(layout, ORDER.cooling, steps * effort, budget):
        pass
    return served_in_passing(travel, *layout.read(layout.snapshot()), stop)
