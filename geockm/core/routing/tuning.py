"""The tuning of the annealing of rounds, and of their bound. `tests.benchmarks.rounds` shows its effect."""

# ruff: noqa: RUF009 - the defaults are named tuples, which cannot be changed

from dataclasses import dataclass
from typing import NamedTuple


class Cooling(NamedTuple):
    """The first and last temperature, in typical legs between tasks nearby, and the steps between them."""

    hot: float
    cold: float
    epochs: int


class Pass(NamedTuple):
    """One annealing of a whole plan.

    Attributes
    ----------
    tasks
        A round is cut into at least so many.
    by_street
        Whether a task keeps to one street. If not, it is a piece of the round, such as a whole hamlet.
    pressing
        How hard loads are pressed into their limits at its beginning and its end, from 0 to 1.
    work
        Its share of a cycle.
    """

    tasks: float
    by_street: bool
    cooling: Cooling
    pressing: tuple[float, float]
    work: float


class Cycle(NamedTuple):
    """A share of the search's work, and the passes that it is spent on, from coarse to fine."""

    work: float
    passes: tuple[Pass, ...]


@dataclass(frozen=True)
class TaskParameters:
    """How stops are gathered into tasks, and which tasks are tried beside each other.

    Attributes
    ----------
    gap
        A task ends at street without stops that is over this share of the way between two junctions,
        since the two sides may be better served from their own ends. Less gives more tasks.
    near
        How many ports nearby each port is tried with. A power of two.
    typical
        The mean leg to so many of those is the unit of temperature.
    memo
        How many legs are remembered for each port. A power of two; fewer are searched more often.
    roads
        How many links between two rounds are tried in an epoch, however many there are.
    grafts
        And how often each is tried as the way into a branch.
    """

    gap: float = 0.4
    near: int = 16
    typical: int = 4
    memo: int = 128
    roads: int = 16
    grafts: int = 2


@dataclass(frozen=True)
class ZoneParameters:
    """How rounds are grouped.

    Attributes
    ----------
    least, most
        Rounds in a zone. More leave fewer borders closed; fewer give more zones, of which the lucky are kept.
    ragged
        Distances from a zone's first round are stretched by up to this factor, so that zones vary.
    busy
        While some rounds break a limit, only their zones are worked on, or so many if that is more.
    """

    least: int = 4
    most: int = 9
    ragged: float = 2
    busy: int = 2


@dataclass(frozen=True)
class OrderParameters:
    """How hard the order within given territories is searched.

    Attributes
    ----------
    steps
        Moves tried per task. Eight times as many shorten the walking by about half a percent.
    most_steps
        In all, so that a whole country does not take all day.
    tasks
        A round is cut into at least so many, so that a short one is ordered door by door.
    sketch
        The share of the steps for an order that will be annealed anyway.
    """

    steps: int = 4000
    most_steps: float = 2e8
    tasks: int = 20
    sketch: float = 0.1
    cooling: Cooling = Cooling(1.2, 0.04, 16)


@dataclass(frozen=True)
class AimParameters:
    """What the other qualities of a plan are worth, in travel.

    Attributes
    ----------
    practical, distance
        For each objective: all areas' distance to their centres weighs this share of all travel.
    lean, leaner
        The share of that which is left until a number of postmen has a valid plan, and the share of the
        rest after each cycle that stalls.
    tiny
        For a handful of areas, a metre of that distance weighs so many of travel.
    split
        A border within a stretch of street weighs this share of one round's travel.
    border
        All metres of border weigh this share of all travel.
    crossing
        A link across a gap within a territory weighs this share of one round's travel.
    away
        In a replan, moving an area weighs this share of the minutes that it takes.
    even, shared
        Days are wanted within this share of their mean: in general, and where sharing the work is the aim.
    uneven, unshared
        What a minute outside that weighs in each case, when plans are compared.
    breach
        And a minute beyond a limit, when neither plan is valid.
    """

    practical: float = 0.4
    lean: float = 0.6
    leaner: float = 0.6
    distance: float = 2.0
    tiny: float = 0.02
    split: float = 0.008
    border: float = 0.025
    crossing: float = 0.1
    away: float = 0.35
    even: float = 0.035
    shared: float = 0.004
    uneven: float = 1
    unshared: float = 3
    breach: float = 3


@dataclass(frozen=True)
class PriceParameters:
    """How loads are pressed into their limits. Harder pressing keeps them sooner, with longer rounds.

    Attributes
    ----------
    spread
        This share of a day beyond where a load is wanted, a further minute costs a minute, at first.
    stiffen
        By how much that cost has grown at the end of a pass.
    margin
        How far above their mean loads are then left alone, where the limit is tighter than that.
    gain
        The share of a round's excess by which its wanted load is lowered in each epoch.
    common
        The highest mean price of a zone.
    wish, need
        The most minutes of travel that are given for a minute of evenness, and for a minute of a limit.
        The latter is high because on scattered streets a minute less for one round is several more for the
        next, and these rates multiply on the way to a round that has room.
    inner, most_spare
        The share of the spare room that is kept free at the end of a pass, up to this share of the limit.
    firm
        From this share of a pass on, a breach of a limit is also charged by itself.
    first, growth, decay
        That charge per minute rises by `growth` times itself plus `first` in each epoch that it lasts, up to
        `need`, and falls by the factor `decay` in any other.
    jump
        The least breach that is charged, as a share of a day; without it the last seconds never go.
    inside
        Centres move with every trade, so tasks are held this share of the radius further in.
    """

    spread: float = 0.05
    stiffen: float = 6
    margin: float = 0.003
    common: float = 1.5
    gain: float = 0.4
    wish: float = 0.7
    need: float = 20
    inner: float = 0.65
    most_spare: float = 0.008
    firm: float = 0.6
    first: float = 0.1
    growth: float = 1.1
    decay: float = 0.9
    jump: float = 0.002
    inside: float = 0.02


@dataclass(frozen=True)
class ProofParameters:
    """How hard the lower bound on travel is pressed. Any values give a true bound.

    Attributes
    ----------
    parts, all_stops
        One stop is kept for each of so many parts of a street, and its last; or all, if there are so few.
    work, most_steps
        Nodes times steps in all, and the most steps.
    overshoot
        A step aims this share of a day beyond what would prove one more postman.
    boldness, patience, timid
        Its first length, which is halved after so many steps without gain, until it is this small.
    memory
        The share of a step's direction that is kept for the next, against zigzags.
    """

    parts: int = 4
    all_stops: int = 1000
    work: float = 3e6
    most_steps: int = 300
    overshoot: float = 0.2
    boldness: float = 1.0
    patience: int = 10
    timid: float = 0.01
    memory: float = 0.7


TASKS, ZONES, ORDER, AIMS = TaskParameters(), ZoneParameters(), OrderParameters(), AimParameters()
PRICES, PROOFS = PriceParameters(), ProofParameters()
