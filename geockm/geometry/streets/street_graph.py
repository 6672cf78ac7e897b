"""The network made whole, so that a round can be walked between any two areas."""

import numpy as np
from scipy.spatial import KDTree

from geockm.core.problem import Floats
from geockm.core.routing.travel import StreetGraph, Travel
from geockm.geometry.arrays import Pairs, components, distinct, lengths, spanning
from geockm.geometry.barriers import Barriers
from geockm.geometry.delaunay import delaunay
from geockm.geometry.streets.network import Network


def join_networks(network: Network, centroids: Floats, crossings: Pairs, barriers: Barriers) -> Travel:
    """One graph of the networks that hold an area or the depot. An area without a street is its own node.

    Networks are joined at the `crossings` between their areas, and where those do not suffice at their
    nearest stops: across a barrier only if nothing else will do, since any plan must be walkable.
    """
    stranded, stop = network.stop < 0, network.stop.copy()
    own, place = np.unique(centroids[stranded], axis=0, return_inverse=True)
    stop[stranded] = len(network.xy) + place.ravel()
    xy = np.vstack([network.xy, own])
    part = components(len(xy), network.edges)
    used = np.isin(part, part[stop])

    gaps = np.empty((2, 0), np.intp)
    if np.ptp(part[stop]):
        stops = np.unique(stop)
        crossings = crossings[:, ~stranded[crossings].any(axis=0)]
        others = stops[delaunay(xy[stops]).pairs]
        gaps = np.hstack([stop[crossings], others])
        cost = lengths(xy, gaps)
        rank = np.r_[np.zeros(crossings.shape[1]), 1 + barriers.block(xy[others.T])]
        apart = np.flatnonzero(np.not_equal(*part[gaps]))
        gaps = gaps[:, apart[spanning(part[gaps[:, apart]], (cost + rank * (cost.max() + 1))[apart])]]
    if network.depot >= 0 and not used[network.depot]:
        around, served = np.flatnonzero(part == part[network.depot]), np.flatnonzero(used)
        width, nearest = KDTree(xy[served]).query(xy[around])
        gaps = np.c_[gaps, [around[width.argmin()], served[nearest[width.argmin()]]]]
        used[around] = True

    number, streets = np.cumsum(used) - 1, network.edges[:, used[network.edges[0]]]
    edges = np.hstack([streets, distinct(gaps)])
    gap = np.arange(edges.shape[1]) >= streets.shape[1]
    graph = StreetGraph(xy[used], np.ascontiguousarray(number[edges].T), lengths(xy, edges), gap)
    return Travel(graph, number[stop], int(number[network.depot]) if network.depot >= 0 else -1)
