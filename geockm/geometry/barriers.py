"""Rivers, railways and whatever else no territory crosses."""

import numpy as np
import shapely

from geockm.geometry.arrays import Floats, Mask, Pairs, Shapes
from geockm.geometry.shapes import facing, parts, repaired, rings, segments

CLEARANCE = 0.05
"""Metres by which a point that lies on a barrier is set beside it."""


class Barriers:
    """Lines and polygons in metres; there may be none."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = repaired(shapes)
        # The box of a whole river would meet nearly every link; those of its segments meet few.
        lines = np.concatenate([parts(self._shapes, 1)[0], rings(self._shapes)[0]])
        self._tree = shapely.STRtree(shapely.linestrings(segments(lines).ends))

    def __bool__(self) -> bool:
        return len(self._tree) > 0

    def block(self, paths: Floats) -> Mask:
        """Which paths, of the shape (paths, points, 2), meet a barrier."""
        blocked = np.zeros(len(paths), bool)
        if self:
            blocked[self._tree.query(shapely.linestrings(paths), "intersects")[0]] = True
        return blocked

    def ashore(self, xy: Floats) -> Floats:
        """Move points that lie on a barrier to its nearest bank, lest they be cut off from both."""
        if not self:
            return xy
        points, xy = shapely.points(xy), xy.copy()
        barrier, point = shapely.STRtree(points).query(self._shapes, "dwithin", distance=CLEARANCE / 2)
        if len(point):
            banks = shapely.union_all(shapely.buffer(self._shapes[np.unique(barrier)], CLEARANCE)).boundary
            shapely.prepare(banks)
            xy[point] = shapely.get_coordinates(shapely.shortest_line(banks, points[point]))[::2]
        return xy

    def separate(self, shapes: Shapes, anchors: Floats, pairs: Pairs) -> Mask:
        """Which pairs of areas have a barrier between their anchors."""
        if not self:
            return np.zeros(pairs.shape[1], bool)
        blocked = self.block(anchors[pairs.T])
        # The straight line may cut a bend of a river that the way through the shapes does not.
        a, b = pairs = pairs[:, blocked]
        first, second = facing(shapes, pairs)
        gap = shapely.get_coordinates(shapely.shortest_line(first, second)).reshape(-1, 2, 2)
        gap = np.where((first == shapes[a])[:, None, None], gap, gap[:, ::-1])
        blocked[blocked] = self.block(np.hstack([anchors[a, None], gap, anchors[b, None]]))
        return blocked
