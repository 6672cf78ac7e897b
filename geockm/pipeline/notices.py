"""What a planner should know about a plan, though it breaks no limit."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from geockm.options import Options
from geockm.phrases import counted, first_few
from geockm.pipeline.evaluation import Evaluation
from geockm.report import length

LONG_CROSSING = 500.0
"""Metres of gap that are more than a river or a railway, and may have no bridge."""


def of_groups(evaluation: Evaluation) -> Iterator[str]:
    """What the geometry of the groups tells, each thing once."""
    grouping, inputs = evaluation.grouping, evaluation.grouping.inputs
    groups, rows = defaultdict(list), defaultdict(list)
    for group, found in evaluation.groups.items():
        for notice in found.notices:
            groups[notice].append(inputs.groups[group])
        for start, areas in found.oddities.items():
            rows[start].append(grouping.rows[group][areas])
    for notice, names in groups.items():
        yield f"In {inputs.by} {first_few(names, len(names))}: {notice}" if inputs.by else notice
    for start, parts in rows.items():
        yield f"{start}: {inputs.areas.describe(np.concatenate(parts))}."


def of_plan(
    demand: pd.DataFrame, crossings: pd.DataFrame, new: np.ndarray | None, options: Options
) -> Iterator[str]:
    """What stands out in a plan's demands, its `crossings` by territory, and the areas that are `new`."""
    for name in demand.columns[~demand.any()]:
        yield f"{name!r} is zero in every area. Is it the right column?"
    if options.max_gap is None and (gaps := crossings["length_m"]).max() > LONG_CROSSING:
        yield (
            f"Territory {gaps.idxmax()} crosses a gap of {length(gaps.max())}. If no postman can, say with "
            "--max-gap how many metres may lie between neighbours."
        )
    if new is not None and new.any():
        yield f"{counted(new.sum(), 'area')} had no territory before; taking one does not count as a move."
