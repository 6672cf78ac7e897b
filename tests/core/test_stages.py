"""Each stage of the search, held to what it must gain by itself, and the whole to its known figures."""

from dataclasses import replace

import numpy as np
import pytest

from geockm import core
from geockm.core.bounds.lower_bounds import Bound
from geockm.core.search.annealing import anneal_multilevel, quench, run_auction
from geockm.core.search.budget import Budget, Meter
from geockm.core.search.coarsening import coarsened
from geockm.core.search.first_plan import first_valid
from geockm.core.search.fitting import fit
from geockm.core.search.instance import Instance
from geockm.core.search.objective import priced_links
from geockm.core.search.parameters import DRAFT, MEND
from geockm.core.search.polishing import polish
from geockm.core.search.regions import across_regions
from geockm.core.search.repair import repair, resize, shrink
from geockm.core.search.states import cost, violation
from tests.core import towns
from tests.core.towns import FAST, solved

NORMAL = replace(FAST, effort="normal")


def budget(work):
    return Budget(work, np.random.default_rng(0), Meter(work, lambda *_: None))


def start(problem, count):
    """The instance, and its first cut into so many territories."""
    areas = np.arange(len(problem.xy), dtype=np.int32)
    links, bound = priced_links(problem, FAST, count), Bound(1, areas * 0, areas[1:2], ())
    instance = Instance(problem, links, areas, bound, range(count, len(areas)), practical=False)
    return instance, instance.start(instance.limits, count, budget(1))


def test_soft_annealing_finds_shapes_and_firm_annealing_leaves_them_nearly_valid():
    _, cut = start(towns.filled(600, 30, 0.99), 30)
    before = cost(cut)
    soft = anneal_multilevel(cut, DRAFT, 1e7, budget(1e7))
    assert cost(soft) < 0.85 * before
    before = violation(soft)
    assert violation(anneal_multilevel(soft, MEND, 1e7, budget(1e7))) < 0.25 * before


def test_large_territories_are_coarsened_within_their_borders():
    _, cut = start(towns.filled(3000, 6, 0.99), 6)
    coarse, parent = coarsened(cut)
    assert len(coarse.label) < 0.4 * 3000
    assert np.array_equal(coarse.label[parent], cut.label)


def test_regions_are_never_more_than_half_the_territories():
    _, cut = start(towns.filled(600, 5, 0.9), 5)
    sizes = []
    across_regions(cut, 0.1, lambda part, _: sizes.append(len(part.territory)) or part, 1e8, budget(1e8))
    assert (len(sizes), sum(sizes)) == (2, 5)


def test_the_auction_carries_overload_along_a_whole_street():
    _, cut = start(towns.plain.grid_problem(np.ones((3, 100)), 30), 10)
    cut.account["high"][[0, -1], 0] *= [0.8, 1.2]
    cut = quench(cut, 1, budget(1))
    assert violation(cut) > 0.1
    assert run_auction(cut, 1e7, budget(1e7))
    assert violation(cut) == 0


def test_the_beam_search_fills_territories_to_the_brim_at_little_cost():
    rng = np.random.default_rng(0)
    demand = rng.lognormal(0, 0.5, 900)
    _, cut = start(towns.addresses(rng.uniform(0, 8000, (900, 2)), demand.sum() / 45 / 0.999, demand), 45)
    draft = anneal_multilevel(cut, DRAFT, 1e7, budget(1e7))
    fitted = fit(draft, 1e7, budget(1e7))
    assert np.count_nonzero(draft.territory["violation"]) > 10
    assert violation(fitted) == 0
    assert cost(fitted) < 1.07 * cost(draft)


def test_the_beam_search_keeps_to_its_work_among_areas_without_demand():
    demand = np.zeros((30, 30))
    demand[0], demand[-1] = 60, 40
    _, cut = start(towns.plain.grid_problem(demand, 100), 30)
    fit(anneal_multilevel(cut, DRAFT, 3e6, budget(3e6)), 5e5, allowed := budget(5e5))
    assert allowed.spent < 4 * allowed.work


def test_repair_adds_the_territories_that_are_missing_and_few_more():
    instance, cut = start(towns.filled(600, 30, 0.97), 24)
    valid = repair(cut, instance.limits, 600, budget(1e7))
    assert violation(valid) == 0
    assert len(valid.territory) <= 32


def test_territories_are_dropped_down_to_the_goal():
    instance, cut = start(towns.filled(600, 30, 0.98), 36)
    valid = shrink(repair(cut, instance.limits, 36, budget(1e7)), 30, budget(1e8))
    assert (len(valid.territory), violation(valid)) == (30, 0)


def test_a_large_plan_drops_a_territory_where_a_split_has_left_room():
    rng = np.random.default_rng(0)
    demand = rng.lognormal(0, 0.3, 5000)
    problem = towns.addresses(rng.uniform(0, 8000, (5000, 2)), demand.sum() / 250 / 0.99, demand)
    instance, cut = start(problem, 250)
    valid = repair(anneal_multilevel(cut, DRAFT, 3e7, budget(3e7)), instance.limits, 250, budget(1e8))
    smaller = shrink(resize(valid, instance.limits, 251, budget(1)), 250, budget(3e8))
    assert (len(smaller.territory), violation(smaller)) == (250, 0)


def test_a_narrow_plan_loses_its_spare_territory_and_is_otherwise_kept():
    instance, cut = start(towns.filled(1200, 60, 0.95), 60)
    valid = repair(anneal_multilevel(cut, DRAFT, 1e7, budget(1e7)), instance.limits, 60, budget(1e7))
    narrow = instance.labels(resize(valid, instance.limits, 61, budget(1)))
    labels = instance.labels(first_valid(instance, budget(1e7), 0, narrow))
    assert len(set(labels)) == 60
    assert (labels == narrow).mean() > 0.8


def test_quenching_and_then_polishing_each_shorten_a_plan():
    instance, cut = start(towns.filled(600, 30, 0.95), 30)
    valid = repair(cut, instance.limits, 30, budget(5e6))
    before = cost(valid)
    quenched = quench(valid, 2e6, budget(2e6))
    between = cost(quenched)
    polished = polish(quenched, budget(4e7))
    assert violation(polished) == 0
    assert between < 0.995 * before
    assert cost(polished) < 0.99 * between


@pytest.mark.parametrize(
    ("problem", "settings", "territories", "distance"),
    [
        (towns.filled(500, 30, 0.997), NORMAL, 30, 281_000),
        (towns.filled(4000, 8, 0.99), FAST, 8, 4_230_000),
        (towns.filled(900, 220, 0.98), FAST, 230, 210_000),
    ],
    ids=["brimful", "large territories", "small territories"],
)
def test_the_search_reaches_its_known_figures(problem, settings, territories, distance):
    verdict = solved(problem, settings)[1]
    assert len(verdict.labels) <= territories
    assert verdict.distance <= distance


def test_every_stage_gains_in_a_whole_search():
    problem = towns.filled(900, 60, 0.998)
    problem = replace(problem, border=np.full(len(problem.links), 100.0))
    stages = {stage.name: stage for stage in solved(problem, core.Settings(jobs=2))[0].statistics}
    polishing = sum(stages[name].gain for name in ("refit", "relocate", "recut", "melt", "mend"))
    assert min(stages["draft"].gain, polishing) > 0
    assert min(stages["fit"].work, stages["quench"].work, stages["drop"].seconds) > 0


def test_a_replan_after_small_drift_moves_a_handful():
    problem = towns.filled(500, 25, 0.985)
    home = solved(problem)[0].labels
    drifted = problem.demand * np.random.default_rng(1).normal(1, 0.05, problem.demand.shape)
    labels = solved(replace(problem, demand=drifted, home=home), NORMAL)[0].labels
    assert set(labels) == set(home)
    assert 0 < np.count_nonzero(labels != home) <= 10
