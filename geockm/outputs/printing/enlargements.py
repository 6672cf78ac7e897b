"""Where a map's numbers go, and which parts of it are too dense to read and so are enlarged."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from geockm.core.problem import Floats
from geockm.geometry.arrays import components
from geockm.outputs.printing.label_space import LabelSpace
from geockm.outputs.printing.page_layout import GUTTER, frame_width

Size = tuple[float, ...]

NUMBER_SIZE = 6.5
SMALL, LARGE = (frame_width(2), 228.0), (frame_width(1), 463.0)
"""Frames for enlargements: three rows of the small ones fill a page, and a large one is two rows."""

PACE_M = 10
"""How far apart the positions along a round are, by which its density is measured."""

# In points on the paper.
_MARGIN = 24
_LEADERS, _LONG_LEADERS = (9, 16), (9, 16, 24, 34)  # how far a number should stand from its door, and may
_REACH = 18  # within which doors and the round are counted
_MOST_DOORS, _MOST_ROUND = 20, 190  # a crossroads that is walked both ways has eight times the reach
_CLUSTER_REACH = 30  # dense spots that are so near share an enlargement

# In points for a metre.
_LEGIBLE_SCALE = 0.7  # streets are apart at 1:4,000, however often a round passes
_LARGEST_SCALE = 4  # what is still crowded then is on one spot

_LEAST_ZOOM = 1.4
_MOST_ENLARGEMENTS = 18
_TURNS = np.radians([45, 135, 315, 225, 90, 0, 180, 270])
AROUND = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
"""The directions in which a label may stand from its spot, the best first."""


class Window(NamedTuple):
    """A part of the plane, in metres, as it is shown in a frame of `size` points."""

    middle: Floats
    scale: float
    size: Size

    @classmethod
    def around(cls, xy: Floats, size: Size) -> Window:
        """The closest view that holds these positions."""
        low, high = np.nanmin(xy, axis=0), np.nanmax(xy, axis=0)
        metres_a_point = ((high - low) / (np.array(size) - 2 * _MARGIN)).max()
        return cls((low + high) / 2, 1 / max(metres_a_point, 1 / _LARGEST_SCALE), size)

    @property
    def bounds(self) -> Floats:
        """West, south, east and north."""
        half = np.array(self.size) / 2 / self.scale
        return np.concatenate([self.middle - half, self.middle + half])

    def height_for(self, xy: Floats) -> float:
        """How tall a frame must be to hold these positions at this scale."""
        return float(np.ptp(xy[:, 1]) * self.scale + 2 * _MARGIN)

    def points(self, xy: Floats) -> Floats:
        """Positions in points from the frame's lower left corner."""
        return np.asarray((xy - self.middle) * self.scale + np.array(self.size) / 2)

    def holds(self, xy: Floats) -> NDArray[np.bool_]:
        """Which positions are well inside."""
        off = np.abs(xy - self.middle) * self.scale
        return np.asarray((off < (np.array(self.size) - _MARGIN) / 2).all(axis=1))

    def label_space(self) -> LabelSpace:
        """The room for labels, which leaves out the corners with the scale and the letter or the arrow."""
        space = LabelSpace(self.size)
        space.reserve(0, 0, self.size[0] / 4 + 6, _MARGIN - 2)
        space.reserve(0, self.size[1] - _MARGIN, _MARGIN - 2, self.size[1] + 1)
        return space


def height_of(enlargements: Sequence[Window]) -> float:
    """How much paper they take from top to bottom, with the small ones in pairs."""
    small = sum(view.size == SMALL for view in enlargements)
    return (2 * (len(enlargements) - small) + ceil(small / 2)) * (SMALL[1] + GUTTER / 2)


class Detail(NamedTuple):
    """What a postman must be able to make out on a map.

    Attributes
    ----------
    numbers, spots
        The list's numbers, and the positions that they mark.
    solid
        Whether those are in polygons, so that a number may lie right on its spot.
    doors, paces
        The distinct positions of the areas, and a position every `PACE_M` along the round.
    """

    numbers: list[str]
    spots: Floats
    solid: bool
    doors: Floats
    paces: Floats

    def place_numbers(
        self, view: Window, space: LabelSpace, shown: NDArray[np.bool_], leaders: Size = _LONG_LEADERS
    ) -> Floats:
        """The middle of each number that is `shown`, in points; NaN where there is no room."""
        steps = np.concatenate([np.zeros((int(self.solid), 2)), *(AROUND * reach for reach in leaders)])
        spots, middles = view.points(self.spots), np.full_like(self.spots, np.nan)
        for x, y in spots[shown & (not self.solid)]:
            space.reserve(x - 1, y - 1, x + 1, y + 1)
        for at in np.flatnonzero(shown):
            width = NUMBER_SIZE * (0.7 * len(self.numbers[at]) + 0.9)
            middle = space.take_first(spots[at] + steps, width, NUMBER_SIZE * 1.5)
            middles[at] = np.nan if middle is None else middle
        return middles

    def enlargements(self, view: Window) -> list[Window]:
        """Closer views of all that is too dense in `view`: the large ones first, and then as they are met."""
        dense = self._too_dense(view)
        pairs = KDTree(view.points(dense)).query_pairs(_CLUSTER_REACH, output_type="ndarray").T
        cluster = components(len(dense), pairs)
        views: list[Window] = []
        for each in np.argsort(-np.bincount(cluster), kind="stable"):
            spots = dense[cluster == each]
            for shown in views:
                spots = spots[~shown.holds(spots)]
            views += self._covering(spots, view.scale * _LEAST_ZOOM)
        views = views[:_MOST_ENLARGEMENTS]
        return sorted(views, key=lambda view: (view.size == SMALL, view.holds(self.spots).argmax()))

    def _too_dense(self, view: Window) -> Floats:
        """The positions in a view of numbers that find no room, and of doors that cannot be made out."""
        shown = view.holds(self.spots)
        homeless = self.spots[
            shown & np.isnan(self.place_numbers(view, view.label_space(), shown, _LEADERS)[:, 0])
        ]
        if view.scale >= _LEGIBLE_SCALE:
            return homeless
        doors = self.doors[view.holds(self.doors)]
        crowd, paces = (
            KDTree(xy).query_ball_point(doors, _REACH / view.scale, return_length=True)
            for xy in (doors, self.paces)
        )
        tangled = (paces * PACE_M * view.scale > _MOST_ROUND) & (crowd > _MOST_DOORS / 4)
        return np.concatenate([homeless, doors[(crowd > _MOST_DOORS) | tangled]])

    def _covering(self, spots: Floats, least_scale: float) -> Iterator[Window]:
        """Views in which all of `spots` can be read: a small one, or else a large one, or else several."""
        if not len(spots) or least_scale > _LARGEST_SCALE:
            return
        # No closer than need be, since what lies around a spot is how one finds it.
        first = np.clip(_LEGIBLE_SCALE, least_scale, 2 * least_scale)
        for size in (SMALL, LARGE):
            closest = Window.around(spots, size)
            for scale in np.unique(np.minimum(first * np.array([1, 2, 4, 16, np.inf]), closest.scale)):
                view = closest._replace(scale=scale)
                if scale >= _LARGEST_SCALE or (scale >= least_scale and not len(self._too_dense(view))):
                    yield view
                    return
        along = spots[:, np.ptp(spots, axis=0).argmax()]
        lower = along < (along.min() + along.max()) / 2
        for half in (lower, ~lower):
            yield from self._covering(spots[half], least_scale)
