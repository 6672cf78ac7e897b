"""The large steps of the search: whole branches handed over, and postmen hired and dismissed."""

from dataclasses import replace

import numpy as np
import pytest

from geockm import core
from geockm.core import graph
from geockm.core.routing import staffing
from geockm.core.routing.cycles import Judged
from geockm.core.routing.drafts import Drafts
from geockm.core.routing.kernels.grafting import graft
from geockm.core.routing.layout import Layout
from geockm.core.routing.ordering import order_rounds
from geockm.core.routing.rounds import Routed, measure_rounds
from geockm.core.routing.tasks import cut_streets
from tests.core.routing.networks import road, town

FAST = core.Settings(effort="fast", objective="distance")


@pytest.mark.parametrize("seed", range(4))
def test_grafts_move_branches_and_keep_the_pieces_and_the_minutes_right(seed):
    rng = np.random.default_rng(seed)
    problem = town(rng, 6, 60)
    travel, labels = problem.travel, core.solve(replace(problem.untimed(), territories=4), FAST).labels
    tasks = cut_streets(travel, np.ones(60), [labels], links=problem.links)
    plan = Routed(labels, order_rounds(travel, labels, effort=0))
    layout = Layout(travel, tasks, plan, xy=problem.xy, demand=problem.demand, links=problem.links)
    graft(layout.tours, layout.desk, layout.links, rng.integers(2**40, size=2000), np.full(256, np.inf))

    after, load = layout.read(layout.snapshot()), layout.tours.account["load"]
    assert (after.labels != labels).sum() > 1
    assert graph.pieces(problem.links, after.labels).max() == 3
    assert load[:, 0] == pytest.approx(measure_rounds(travel, *after).minutes, rel=1e-5)
    assert load[:, 1:] == pytest.approx(graph.sums(after.labels, problem.demand))


def along_a_road(sizes, **limits):
    """Rounds of so many doors at a minute each, in a day of 21, and what `hire` and `dismiss` are given."""
    labels = np.arange(len(sizes)).repeat(sizes)
    streets, n = road(*range(len(labels))), len(labels)
    travel = core.Travel(streets, np.arange(n), door=np.full(n, 60.0))
    problem = core.Problem(streets.xy, np.ones((n, 1)), np.array([np.inf]), streets.edges.astype(np.int32))
    problem = replace(problem, travel=travel, day=21, **limits)
    return problem, Drafts(problem, FAST, core.solve), Judged.of(problem, Routed(labels, np.arange(n)))


def test_a_postman_is_hired_where_the_overtime_is():
    hired = staffing.hire(*along_a_road([20, 30, 20]), 1)
    assert hired.verdict.areas.tolist() == [20, 15, 20, 15]


def test_a_postman_is_dismissed_where_the_neighbours_have_room():
    # The first round is the lightest, but its work could only go to full ones.
    sizes = [11, 20, 20, 20, 20, 20, 14, 14, 14, 14, 14]
    fewer = staffing.dismiss(*along_a_road(sizes), 1, np.zeros(sum(sizes), bool), np.random.default_rng(0))
    assert fewer.verdict.labels.tolist() == list(range(10))
    assert fewer.verdict.areas[:6].tolist() == sizes[:6]
    assert sorted(fewer.verdict.areas[6:]) == [14, 14, 14, 28]


@pytest.mark.parametrize("end", [0, 1])
def test_a_postman_is_not_dismissed_again_where_that_has_failed(end):
    stuck = np.arange(190) // 95 == end
    fewer = staffing.dismiss(*along_a_road([19] * 10), 1, stuck, np.random.default_rng(0))
    assert not stuck[fewer.verdict.areas[fewer.row] > 19].any()


def test_the_weakest_postman_without_locks_is_the_one_to_leave():
    limits = {"roster": np.full((4, 1), np.inf), "roster_day": np.array([30, 15, 25, 10])}
    lock = np.where(np.arange(40) == 39, 3, core.NONE)
    fewer = staffing.dismiss(
        *along_a_road([10] * 4, lock=lock, **limits), 1, np.zeros(40, bool), np.random.default_rng(0)
    )
    assert fewer.verdict.labels.tolist() == [0, 2, 3]
    assert fewer.plan.labels[39] == 3
