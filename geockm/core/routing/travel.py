"""How postmen get from area to area."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_MINUTES_PER_METRE = 60 / 1000  # at 1 km/h


@dataclass(frozen=True, eq=False)
class StreetGraph:
    """The streets as one connected, undirected graph. What is derived from it is kept for as long as it is.

    Attributes
    ----------
    xy
        The nodes, shape (nodes, 2).
    edges
        Pairs of different nodes, shape (edges, 2), each listed once.
    metres
        Per edge, its length, which is at least the straight distance between its nodes.
    gap
        Per edge, whether it is no street but joins separate networks.
    """

    xy: NDArray[np.float64]
    edges: NDArray[np.signedinteger[Any]]
    metres: NDArray[np.float64]
    gap: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Travel:
    """Where the areas are served, and how long that takes.

    Attributes
    ----------
    node
        Per area, its node of the streets.
    depot
        The node where rounds begin and end. If it is negative, they are loops.
    door
        Per area, the seconds that serving it takes, if they are known.
    speed, depot_speed
        In km/h, from stop to stop, and to and from the depot if that differs.
    """

    streets: StreetGraph
    node: NDArray[np.signedinteger[Any]]
    depot: int = -1
    door: NDArray[np.float64] | None = None
    speed: float = 4.5
    depot_speed: float | None = None

    @property
    def has_depot(self) -> bool:
        """Whether rounds begin and end at a depot."""
        return self.depot >= 0

    @property
    def pace(self) -> float:
        """Minutes per metre from stop to stop."""
        return _MINUTES_PER_METRE / self.speed

    @property
    def depot_pace(self) -> float:
        """Minutes per metre to and from the depot."""
        return _MINUTES_PER_METRE / (self.depot_speed or self.speed)

    @property
    def door_minutes(self) -> NDArray[np.float64]:
        """Per area, the minutes that serving it takes; 0 if they are not known."""
        return np.zeros(len(self.node)) if self.door is None else self.door / 60

    def only(self, keep: NDArray[Any]) -> Self:
        """The same for some of the areas, given by a mask or by their positions."""
        return replace(self, node=self.node[keep], door=None if self.door is None else self.door[keep])
