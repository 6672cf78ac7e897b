"""Links for areas that share a place, such as the flats of one building.

All areas at a place are neighbours, of each other and of all areas at the places next to it.
Listing every such pair would be quadratic, so a crowd is seated in a square and linked like a grid.
"""

import numpy as np
import shapely

from geockm.core.problem import Floats, Ints
from geockm.geometry.arrays import Index, Pairs, Shapes, classes, distinct, lengths, spread

SPOT = 3
"""Points that agree to this many decimals of a metre are on one spot."""

ALL = 5_000
"""If the areas make no more pairs than this, all are listed, so that a small plan can be exact."""

FEW = 9
"""Up to this many areas at a place are all linked to each other."""

SEATING = 10.0
"""The side in metres of the square that a crowd is spread over, where there is room."""

FAN = 16
"""The most links from one area to one adjacent place."""


def find_spots(shapes: Shapes, xy: Floats, *, points: bool) -> tuple[Index, Index]:
    """The first of each set of equal shapes, such as a footprint per flat, and each shape's set."""
    columns = xy if points else np.column_stack([xy, shapely.bounds(shapes), shapely.length(shapes)])
    return classes(*columns.round(SPOT).T)


def _width(size: Index) -> Index:
    """Seats to a row."""
    return np.ceil(np.sqrt(size)).astype(np.intp)


def seated(xy: Floats, spot: Index, links: Ints) -> Floats:
    """The points, with each crowd on one spot spread over a small square, as its links are."""
    size = np.bincount(spot)
    if size.max() <= FEW:
        return xy
    side = np.where(size > FEW, SEATING, 0)
    outward = links[:, np.not_equal(*spot[links])]
    for end in spot[outward]:
        np.minimum.at(side, end, lengths(xy, outward) / 2)
    crowd, rank = spread(size)
    width = _width(size)[crowd]
    offset = ((np.array(np.divmod(rank, width)) + 0.5) / width - 0.5) * side[crowd]
    xy = xy.copy()
    xy[np.argsort(spot, kind="stable")] += offset.T
    return xy


def list_links(place: Index, pairs: Pairs, most: int = ALL) -> Pairs:
    """Links among the items at each place and at each pair of places: all, or if over `most`, a few each."""
    size = np.bincount(place)
    member = np.argsort(place, kind="stable")
    if len(size) == len(member):
        a, b = member[pairs]
        return np.array([np.minimum(a, b), np.maximum(a, b)])
    start = np.cumsum(size) - size

    def at(place: Index, rank: Index) -> Index:
        return member[start[place] + rank % size[place]]

    one, other = np.hstack([pairs, np.tile(np.arange(len(size)), (2, 1))])
    if size[one] @ size[other] <= most:
        pair, rank = spread(size[one] * size[other])
        return distinct(np.array([at(one[pair], rank), at(other[pair], rank // size[one[pair]])]))

    place, rank = spread(np.where(size <= FEW, size, 0) * (size > 1))
    links = [np.array([at(place, rank), at(place, rank + step)]) for step in range(1, FEW // 2 + 1)]
    place, rank = spread(np.where(size > FEW, size, 0))
    width = _width(size)[place]
    for right, up in ((1, 0), (-1, 1), (0, 1), (1, 1)):
        column, ahead = rank % width + right, rank + right + up * width
        inside = (column >= 0) & (column < width) & (ahead < size[place])
        links.append(np.array([at(place, rank), at(place, ahead)])[:, inside])

    small, large = np.where(size[pairs[0]] <= size[pairs[1]], pairs, pairs[::-1])
    count = np.minimum(size[small] * size[large], size[large].clip(FAN, FAN * size[small]))
    pair, rank = spread(count)
    small, large = small[pair], large[pair]
    # The offset keeps the places around a large one from all choosing the same of its areas.
    links.append(np.array([at(small, rank), at(large, rank * size[large] // count[pair] + small)]))
    return distinct(*links)


def divide(amounts: Floats, source: Index) -> Floats:
    """Divide each amount evenly among the items whose `source` it is. An item with -1 gets nothing."""
    shares: Floats = np.r_[0, amounts][source + 1] / np.bincount(source + 1)[source + 1]
    return shares
