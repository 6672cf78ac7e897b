"""What is proven holds for the neighbours that `check` accepts, and the search reaches those plans."""

import numpy as np
import pytest

import geockm
from tests.geometry.support import layer
from tests.support import points

STREET = layer([(-50, 0), (3000, 0)])


@pytest.mark.parametrize(
    "heavy", [[60] * 36, [70] * 300, list(range(51, 99)) * 2], ids=["few", "many", "each with its match"]
)
def test_flats_on_one_spot_pair_off(heavy):
    demand = [*heavy, *(100 - size for size in heavy)]
    plan = geockm.assign(points([(0, 0)] * len(demand), demand), capacity=100, effort="fast")
    assert (plan.postmen, plan.lower_bound) == (len(heavy), len(heavy))


@pytest.mark.parametrize("pairs", [30, 100])
def test_doors_within_a_short_walk_pair_off(pairs):
    doors = points([(x, 5) for x in np.linspace(0, 95, 2 * pairs)], [60] * pairs + [40] * pairs)
    assert (
        geockm.assign(doors, capacity=100, streets=STREET, territories=pairs, effort="fast").postmen == pairs
    )


@pytest.mark.parametrize("free", [[], [1, 2, 3]], ids=["all locked", "some spots free"])
def test_three_postmen_may_share_every_building(free):
    spot = np.arange(360) // 12
    name = np.where(np.isin(spot % 10, free), None, np.array(list("ABC"))[np.arange(360) % 12 // 4])
    plan = geockm.assign(
        points(np.c_[50 * spot, 0 * spot], name=name), capacity=130, lock="name", effort="fast"
    )
    assert sorted(plan.territories["territory"]) == ["A", "B", "C"]


def planted(rng, kind):
    """Areas with a `territory` that is full and in one piece, though only by far-fetched neighbours."""
    count, each = rng.integers(30, 50), rng.integers(2, 5)
    demand = 1 + rng.multinomial(100 - each, rng.dirichlet(np.ones(each), count))
    home = rng.integers(0, 2, count)[:, None] + (np.arange(each) > 0) * rng.integers(0, 2, (count, 1))
    x, y, options = 40.0 * home, np.full(home.shape, 5.0), {}
    if kind == "street":
        x, options = x + rng.uniform(0, 50, x.shape), {"streets": STREET}
    if kind == "barriers":
        lane = np.arange(count)[:, None] % 3
        x = (np.arange(count)[:, None] // 3 * each + np.arange(each)) * np.array([20, 130, 20])[lane] * 1.0
        y = y + 30 * lane
        options = {"barriers": layer(*([(-900, at), (20_000, at)] for at in (20, 50)))}
    territory = np.arange(count).repeat(each).astype(str)
    lock = np.where(rng.random(len(territory)) < rng.choice([0, 0.2]), territory, None)
    areas = points(np.c_[x.ravel(), y.ravel()], demand.ravel(), territory=territory, lock=lock)
    options |= {"lock": "lock"} if any(lock) else {}
    return areas.sort_values("demand", ignore_index=True), count, options | {"capacity": 100}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["crowds", "street", "barriers"])
def test_no_proof_contradicts_a_planted_plan(kind, seed):
    areas, count, options = planted(np.random.default_rng(seed), kind)
    checked = geockm.check(areas, **options)
    assert not checked.faults
    assert checked.lower_bound == count
    try:
        outcome = geockm.assign(areas.drop(columns="territory"), territories=count, effort="fast", **options)
    except geockm.NoPlanError as error:
        outcome = error
    assert not outcome.proven if isinstance(outcome, geockm.NoPlanError) else outcome.lower_bound == count
