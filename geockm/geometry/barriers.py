"""Rivers, railways and whatever else no territory crosses."""

import numpy as np
import shapely

from geockm.core.problem import Bools, Floats
from geockm.geometry.arrays import Index, Pairs, Shapes, components, cross, distinct, least
from geockm.geometry.shapes import anchors, gap_lines, linework, repaired, rings, segments

CLEARANCE = 0.05
"""Metres by which a point that lies on a barrier is set beside it."""

GENTLE = 1.3
"""A bank bends gently between two points while it is at most this many times the straight way."""


class Barriers:
    """Lines and polygons in metres; there may be none."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = repaired(shapes)
        # The box of a whole river would meet nearly every link; those of its segments meet few.
        lines = linework(self._shapes)[0]
        self._tree = shapely.STRtree(shapely.linestrings(segments(lines).ends))

    def __bool__(self) -> bool:
        return len(self._tree) > 0

    def block(self, paths: Floats) -> Bools:
        """Which paths, of the shape (paths, points, 2), meet a barrier."""
        blocked = np.zeros(len(paths), bool)
        if self:
            blocked[self._tree.query(shapely.linestrings(paths), "intersects")[0]] = True
        return blocked

    def anchors(self, shapes: Shapes) -> Floats:
        """A point for each shape. One on a barrier moves to the nearest bank, or both would be cut off."""
        xy = anchors(shapes)
        if not self:
            return xy
        points = shapely.points(xy)
        barrier, point = shapely.STRtree(points).query(self._shapes, "dwithin", distance=CLEARANCE / 2)
        if len(point):
            banks = shapely.union_all(shapely.buffer(self._shapes[np.unique(barrier)], CLEARANCE)).boundary
            shapely.prepare(banks)
            xy[point] = shapely.get_coordinates(shapely.shortest_line(banks, points[point]))[::2]
        return xy

    def strips(self, shapes: Shapes) -> tuple[Shapes, Index]:
        """Thin strips along the barriers where they meet the shapes, and the shape that each meets."""
        shape, segment = self._tree.query(shapes, "intersects")
        return shapely.buffer(self._tree.geometries[segment], CLEARANCE / 2, quad_segs=1), shape

    def separate(self, shapes: Shapes, pairs: Pairs) -> Bools:
        """Which pairs of areas have a barrier between them."""
        if not self:
            return np.zeros(pairs.shape[1], bool)
        xy = self.anchors(shapes)
        blocked = self.block(xy[pairs.T])
        # The straight line may cut a bend of a river that the way through the shapes does not.
        a, b = pairs = pairs[:, blocked]
        gap = shapely.get_coordinates(gap_lines(shapes, pairs)).reshape(-1, 2, 2)
        ways = [self.block(np.hstack([xy[a, None], way, xy[b, None]])) for way in (gap, gap[:, ::-1])]
        blocked[blocked] = np.all(ways, axis=0)
        return blocked

    def reroute(self, xy: Floats, pairs: Pairs, cut: Bools) -> Pairs:
        """The pairs of points that are not `cut`, and in place of those, the ones that follow along a bank.

        Points beyond a barrier can take all of a point's links, and so hide its true neighbours.
        """
        if not cut.any():
            return pairs
        strips = shapely.buffer(self._shapes, CLEARANCE / 4, quad_segs=1)
        bodies = shapely.get_parts(shapely.union_all(strips))
        banks, body = rings(bodies)
        point, bank, along, hit = _first_hits(xy, np.hstack([pairs[:, cut], pairs[::-1, cut]]), banks)
        step = np.flatnonzero((np.diff(bank) == 0) & (np.diff(point) != 0))
        more, pairs = np.array([point[step], point[step + 1]]), pairs[:, ~cut]
        hidden = self.block(xy[more.T])
        pairs = distinct(pairs, more[:, ~hidden])

        # On the outside of a bend, the straight way between two neighbours cuts through the barrier.
        bend = hidden & np.not_equal(*components(len(xy), pairs)[more])
        bend &= np.diff(along)[step] <= GENTLE * np.hypot(*np.diff(hit, axis=0)[step].T)
        way, met = shapely.STRtree(bodies).query(shapely.linestrings(xy[more.T]), "intersects")
        bend[way[met != body[bank[step[way]]]]] = False
        return distinct(pairs, more[:, bend])


def _first_hits(xy: Floats, ways: Pairs, banks: Shapes) -> tuple[Index, Index, Floats, Floats]:
    """Where each way first meets a bank, in order along them: its start, the bank, how far, and where."""
    ends, bank = segments(banks)
    way, segment = shapely.STRtree(shapely.linestrings(ends)).query(
        shapely.linestrings(xy[ways.T]), "intersects"
    )
    sides, start = ends[:, 1] - ends[:, 0], xy[ways[0, way]]
    heading, offset = xy[ways[1, way]] - start, ends[segment, 0] - start
    turn = cross(heading, sides[segment])
    turn[turn == 0] = np.inf
    first = least(way, cross(offset, sides[segment]) / turn)
    way, segment, share = way[first], segment[first], (cross(offset, heading) / turn)[first].clip(0, 1)
    length = np.hypot(*sides.T)
    along = np.cumsum(length)[segment] - (1 - share) * length[segment]
    order = np.argsort(along)
    hit = ends[segment, 0] + share[:, None] * sides[segment]
    return ways[0, way[order]], bank[segment[order]], along[order], hit[order]
