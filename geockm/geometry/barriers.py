"""Rivers, railways and whatever else no territory crosses."""

import numpy as np
import shapely

from geockm.geometry.arrays import Floats, Index, Mask, Pairs, Shapes
from geockm.geometry.shapes import anchors, gap_lines, linework, repaired, segments

CLEARANCE = 0.05
"""Metres by which a point that lies on a barrier is set beside it."""


class Barriers:
    """Lines and polygons in metres; there may be none."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = repaired(shapes)
        # The box of a whole river would meet nearly every link; those of its segments meet few.
        lines = linework(self._shapes)[0]
        self._tree = shapely.STRtree(shapely.linestrings(segments(lines).ends))

    def __bool__(self) -> bool:
        return len(self._tree) > 0

    def block(self, paths: Floats) -> Mask:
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

    def separate(self, shapes: Shapes, pairs: Pairs) -> Mask:
        """Which pairs of areas have a barrier between them."""
        xy = self.anchors(shapes)
        blocked = self.block(xy[pairs.T])
        # The straight line may cut a bend of a river that the way through the shapes does not.
        a, b = pairs = pairs[:, blocked]
        gap = shapely.get_coordinates(gap_lines(shapes, pairs)).reshape(-1, 2, 2)
        ways = [self.block(np.hstack([xy[a, None], way, xy[b, None]])) for way in (gap, gap[:, ::-1])]
        blocked[blocked] = np.all(ways, axis=0)
        return blocked
