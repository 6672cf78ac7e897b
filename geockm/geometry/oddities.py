"""Shapes that are used, but not as their owner may think."""

import numpy as np
import shapely

from geockm.core.problem import Bools
from geockm.geometry.arrays import Index, Shapes
from geockm.geometry.delaunay import LEAP
from geockm.geometry.shapes import collect


def odd_shapes(shapes: Shapes, repaired: Bools) -> dict[str, Index]:
    """The positions of such shapes, under the start of a sentence that goes on to name them."""
    several = np.flatnonzero(shapely.get_num_geometries(shapes) > 1)
    pieces, owner = shapely.get_parts(shapes[several], return_index=True)
    around = shapely.buffer(shapely.envelope(pieces), LEAP / 2, quad_segs=2)
    apart = shapely.get_num_geometries(
        shapely.union_all(collect(around, owner, len(several))[:, None], axis=1)
    )
    found = {
        "Invalid shapes are repaired for measuring, and written as they came": np.flatnonzero(repaired),
        f"A shape whose parts lie over {LEAP:.0f} m apart is one area, and its territory may look "
        "to be in pieces": several[apart > 1],
    }
    return {sentence: areas for sentence, areas in found.items() if len(areas)}
