"""Links for areas that share a place, such as the flats of one building.

All areas at a place are neighbours, of each other and of all areas at the places next to it.
Listing every such pair would be quadratic, so a crowd is seated in a square and linked like a grid.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from geockm.geometry.arrays import Floats, Index, Pairs, classes, components, distinct, lengths, spread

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


def _width(size: Index) -> Index:
    """Seats to a row."""
    return np.ceil(np.sqrt(size)).astype(np.intp)


def seated(xy: Floats, links: Pairs) -> Floats:
    """The points, with each crowd on one spot spread over a small square, as its links are."""
    spot = classes(*xy.round(SPOT).T)[1]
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


class Places(NamedTuple):
    """Each area's place, numbered from 0, and the pairs of places that are neighbours."""

    place: Index
    pairs: Pairs

    def links(self) -> Pairs:
        """Pairs of neighbouring areas, linear in number."""
        size = np.bincount(self.place)
        member = np.argsort(self.place, kind="stable")
        if len(size) == len(member):
            return member[self.pairs]
        start = np.cumsum(size) - size

        def at(place: Index, rank: Index) -> Index:
            return member[start[place] + rank % size[place]]

        one, other = np.hstack([self.pairs, np.tile(np.arange(len(size)), (2, 1))])
        if size[one] @ size[other] <= ALL:
            pair, rank = spread(size[one] * size[other])
            return distinct(np.array([at(one[pair], rank), at(other[pair], rank // size[one[pair]])]))

        place, rank = spread(np.where(size <= FEW, size, 0))
        links = [np.array([at(place, rank), at(place, rank + step)]) for step in range(1, FEW // 2 + 1)]
        place, rank = spread(np.where(size > FEW, size, 0))
        width = _width(size)[place]
        for right, up in ((1, 0), (-1, 1), (0, 1), (1, 1)):
            column, ahead = rank % width + right, rank + right + up * width
            inside = (column >= 0) & (column < width) & (ahead < size[place])
            links.append(np.array([at(place, rank), at(place, ahead)])[:, inside])

        small, large = np.where(size[self.pairs[0]] <= size[self.pairs[1]], self.pairs, self.pairs[::-1])
        count = np.minimum(size[small] * size[large], size[large].clip(FAN, FAN * size[small]))
        pair, rank = spread(count)
        small, large = small[pair], large[pair]
        # The offset keeps the places around a large one from all choosing the same of its areas.
        links.append(np.array([at(small, rank), at(large, rank * size[large] // count[pair] + small)]))
        return distinct(*links)

    def links_within(self, labels: Index, links: Pairs) -> Pairs:
        """The links to add to `links`, so that they connect whatever a plan has in one piece."""
        first, share = classes(self.place, labels)
        shares = pd.DataFrame({"place": self.place[first], "label": labels[first], "area": first})
        pairs = pd.DataFrame({"place": self.pairs[0], "other": self.pairs[1]}).merge(shares, on="place")
        pairs = pairs.merge(shares, left_on=["other", "label"], right_on=["place", "label"])
        order = np.argsort(share, kind="stable")
        chain = np.array([order[:-1], order[1:]])
        more = np.hstack([pairs[["area_x", "area_y"]].to_numpy().T, chain[:, np.equal(*share[chain])]])
        piece = components(len(labels), links[:, np.equal(*labels[links])])
        return more[:, np.not_equal(*piece[more])]
