"""The territories' colours, which the web map, the stills, the handouts and the QGIS styles share."""

from itertools import count

import numpy as np
import shapely

from geockm.geometry.arrays import Shapes
from geockm.outputs.cartography.longitudes import unwrapped, western_edge
from geockm.plan_data import PlanData

PALETTE = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00")
"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""

INK = "#22303c"
FAULT = "#c4122f"
UNASSIGNED = "#9aa3ab"
STREET = "#7b8794"
BARRIER = "#3d2c8d"
ROUND = "#0b3d91"
GAINED, LOST = "#00632f", "#8a4b00"

_NEAR = 0.1
_TOUCHING = 0.02
"""Gaps between territories, as shares of their width."""

_TANGLED = 300
"""Where each territory lies among so many others, no colours tell them apart, and trying takes minutes."""


def territory_colours(plan: PlanData) -> list[str]:
    """One hex colour for each row of `plan.territories`; neighbours differ, unless all are tangled."""
    outlines = unwrapped(plan.territories.geometry, western_edge(plan.territories.geometry))
    bounds = np.nan_to_num(shapely.bounds(outlines))
    width = (bounds[:, 2:] - bounds[:, :2]).max(axis=1)
    # Boxes are far quicker to compare than outlines, and also part territories that face each other
    # across a river. Only where they use up the palette are the outlines measured.
    boxes = np.asarray(shapely.box(*(bounds + np.outer(width * _NEAR, [-1, -1, 1, 1])).T))
    tree = shapely.STRtree(boxes)
    sample = boxes[:: len(boxes) // 100 + 1]
    if tree.query(sample).shape[1] > _TANGLED * len(sample):
        return [PALETTE[territory % len(PALETTE)] for territory in range(len(boxes))]
    ours, theirs = tree.query(boxes)
    starts = np.searchsorted(ours, np.arange(len(boxes) + 1))

    chosen = np.full(len(boxes), -1)
    # From west to east, so that only about half of a territory's neighbours have a colour before it.
    for territory in np.argsort(bounds[:, 0], kind="stable").tolist():
        near = theirs[starts[territory] : starts[territory + 1]]
        taken = set(chosen[near].tolist())
        if free := [colour for colour in range(len(PALETTE)) if colour not in taken]:
            # Each territory has its favourite, so that an edited plan keeps most of its colours.
            chosen[territory] = min(free, key=lambda colour: (colour - territory) % len(PALETTE))
        else:
            near = near[chosen[near] >= 0]
            gaps = _gaps(outlines[territory], outlines[near], width[territory])
            chosen[territory] = _farthest_colour(chosen[near].tolist(), gaps)
    colours = [_colour(number) for number in range(chosen.max(initial=0) + 1)]
    return [colours[number] for number in chosen]


def mix(colour: str, other: str, share: float) -> str:
    """Blend `share` of `other` into `colour`."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def _gaps(outline: shapely.Geometry, others: Shapes, width: float) -> list[float]:
    """How far each of `others` is from `outline`, as a share of its `width`."""
    shapely.prepare(outline)  # the shortest line then comes from an index, not from all pairs of edges
    gaps = np.nan_to_num(shapely.length(shapely.shortest_line(outline, others)))
    return list(gaps / (width or 1))


def _farthest_colour(colours: list[int], gaps: list[float]) -> int:
    """The palette's colour whose nearest use is farthest, or a further one if they all touch."""
    nearest = {colour: gap for gap, colour in sorted(zip(gaps, colours, strict=True), reverse=True)}
    best = max(range(len(PALETTE)), key=nearest.__getitem__)
    if nearest[best] > _TOUCHING:
        return best
    return next(colour for colour in count(len(PALETTE)) if nearest.get(colour, np.inf) > _TOUCHING)


def _colour(number: int) -> str:
    """The palette, then ever darker shades of it."""
    shade, hue = divmod(number, len(PALETTE))
    return mix(PALETTE[hue], "#000000", shade / (shade + 1))
