"""The changes that a planner makes by hand. Each gives a caption and new placements, or refuses."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from geockm.editor.history import Placements
from geockm.errors import InputError
from geockm.phrases import counted
from geockm.plan_data import PlanData

_MOST_LETTERS = 200

Change = tuple[str, Placements]


def take(plan: PlanData, placements: Placements, territory: str, rows: Sequence[int]) -> Change:
    """Put the areas in `rows` into a territory, which is new if none has that name."""
    if not all(0 <= row < len(placements) for row in rows):
        raise InputError("The plan has no such area.")
    if not territory or territory not in placements["territory"]:
        territory = _free_name(plan, placements, territory)
    taken = np.unique(np.array(rows, int))
    taken = taken[placements["territory"][taken] != territory]
    placements = placements.copy()
    placements[taken] = (territory, 0, True)
    return f"Move {counted(len(taken), 'area')} to {territory}", placements


def rename(plan: PlanData, placements: Placements, territory: str, name: str) -> Change:
    """Give a territory a name that no other has."""
    members = _members(placements, territory)
    name = _free_name(plan, placements[~members], name)
    placements = placements.copy()
    placements["territory"][members] = name
    return f"Rename {territory} to {name}", placements


def dissolve(plan: PlanData, placements: Placements, territory: str) -> Change:
    """Leave a territory's areas without one, for the planner or Repair to share out."""
    members = _members(placements, territory)
    if plan.n_territories == 1:
        raise InputError("The last territory cannot be dissolved.")
    placements = placements.copy()
    placements[members] = ("", 0, False)
    return f"Dissolve {territory}", placements


def release(_plan: PlanData, placements: Placements, territory: str) -> Change:
    """Let Repair move the areas that were placed in a territory by hand."""
    members = _members(placements, territory) & placements["by_hand"]
    placements = placements.copy()
    placements["by_hand"][members] = False
    return f"Unpin {counted(int(members.sum()), 'area')} of {territory}", placements


def _members(placements: Placements, territory: str) -> np.ndarray:
    members = np.asarray(placements["territory"] == territory)
    if not territory or not members.any():
        raise InputError(f"There is no territory {territory}.")
    return members


def _free_name(plan: PlanData, others: Placements, typed: str) -> str:
    """The name as it is to be stored, which is the roster's spelling if it has one."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= _MOST_LETTERS or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InputError(f"A name needs from 1 to {_MOST_LETTERS} characters, and no control codes.")
    for other in set(others["territory"]):
        if other.casefold() == name.casefold():
            raise InputError(f"There is already a territory {other}. Choose another name.")
    return next((free for free in plan.free_postmen if free.casefold() == name.casefold()), name)
