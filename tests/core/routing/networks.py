"""Small random towns, and a slow, plain way to walk them that shares nothing with the product."""

from itertools import pairwise, permutations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from geockm import core


def graph_of(xy, edges, gaps=()):
    xy, edges = np.array(xy, float), np.array(edges, int).reshape(-1, 2)
    metres = np.linalg.norm(xy[edges[:, 0]] - xy[edges[:, 1]], axis=1)
    return core.StreetGraph(xy, edges, metres, np.isin(np.arange(len(edges)), gaps))


def road(*positions, gaps=()):
    """One straight street with a node at each of these metres."""
    return graph_of([(x, 0) for x in positions], [(i, i + 1) for i in range(len(positions) - 1)], gaps)


def random_streets(rng, side, between=2, loops=0.4):
    """A crooked grid with streets missing, and some nodes along each street. Also each node's street."""
    junctions = np.array(np.divmod(np.arange(side**2), side)).T
    pairs = np.argwhere(np.triu(np.abs(junctions[:, None] - junctions).sum(axis=2) == 1))
    tree = minimum_spanning_tree(
        sparse.coo_array((1 + rng.random(len(pairs)), tuple(pairs.T.astype(np.int32))), (side**2,) * 2)
    )
    pairs = pairs[(tree.toarray()[tuple(pairs.T)] > 0) | (rng.random(len(pairs)) < loops)]
    xy, edges, street = list(100 * junctions + rng.normal(0, 15, junctions.shape)), [], [core.NONE] * side**2
    for number, (a, b) in enumerate(pairs):
        shares = np.sort(rng.random(rng.integers(between + 1)))
        nodes = [a, *range(len(xy), len(xy) + len(shares)), b]
        xy += [xy[a] + share * (xy[b] - xy[a]) + rng.normal(0, 2, 2) for share in shares]
        edges += pairwise(nodes)
        street += [number] * len(shares)
    return graph_of(xy, edges), np.array(street)


def all_metres(streets):
    matrix = sparse.coo_array(
        (streets.metres, tuple(streets.edges.T.astype(np.int32))), (len(streets.xy),) * 2
    )
    return dijkstra(matrix.tocsr(), directed=False)


def town(rng, side, areas, between=2, **limits):
    """A problem whose areas are neighbours if the streets nearest to them meet. Some share a node."""
    streets, street = random_streets(rng, side, between)
    node, metres = rng.integers(len(streets.xy), size=areas), all_metres(streets)
    owner = metres[node].argmin(axis=0)
    links = np.r_[owner[streets.edges], np.argwhere(np.triu(node[:, None] == node, 1))]
    depot = int(rng.integers(len(streets.xy))) if rng.random() < 0.7 else core.NONE
    travel = core.Travel(streets, node, depot, rng.uniform(10, 90, areas), 4.5, rng.choice([3, 4.5, 15]))
    xy, demand = streets.xy[node] + rng.normal(0, 5, (areas, 2)), rng.integers(1, 4, (areas, 1)).astype(float)
    links = links[links[:, 0] != links[:, 1]].astype(np.int32)
    return core.Problem(xy, demand, np.array([np.inf]), links, travel=travel, stretch=street[node], **limits)


def plain_minutes(travel, metres, areas):
    """The minutes of a round that serves these areas in this order."""
    node = travel.node[list(areas)]
    walked, ridden = metres[node[:-1], node[1:]].sum(), 0
    if travel.depot == core.NONE:
        walked += metres[node[-1], node[0]]
    else:
        ridden = metres[travel.depot, node[0]] + metres[node[-1], travel.depot]
    hours = walked / 1000 / travel.speed + ridden / 1000 / (travel.depot_speed or travel.speed)
    return travel.door[list(areas)].sum() / 60 + 60 * hours


def least_minutes(travel, metres, areas):
    return min(plain_minutes(travel, metres, order) for order in permutations(areas))


def served(labels, stop, label):
    """The areas of a territory, in their order."""
    areas = np.flatnonzero(labels == label)
    return areas[np.argsort(stop[areas])]
