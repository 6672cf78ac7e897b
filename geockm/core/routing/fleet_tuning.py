"""The tuning of the search for the number of postmen. `tests.benchmarks.rounds` shows its effect."""

# ruff: noqa: RUF009 - the defaults are named tuples, which cannot be changed

from dataclasses import dataclass

from geockm.core.routing.tuning import Cooling, Cycle, Pass


@dataclass(frozen=True)
class FleetParameters:
    """How the number of postmen is searched.

    Attributes
    ----------
    fast, normal, thorough
        Moves per task in a whole search, at each effort, if a street has a task for each `task_areas` areas.
    few_tasks, most_tasks
        Below the one, the moves fall only with the root of the tasks; beyond the other they stop growing.
    per_second
        About the moves that one core tries. It only sizes the cycles of a search that has a time limit.
    judging
        The moves per area that a cycle's bookkeeping is counted as.
    patience, cornered
        The share of the work after which the attempts end; and if more postmen cannot make a plan valid.
    stalls, headway
        An attempt ends after so many cycles that did not bring its breaches down to this share.
    hopeless
        Or after one, if they add up to this share of a day times the root of the count.
    evening
        How often a postman is added to a plan that breaks only the balance, which that seldom helps.
    few_rounds, redrafting
        A plan of at most so many rounds is drafted anew until this share of the work is spent.
    hirings, hurry
        If the attempts left no valid plan: how often postmen are added, and by what share of the rounds
        that break a limit their number grows each time.
    polish
        The least and most that is spent on improving the valid plan.
    whole, zonal, gentle
        The cycles for a draft, for improving a plan, and for one whose postmen have changed.
    replan
        The passes of any cycle in a replan.
    """

    fast: float = 1e4
    normal: float = 1.05e5
    thorough: float = 8e5
    task_areas: int = 12
    few_tasks: float = 1000
    most_tasks: float = 30_000
    per_second: float = 1e7
    judging: float = 100
    patience: float = 0.85
    cornered: float = 2
    stalls: int = 5
    headway: float = 0.85
    hopeless: float = 0.015
    evening: float = 0.25
    few_rounds: int = 24
    redrafting: float = 0.35
    hirings: int = 10
    hurry: float = 0.25
    polish: tuple[float, float] = (0.1, 0.45)
    whole: Cycle = Cycle(
        0.13,
        (
            Pass(12, False, Cooling(1.2, 0.2, 60), (0, 0.3), 0.15),
            Pass(25, False, Cooling(0.7, 0.15, 60), (0.1, 0.4), 0.23),
            Pass(30, True, Cooling(0.55, 0.11, 100), (0.2, 1), 0.55),
            Pass(100, True, Cooling(0.3, 0.1, 30), (1, 1), 0.07),
        ),
    )
    zonal: Cycle = Cycle(
        0.05,
        (
            Pass(25, False, Cooling(0.6, 0.15, 25), (0, 0.5), 0.38),
            Pass(30, True, Cooling(0.3, 0.1, 25), (0.5, 1), 0.4),
            Pass(100, True, Cooling(0.2, 0.07, 20), (1, 1), 0.22),
        ),
    )
    gentle: Cycle = Cycle(
        0.06,
        (
            Pass(25, False, Cooling(0.35, 0.15, 70), (0.2, 0.6), 0.35),
            Pass(30, True, Cooling(0.3, 0.1, 70), (0.5, 1), 0.5),
            Pass(100, True, Cooling(0.2, 0.1, 20), (1, 1), 0.15),
        ),
    )
    replan: tuple[Pass, ...] = (
        Pass(20, True, Cooling(0.8, 0.15, 60), (0, 0.6), 0.6),
        Pass(100, True, Cooling(0.3, 0.05, 40), (0.6, 1), 0.4),
    )


@dataclass(frozen=True)
class HeadcountParameters:
    """How minutes are turned into a number of postmen to try.

    Attributes
    ----------
    rough, drafted, annealed
        The share of travel that is expected to be saved on the first estimate, a draft and an annealed plan.
    trip
        The share of the mean trip to the depot that one round fewer is expected to save.
    fullest
        Days are not expected to be fuller than this on average.
    waste
        The minutes of room that each minute of stuck overtime is expected to need.
    """

    rough: float = 0.12
    drafted: float = 0.06
    annealed: float = 0.012
    trip: float = 0.8
    fullest: float = 0.998
    waste: float = 3


@dataclass(frozen=True)
class DraftParameters:
    """How first plans are made.

    Attributes
    ----------
    rough_round
        Areas in each loop of the first estimate.
    tasks, room
        A draft has so many tasks to a round, and days up to so many times their mean: the first that works.
    replan_room
        In a replan they may fill the day, or be so many times their mean if that is more.
    """

    rough_round: int = 1000
    tasks: int = 30
    room: tuple[float, ...] = (1.04, 1.3)
    replan_room: float = 1.01


@dataclass(frozen=True)
class StaffParameters:
    """Where postmen are hired and dismissed.

    Attributes
    ----------
    reach
        How far the work of a dismissed round is expected to spread; about the square of the rounds crossed.
    chance
        The harm of each dismissal is stretched by up to this factor, so that attempts differ.
    stuck
        Where an attempt has failed, rounds count as fuller by this share of a day.
    """

    reach: float = 3
    chance: float = 1.5
    stuck: float = 0.1


FLEET, HEADCOUNT = FleetParameters(), HeadcountParameters()
DRAFTS, STAFF = DraftParameters(), StaffParameters()
