"""The room on a map that is still free for labels, so that none is printed over another."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray


class LabelSpace:
    """A rectangle of `size` points, counted from its lower left corner, as cells of one point."""

    def __init__(self, size: Sequence[float]) -> None:
        self._taken = np.zeros(np.ceil(size).astype(int), bool)

    def take(self, middle: NDArray[np.float64], width: float, height: float, angle: float = 0) -> bool:
        """Take the room of a label that is turned by `angle` degrees, if all of it is free and inside."""
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        cells = np.floor(_lattice(round(width), round(height)) @ [[cos, sin], [-sin, cos]] + middle)
        if not ((cells >= 0) & (cells < self._taken.shape)).all():
            return False
        x, y = cells.astype(int).T
        if self._taken[x, y].any():
            return False
        self._taken[x, y] = True
        return True

    def take_first(
        self, middles: NDArray[np.float64], width: float, height: float
    ) -> NDArray[np.float64] | None:
        """Take the room of a level label around the first of `middles` where it is free, and tell which."""
        return next((middle for middle in middles if self.take(middle, width, height)), None)

    def reserve(self, left: float, bottom: float, right: float, top: float) -> None:
        """Keep labels off a box."""
        self._taken[round(left) : round(right), round(bottom) : round(top)] = True


@cache
def _lattice(width: int, height: int) -> NDArray[np.float64]:
    """Points that cover a box around the origin so closely that they miss no cell, however it is turned."""
    axes = (np.linspace(-side / 2, side / 2, int(side * np.sqrt(2)) + 2) for side in (width, height))
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
