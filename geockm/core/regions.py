"""Working on regions of neighbouring territories, side by side."""

from collections.abc import Callable, Sequence

import numpy as np

from geockm.core.bisection import bisect
from geockm.core.board import Regions, cost, relabel, violation
from geockm.core.budget import Budget
from geockm.core.kernels.state import Board

Step = Callable[[Board, Budget], Board]
"""Returns a plan for the same areas as the board that it is given, which it may change."""


def across_regions(board: Board, size: float, step: Step, work: float, budget: Budget) -> Board:
    """Share `work` among regions of about `size` territories, and take the step in each.

    If one region covers the board, two attempts are made side by side, and the better is kept.
    """
    territories = len(board.territory)
    count = round(territories / size)
    if count < 2:
        return best(
            budget.map(
                lambda _, share: step(_seeded(relabel(board, board.label), share), share), range(2), work / 2
            )
        )
    # Uneven shares, so that the borders of regions fall elsewhere each time.
    shares = budget.rng.uniform(0.6, 1.4, count)
    block = np.zeros(territories, np.int32)
    region = bisect(board.axis["centre"], np.ones(territories), block, np.array([count]), shares, budget.rng)
    regions = Regions(board, region)
    budget.spend(15 * len(board.label))
    return regions.join(
        budget.map(lambda i, share: step(_seeded(regions.part(i), share), share), range(count), work / count)
    )


def best(boards: Sequence[Board]) -> Board:
    """The plan that is nearest to valid, then has the fewest territories, then costs least."""
    return min(boards, key=lambda board: (violation(board), len(board.territory), cost(board)))


def _seeded(board: Board, budget: Budget) -> Board:
    board.rules["random"] = budget.rng.integers(2**63)
    return board
