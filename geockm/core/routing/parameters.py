"""The tuning of routing. `tests.benchmarks.rounds` shows the effect of each number."""

from dataclasses import dataclass
from typing import NamedTuple


class Cooling(NamedTuple):
    """Temperatures from first to last, in typical legs between tasks nearby, and the steps between them."""

    hot: float
    cold: float
    epochs: int


@dataclass
class TaskParameters:
    """How stops are gathered into tasks, and which tasks are tried beside each other.

    Attributes
    ----------
    gap
        A task ends at a stretch of street without stops that is over this share of the way between two
        junctions, since the two sides may be better served from their own ends. Less gives more tasks.
    near
        How many ports nearby each port is tried with. A power of two.
    memo
        How many legs are remembered for each port. A power of two; fewer are searched more often.
    """

    gap: float = 0.4
    near: int = 16
    memo: int = 128


@dataclass
class OrderParameters:
    """How hard the order within given territories is searched.

    Attributes
    ----------
    steps
        Moves tried per task. Rounds shorten by less than a percent with ten times as many.
    most_steps
        In all, so that a whole country does not take all day.
    least_tasks
        A round is cut into at least so many tasks, so that a short one is ordered door by door.
    """

    steps: int = 4000
    most_steps: float = 2e8
    least_tasks: int = 20
    cooling: Cooling = Cooling(1.2, 0.04, 16)


TASKS, ORDER = TaskParameters(), OrderParameters()
