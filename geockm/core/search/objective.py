"""The practical objective, as costs on links: borders and split stretches to cut, crossings to use.

All are in the unit of the distance, and in proportion to what a typical territory's distance will be.
"""

import numpy as np

from geockm.core import graph
from geockm.core.problem import NONE, Floats, Ints, Problem
from geockm.core.search.parameters import OBJECTIVE
from geockm.core.search.states import Links
from geockm.core.settings import Settings
from geockm.core.silhouettes import silhouette
from geockm.core.validity import judge


def priced_links(problem: Problem, settings: Settings, territories: int) -> Links | None:
    """The problem's links with their costs, for a plan of about so many territories."""
    links, border = problem.links, problem.border
    if links is None:
        return None
    if settings.objective == "distance" or border is None or not border.any():
        return Links(links, np.zeros(len(links)))
    # A territory of n areas has a distance like n^1.5 and a border like n^0.5, so a link is worth n spacings.
    a, b = links[border > 0].T
    size = len(problem.xy) / territories
    per_link = size * graph.lengths(problem.xy[a] - problem.xy[b]).mean()
    cost = OBJECTIVE.border * per_link * border / border[border > 0].mean()
    per_territory = per_link * size**0.5
    if problem.stretch is not None:
        cost += OBJECTIVE.split_stretch * per_territory * _share_of_a_split(links, problem.stretch)
    if problem.gap is not None and problem.gap.any():
        cost -= (
            OBJECTIVE.crossing
            * per_territory
            * _share_of_a_crossing(problem, links, problem.gap, territories)
        )
    return Links(links, cost)


def rank(problem: Problem, settings: Settings, links: Links | None, labels: Ints) -> tuple[float, ...]:
    """What decides between valid plans. Lower is better."""
    verdict = judge(problem, labels)
    heaviest = verdict.load[:, 0].max() if problem.shares_work else 0
    moved = 0 if problem.home is None else int((labels != problem.home).sum())
    blur = -(silhouette(problem.xy, labels)[0] or 0) if settings.select == "silhouette" else 0
    cost = verdict.distance
    if settings.select == "objective" and settings.objective == "practical":
        if links is not None:
            is_cut = np.not_equal(*labels[links.ends.T])
            cost += np.maximum(np.where(is_cut, links.cut_cost, -links.cut_cost), 0).sum()
        shares = verdict.load[:, 0] / problem.sizes(verdict.labels)
        uneven = np.abs(shares - shares.mean()) > 1.2 * OBJECTIVE.spread * shares.mean()
        cost *= 1 + OBJECTIVE.price_of_evenness * uneven.mean()
    return len(verdict.labels), heaviest, moved, blur, cost


def _share_of_a_split(links: Ints, stretch: Ints) -> Floats:
    """Per link, its share of those that a cut through its stretch severs: d² / 8 if doors have d each."""
    own = stretch[links[:, 0]]
    inner = (own == stretch[links[:, 1]]) & (own != NONE)
    degree = 2 * np.bincount(own + 1, inner, stretch.max() + 2) / np.maximum(np.bincount(stretch + 1), 1)
    return np.asarray(inner / (1 + degree**2 / 8)[own + 1])


def _share_of_a_crossing(problem: Problem, links: Ints, gap: Floats, territories: int) -> Floats:
    """Per link, its share of a crossing. A mass too small to stand alone must cross, and does so freely."""
    mass = graph.components(links[gap == 0], len(problem.xy))
    shares = graph.sums(mass, problem.demand / (problem.demand.sum(axis=0) + 1e-300)).max(axis=1)
    ends = mass[links]
    needless = (ends[:, 0] != ends[:, 1]) & (shares[ends].min(axis=1) * territories >= OBJECTIVE.lightest)
    parallel = np.bincount(links[needless].ravel(), minlength=len(mass))
    return np.asarray(needless / np.maximum(parallel[links].max(axis=1), 1))
