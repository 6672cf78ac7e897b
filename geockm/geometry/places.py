"""Links for areas that share a place, such as the flats of one building.

All areas at a place are neighbours, of each other and of all areas at the places next to it.
Listing every such pair would be quadratic, so large places get a sparse, well-mixed selection.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from geockm.geometry.arrays import Index, Pairs, classes, components, distinct, spread

STRIDES = (1, 2, 3, 4, 16, 64, 256)
"""The areas of a place form a ring, each linked to those this far ahead: all of them up to nine."""

FAN = 16
"""The most links from one area to one adjacent place."""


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

        links = []
        for stride in STRIDES:
            place, rank = spread(np.where(size > stride, size, 0))
            links.append(np.array([at(place, rank), at(place, rank + stride)]))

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
