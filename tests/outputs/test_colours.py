"""The territories' colours."""

from itertools import combinations

import numpy as np
import pytest
import shapely

from geockm.outputs.cartography.colours import PALETTE, territory_colours
from tests.outputs.pictured import in_degrees, judged
from tests.support import EAST, NORTH, grid, points


def clashes(plan, areas):
    """How many pairs of touching areas lie in different territories of one colour."""
    colour = plan.labels.map(dict(zip(plan.territories["territory"], territory_colours(plan), strict=True)))
    a, b = areas.sindex.query(areas.geometry, "intersects")
    return ((plan.labels[a].array != plan.labels[b].array) & (colour[a].array == colour[b].array)).sum()


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_differ(seed):
    areas = points(np.random.default_rng(seed).lognormal(5, 1, (300, 2)), territory=np.arange(300))
    cells = shapely.voronoi_polygons(shapely.multipoints(areas.geometry), ordered=True).geoms
    areas = areas.set_geometry(
        shapely.clip_by_rect(cells, EAST, NORTH, EAST + 9000, NORTH + 9000), crs=areas.crs
    )
    assert clashes(judged(areas), areas) == 0


def test_neighbours_differ_across_the_antimeridian():
    areas = grid(*[[1] * 6] * 12, territory=np.arange(72))
    assert clashes(judged(in_degrees(areas, 180, -17)), areas) == 0


def test_more_territories_than_colours_differ_if_they_all_touch():
    pairs = np.ravel(list(combinations(range(10), 2)))
    plan = judged(grid([1] * len(pairs), territory=pairs), contiguity=False)
    assert len(set(territory_colours(plan))) == 10


def test_territories_that_all_lie_among_each_other_just_repeat_the_palette():
    xy = np.random.default_rng(0).random((4000, 2)) * 5000
    plan = judged(points(xy, territory=np.arange(4000) % 700), contiguity=False)
    assert territory_colours(plan) == list(PALETTE) * 100


def test_a_few_territories_each_get_a_colour_of_their_own():
    plan = judged(grid([1] * len(PALETTE), territory=np.arange(len(PALETTE))))
    assert sorted(territory_colours(plan)) == sorted(PALETTE)
