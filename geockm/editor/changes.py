"""The changes that a planner makes by hand. Each gives a caption and new places, or refuses."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from geockm.editor.history import Places
from geockm.errors import InputError, counted
from geockm.plan_data import PlanData

LONGEST_NAME = 200

Change = tuple[str, Places]


def take(plan: PlanData, places: Places, territory: str, rows: Sequence[int]) -> Change:
    """Put the areas in `rows` into a territory, which is new if none has that name."""
    if not all(0 <= row < len(places) for row in rows):
        raise InputError("The plan has no such area.")
    if not territory or territory not in places["territory"]:
        territory = _free_name(plan, places, territory)
    taken = np.unique(np.array(rows, int))
    taken = taken[places["territory"][taken] != territory]
    places = places.copy()
    places[taken] = (territory, 0, True)
    return f"Move {counted(len(taken), 'area')} to {territory}", places


def rename(plan: PlanData, places: Places, territory: str, name: str) -> Change:
    """Give a territory a name that no other has."""
    members = _members(places, territory)
    name = _free_name(plan, places[~members], name)
    places = places.copy()
    places["territory"][members] = name
    return f"Rename {territory} to {name}", places


def dissolve(plan: PlanData, places: Places, territory: str) -> Change:
    """Leave a territory's areas without one, for the planner or Repair to share out."""
    members = _members(places, territory)
    if plan.n_territories == 1:
        raise InputError("The last territory cannot be dissolved.")
    places = places.copy()
    places[members] = ("", 0, False)
    return f"Dissolve {territory}", places


def release(_plan: PlanData, places: Places, territory: str) -> Change:
    """Let Repair move the areas that were placed in a territory by hand."""
    members = _members(places, territory) & places["by_hand"]
    places = places.copy()
    places["by_hand"][members] = False
    return f"Unpin {counted(int(members.sum()), 'area')} of {territory}", places


def _members(places: Places, territory: str) -> np.ndarray:
    members = np.asarray(places["territory"] == territory)
    if not territory or not members.any():
        raise InputError(f"There is no territory {territory}.")
    return members


def _free_name(plan: PlanData, others: Places, typed: str) -> str:
    """The name as it is to be stored, which is the roster's spelling if it has one."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= LONGEST_NAME or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InputError(f"A name needs from 1 to {LONGEST_NAME} characters, and no control codes.")
    for other in set(others["territory"]):
        if other.casefold() == name.casefold():
            raise InputError(f"There is already a territory {other}. Choose another name.")
    return next((free for free in plan.free_postmen if free.casefold() == name.casefold()), name)
