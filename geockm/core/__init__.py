"""Arrays in, labels out: the search for a plan, its lower bound, and the check that it is valid."""

from geockm.core.oversize import out_of_reach
from geockm.core.problem import NONE, Borders, Places, Problem, Solution, UnsolvedError
from geockm.core.routing.ordering import order_rounds
from geockm.core.routing.rounds import Rounds, measure_rounds, minutes_alone, trace_rounds
from geockm.core.routing.travel import StreetGraph, Travel
from geockm.core.settings import Settings
from geockm.core.silhouettes import silhouette
from geockm.core.solver import lower_bound, solve
from geockm.core.validity import Breach, Verdict, judge

__all__ = [
    "NONE",
    "Borders",
    "Breach",
    "Places",
    "Problem",
    "Rounds",
    "Settings",
    "Solution",
    "StreetGraph",
    "Travel",
    "UnsolvedError",
    "Verdict",
    "judge",
    "lower_bound",
    "measure_rounds",
    "minutes_alone",
    "order_rounds",
    "out_of_reach",
    "silhouette",
    "solve",
    "trace_rounds",
]
