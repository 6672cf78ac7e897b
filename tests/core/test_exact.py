"""What the best plan of a handful of areas is under each objective."""

import numpy as np
import pytest

from geockm import core
from geockm.core.bounds.exact import Subsets

ROW = np.arange(6.0)
CLOSE = ROW + 0.42 * (ROW == 2)
"""By distance, the third area only just belongs with the first two."""

LINKS = np.c_[:5, 1:6].astype(np.int32)


def first_of_two(objective, x, demand, **per_link):
    """How many of six areas in a row share the first one's territory."""
    problem = core.Problem(np.c_[x, 0 * x], np.c_[demand], np.array([9.0]), LINKS, **per_link)
    labels = Subsets(problem, core.Settings(objective=objective)).best(2)
    return (labels == labels[0]).sum()


@pytest.mark.parametrize(
    ("x", "demand", "per_link", "by_distance", "practical"),
    [
        pytest.param(ROW + (ROW > 3), np.ones(6), {}, 4, 3, id="even loads"),
        pytest.param(CLOSE, [1, 1, 0, 0, 1, 1], {"border": np.array([9, 1, 9, 9, 9.0])}, 3, 2, id="border"),
        pytest.param(CLOSE, [1, 1, 0, 0, 1, 1], {"border": np.ones(5), "gap": np.eye(5)[1]}, 3, 2, id="gap"),
    ],
)
def test_the_practical_objective_gives_up_a_little_distance(x, demand, per_link, by_distance, practical):
    demand = np.array(demand, float)
    assert first_of_two("distance", x, demand, **per_link) == by_distance
    assert first_of_two("practical", x, demand, **per_link) == practical
