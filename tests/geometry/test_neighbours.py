import importlib.util
from itertools import combinations, pairwise

import geopandas as gpd
import numpy as np
import pytest
import shapely
from scipy.spatial import Delaunay

from tests.geometry.support import accepted_pieces, box, ground, layer, links, pieces
from tests.support import SAMPLE, grid, points

ROOK = {(0, 1), (0, 2), (1, 3), (2, 3)}


def test_a_corner_is_not_enough():
    assert links(grid([1, 1], [1, 1])) == ROOK


@pytest.mark.parametrize("side", [99, 99.5, 99.98, 100.02, 100.5, 101])
@pytest.mark.parametrize("angle", [0, 33])
def test_gaps_and_overlaps_of_a_metre_are_forgiven_and_corners_still_are_not(side, angle):
    squares = layer(*(box(x, y, side, side) for y in (0, 100) for x in (0, 100)))
    assert links(squares.rotate(angle, origin=squares.centroid[0])) == ROOK


@pytest.mark.parametrize("side", [0.01, 1, 2])
def test_small_planar_squares_tile_too(side):
    squares = gpd.GeoSeries([box(x, y, side, side) for y in (0, side) for x in (0, side)])
    assert links(squares) == ROOK


def test_a_short_true_edge_counts():
    bricks = layer(box(0, 0), box(100, 0), box(-0.3, 100), box(99.7, 100))
    assert links(bricks.to_crs(4326)) == ROOK | {(0, 3)}


def test_wedges_that_meet_at_a_point_are_neighbours_only_along_their_sides():
    rim = [(500 * np.cos(a), 500 * np.sin(a)) for a in np.linspace(0, 1, 7)]
    wedges = layer(*(shapely.Polygon([(0, 0), a, b]).buffer(-0.01) for a, b in pairwise(rim)))
    assert links(wedges) == set(pairwise(range(6)))


def test_polygons_that_overlap_or_contain_each_other_are_neighbours():
    shapes = layer(box(0, 0), box(50, 50), box(60, 60, 10, 10), box(-50, 20, 300, 5))
    assert links(shapes) == {(0, 1), (0, 2), (1, 2), (0, 3)}


def test_offset_squares_and_a_centimetre_gap_need_no_crossing():
    found = ground(layer(box(0, 0), box(100, 50), box(200.01, 50)))
    assert sorted(found.links.tolist()) == [[0, 1], [1, 2]]
    assert not len(found.crossings([0, 0, 0])[0])


def test_collapsed_and_knotted_polygons_are_areas_like_any_other():
    line = shapely.Polygon([(100, 0), (100, 100), (100, 50)])
    spot = shapely.Polygon([(50, 100)] * 4)
    knot = shapely.Polygon([(200, 0), (300, 100), (300, 0), (200, 100)])
    assert links(layer(box(0, 0), box(100, 0), line, spot, knot)) == {(0, 1), (0, 2), (1, 2), (0, 3), (1, 4)}


def test_a_multi_part_shape_is_one_area():
    both = shapely.MultiPolygon([box(0, 0), box(900, 0)])
    assert links(layer(box(100, 0), both, box(800, 0))) == {(0, 1), (1, 2)}


def test_shapes_that_are_drawn_both_whole_and_in_halves_are_still_joined():
    drawn = [(box(x, 0, 50), box(x + 50, 0, 50), box(x, 0).segmentize(50)) for x in (0, 900)]
    assert pieces(links(layer(*drawn[0], *drawn[1]).segmentize(50)), range(6)) == 1


def test_lines_are_neighbours_where_they_touch():
    lines = layer([(0, 0), (100, 0)], [(100.9, 0), (200, 0)], [(50, -50), (50, 50)], [(200, 0), (200, 90)])
    assert links(lines) == {(0, 1), (0, 2), (1, 3)}


def test_islands_are_joined_across_their_shortest_gaps():
    shapes = layer(box(0, 0, 9000), box(9000, 0), box(8000, 150), box(8000, 5000), box(-400, 0))
    found = ground(shapes)
    assert links(shapes) == {(0, 1), (0, 2), (2, 3), (0, 4)}
    _, territory, gap = found.crossings([7, 7, 7, 2, 7])
    assert territory.tolist() == [7, 7]
    assert sorted(gap) == pytest.approx([50, 300], rel=1e-3)
    assert links(shapes, max_gap=100) == {(0, 1), (0, 2)}
    assert "3 parts" in ground(shapes, max_gap=100).notices[0]


@pytest.mark.parametrize("seed", range(10))
def test_the_joins_make_a_shortest_spanning_tree(seed):
    rng = np.random.default_rng(seed)
    shapes = layer(*(box(*rng.uniform(0, 5000, 2), *rng.uniform(20, 900, 2)) for _ in range(10)))
    found = ground(shapes)
    gap = {pair: shapely.distance(*found.shapes[list(pair)]) for pair in combinations(range(10), 2)}
    tree = []
    for pair in sorted(gap, key=gap.get):
        if pieces([*tree, pair], range(10)) < 10 - len(tree):
            tree.append(pair)
    assert sum(gap[pair] for pair in links(shapes)) == pytest.approx(sum(map(gap.get, tree)))


def test_buildings_are_linked_like_points_and_where_they_touch():
    houses = [box(40 * x + y, 40 * y + x, 10, 10) for x in range(4) for y in range(4)]
    terrace = [box(-300, 0, 300, 5)]
    shapes = layer(*houses, *terrace)
    assert links(shapes) == links(shapes.centroid) | {(0, 16)}
    assert links(shapes, max_gap=0) == {(0, 16)}


def test_a_chequerboard_is_held_together_by_its_corners():
    board = grid(*([1 if (x + y) % 2 else None for x in range(6)] for y in range(6)))
    assert len(links(board)) == 25


@pytest.mark.parametrize("seed", range(5))
def test_points_share_delaunay_edges(seed):
    areas = points(np.random.default_rng(seed).uniform(0, 1000, (15, 2)))
    triangles = np.sort(Delaunay(ground(areas).xy).simplices)
    assert links(areas) == {pair for triangle in triangles.tolist() for pair in combinations(triangle, 2)}


@pytest.mark.parametrize("count", [1, 2, 3, 30])
@pytest.mark.parametrize("wobble", [0, 0.9])
def test_points_in_a_row_form_a_chain(count, wobble):
    row = points([(400 * i, 300 * i + wobble * (-1) ** (i // 2)) for i in range(count)])
    assert links(row.to_crs(4326)) == set(pairwise(range(count)))


def test_a_grid_of_points_has_neither_diagonals_nor_links_past_a_point():
    squares = grid(*[[1] * 30] * 30)
    assert links(squares.centroid) == links(squares)


def test_the_centre_of_a_ring_of_points_is_not_lost_among_the_ties():
    angle = np.linspace(0, 2 * np.pi, 20_000, endpoint=False)
    ring = points(np.vstack([(0, 0), 9000 * np.column_stack([np.cos(angle), np.sin(angle)])]))
    assert pieces(links(ring), range(len(ring))) == 1


def test_a_long_link_between_points_is_a_crossing_only_where_it_is_needed():
    village = [(0, 0), (50, 0), (0, 50), (60, 60)]
    found = ground(points(village + [(x + 5000, y) for x, y in village]))
    assert found.crossings([0] * 8)[2] == pytest.approx([4940], rel=1e-3)
    assert not len(found.crossings([0] * 4 + [1] * 4)[0])


@pytest.mark.parametrize("flats", [(3, 2, 1), (12, 30, 5)])
def test_a_few_points_on_one_spot_share_all_its_neighbours(flats):
    spots = np.repeat(range(3), flats)
    expected = {(a, b) for a, b in combinations(range(len(spots)), 2) if spots[b] - spots[a] < 2}
    assert links(points([(100 * spot, 0) for spot in spots])) == expected


@pytest.mark.parametrize("shape", [shapely.Point(0, 0), box(0, 0)])
def test_a_crowd_on_one_spot_has_few_links_and_splits_into_connected_runs(shape):
    pairs = links(layer(*[shape] * 3000))
    assert len(pairs) < 10 * 3000
    assert all(pieces(pairs, range(start, start + 150)) == 1 for start in range(0, 3000, 150))


def test_the_search_sees_a_crowd_spread_out_with_its_links_between_adjacent_seats():
    found = ground(points([(0, 0)] * 400 + [(8, 0)] + [(900, 0)] * 9))
    seats, inner = found.search_xy(), found.links[(found.links < 400).all(axis=1)]
    assert np.ptp(seats[:400], axis=0) == pytest.approx([3.8, 3.8], rel=0.01)
    assert np.abs(np.diff(seats[inner], axis=1)).max() == pytest.approx(0.2, rel=0.01)
    assert (seats[400:] == found.xy[400:]).all()


def test_any_sharing_out_of_flats_is_in_one_piece():
    flats = points([(100 * (i // 400), 0) for i in range(1200)])
    labels = np.random.default_rng(0).integers(0, 30, 1200)
    labels[[0, 1199]] = 30  # in the two outer buildings only
    assert accepted_pieces(flats, labels) == [1] * 30 + [2]


def test_a_heap_of_polygons_has_few_links_and_all_of_them_touch():
    centres = shapely.points(np.random.default_rng(0).uniform(0, 500, (2000, 2)))
    discs = shapely.buffer(centres, 150, quad_segs=2)
    pairs = np.array(list(links(layer(*discs))))
    assert len(pairs) < 10 * 2000
    assert pieces(pairs.tolist(), range(2000)) == 1
    assert shapely.dwithin(*discs[pairs.T], 1.05).all()


def test_a_finely_drawn_border_meets_a_plain_one():
    fine = shapely.segmentize(box(0, 0), 0.004)
    assert links(layer(fine, box(100.3, 0), box(0, 100.3), box(100.3, 100.3))) == ROOK


def test_without_contiguity_there_are_no_links_or_crossings():
    found = ground(layer(box(0, 0), box(900, 0)), contiguity=False)
    assert found.links is None
    assert not len(found.crossings([0, 0])[0])


@pytest.mark.parametrize("kind", ["polygons", "buildings", "grid of points"])
@pytest.mark.parametrize("crs", [3857, 27700, 2263])
def test_neither_the_crs_nor_the_row_order_matters(kind, crs):
    town = gpd.read_file(SAMPLE).geometry
    if kind == "buildings":
        town = town.to_crs(3857).scale(0.3, 0.3).to_crs(4326)
    if kind == "grid of points":
        town = gpd.GeoSeries.from_xy(*np.mgrid[-0.2:-0.19:12j, 52.9:52.91:12j].reshape(2, -1), crs=4326)
    order = np.random.default_rng(0).permutation(len(town))
    shuffled = ground(town.to_crs(crs).iloc[order])
    assert {tuple(pair) for pair in np.sort(order[shuffled.links]).tolist()} == links(town)


@pytest.mark.parametrize("name", ["nyc_tracts", "tottori_chome", "krems_buildings", "krems_streets"])
def test_an_independent_judge_accepts_every_link_on_real_ground(shared, name):
    spec = importlib.util.spec_from_file_location("score", shared / "score.py")
    judge = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(judge)
    areas = gpd.read_file(shared / "data" / "real" / f"{name}.gpkg")
    shapes = judge.in_metres(areas)
    place, pairs = judge.neighbours(shapes, shapely.get_coordinates(shapely.centroid(shapes)))
    accepted = {frozenset(pair) for pair in pairs.T.tolist()}
    found = links(areas)
    joins = [pair for pair in found if frozenset(place[list(pair)].tolist()) not in accepted]
    assert len(joins) == judge.components(pairs, place.max() + 1)[0] - 1
    assert pieces(found, range(len(areas))) == 1


def test_long_buildings_whose_walls_are_close_are_neighbours_under_max_gap():
    sheds = [box(x, y, 5, 5) for x in range(100, 400, 30) for y in (-40, 50)]
    assert links(layer(box(0, 0, 200, 10), box(203, 0, 200, 10), *sheds), max_gap=10) == {(0, 1)}


def test_repaired_shapes_and_those_in_distant_parts_are_pointed_out():
    knot = shapely.Polygon([(100, 0), (200, 100), (200, 0), (100, 100)])
    far, close = (shapely.MultiPolygon([box(0, y), box(x, y)]) for x, y in ((2100, 0), (400, 100)))
    found = ground(layer(close, knot, far)).oddities
    assert {sentence[:7]: areas.tolist() for sentence, areas in found.items()} == {
        "Invalid": [1],
        "A shape": [2],
    }
