"""The plan for a day on which some postmen are absent."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from geockm import core
from geockm.core.absences import share_out
from geockm.errors import InputError
from geockm.inputs.column_lookup import natural_order, to_labels
from geockm.phrases import first_few
from geockm.pipeline.earlier import with_history
from geockm.pipeline.plan_columns import BEFORE, MOVED_FROM, TERRITORY, from_earlier_run, with_columns
from geockm.pipeline.planner import Planner
from geockm.pipeline.run_inputs import spelt_as
from geockm.pipeline.saved_options import remembered
from geockm.pipeline.stored_order import MINUTE, STOP, STOP_KEY
from geockm.plan_data import PlanData

EXCUSED = ("overloaded", "too_long", "split", "too_wide", "unbalanced", "lock", "count")
"""The kinds of fault that covering cannot but make."""

_NAMES_SHOWN = 20


def cover_plan(planner: Planner, labels: pd.Series, absent: Sequence[str], source: object) -> PlanData:
    """The plan in which the rounds of the `absent` are shared out. It was read from `source`."""
    planner.keep = True
    evaluation, options = planner.evaluate(labels), planner.options
    naming, grouping = evaluation.naming, evaluation.grouping
    names = naming.names.astype("str")
    codes = names.get_indexer(_known(absent, names[naming.used]))
    settings = core.Settings(effort="fast", objective=options.objective, seed=options.random_state)

    after = naming.before.copy()
    for group, found in evaluation.groups.items():
        code_of, used = naming.code_of[group], found.verdict.labels
        away = used[np.isin(code_of[used], codes)]
        if len(away) == len(used):
            raise InputError(
                f"{planner.inputs.within(group)}Everybody is absent, so nobody is left to cover. "
                "Leave out an --absent."
            )
        if len(away):
            if options.progress:
                options.progress("Sharing out the rounds", None)
            problem = planner.problem(evaluation, group)
            after[grouping.rows[group]] = code_of[
                share_out(problem, found.labels, found.stop, away, settings)
            ]

    moved = (after != naming.before) & (after != core.NONE)
    stop = None if evaluation.stop is None else pd.Series(evaluation.stop).mask(moved, 0).fillna(0).to_numpy()
    plan = planner.judge(labels.mask(moved, names[after].to_numpy()), stop)
    origin = pd.Series(naming.of(np.where(moved, naming.before, core.NONE)))
    if (earlier := remembered(source).get("absent", [])) and MOVED_FROM in from_earlier_run(plan.areas):
        origin = to_labels(plan.areas[MOVED_FROM]).reset_index(drop=True).fillna(to_labels(origin))
    added = {MOVED_FROM: origin.array} | ({BEFORE: evaluation.labels} if labels.name == TERRITORY else {})
    order = [name for name in (STOP, MINUTE, STOP_KEY) if stop is not None and name in plan.areas]
    areas, _, notices = with_columns(plan.areas, added, same_plan=True, in_use=(), of_order=order)
    free = [name for name in plan.free_postmen if name not in {*earlier, *names[codes]}]
    if free:
        notices.append(f"On the roster without a round, and not called on: {first_few(free, len(free))}.")
    plan = replace(plan, areas=areas, notices=(*plan.notices, *notices))
    return _as_cover(with_history(plan), [*earlier, *names[codes]])


def as_saved(plan: PlanData, source: object) -> PlanData:
    """The plan as a cover again, if it was read from a `source` that is one."""
    return _as_cover(plan, absent) if (absent := remembered(source).get("absent", [])) else plan


def _as_cover(plan: PlanData, absent: list[str]) -> PlanData:
    return replace(
        plan,
        faults=tuple(fault for fault in plan.faults if fault.kind not in EXCUSED),
        free_postmen=tuple(name for name in plan.free_postmen if name not in absent),
        options={**plan.options, "absent": absent},
    )


def _known(absent: Sequence[str], names: pd.Index) -> pd.Index:
    """The absent, once each and spelt as in the plan."""
    found = pd.Index(spelt_as(names, pd.Series(absent, dtype="str").str.strip())).unique()
    if len(unknown := found[~found.isin(names)]):
        raise InputError(
            f"--absent names {unknown[0]!r}, who has no round in this plan. Its rounds are "
            f"{first_few(names[natural_order(names)], len(names), _NAMES_SHOWN)}. "
            "Repeat --absent for each name."
        )
    return found
