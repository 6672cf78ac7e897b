"""Arrays in, labels out: the search for a plan, its lower bound, and the check that it is valid."""

from geockm.core.problem import NONE, Borders, Places, Problem, Solution, UnsolvedError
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
    "Settings",
    "Solution",
    "UnsolvedError",
    "Verdict",
    "judge",
    "lower_bound",
    "silhouette",
    "solve",
]
