"""A plan's figures and shapes, put together with its areas."""

from collections.abc import Iterable, Mapping
from operator import add

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm.core import Rounds
from geockm.core.problem import NONE
from geockm.core.settings import Stage
from geockm.options import STREET_M, Options
from geockm.pipeline import notices
from geockm.pipeline.evaluation import Evaluation
from geockm.pipeline.group_steps import Drawing
from geockm.pipeline.group_tasks import GroupScore
from geockm.pipeline.naming import Naming
from geockm.pipeline.plan_columns import BEFORE, MOVED_FROM, TERRITORY, Labelled, namesake, with_columns
from geockm.pipeline.saved_options import remember
from geockm.pipeline.stored_order import MINUTE, STOP, STOP_KEY, stop_keys
from geockm.plan_data import PlanData


def assemble(
    evaluation: Evaluation, drawing: Drawing, scores: Mapping[int, GroupScore], options: Options
) -> PlanData:
    """The plan with these figures and shapes, with every frame in the input's CRS."""
    grouping, naming, table = evaluation.grouping, evaluation.naming, evaluation.territories
    inputs, rounds = grouping.inputs, evaluation.rounds
    demand, groups = inputs.demand(options, evaluation.street_m), _groups(evaluation, scores)
    areas, renamed, renamings = _areas(evaluation)
    replanned = grouping.searching and grouping.named.before is not None
    new = (naming.before == NONE) & inputs.areas.located if replanned else None
    remarks = (
        *notices.of_groups(evaluation),
        *renamings,
        *notices.of_plan(demand, drawing.crossings, new, options),
    )
    listed = [] if inputs.roster is None else inputs.roster.names.tolist()
    verdicts = [found.verdict for found in evaluation.groups.values()]
    return PlanData(
        areas=areas,
        territories=gpd.GeoDataFrame(table, geometry=drawing.outlines.geometry.loc[table[TERRITORY]].array),
        demand=demand,
        ids=inputs.areas.ids,
        names=inputs.areas.names,
        addresses=inputs.areas.addresses,
        located=None if inputs.areas.located.all() else inputs.areas.located,
        id_column=inputs.areas.id_column,
        lower_bound=sum(score.lower_bound for score in scores.values()),
        distance=float(groups["distance"].sum()),
        silhouette=_mean_silhouette(groups),
        silhouette_sampled=any(score.silhouette_sampled for score in scores.values()),
        crossings=drawing.crossings.reset_index(),
        routes=None if drawing.routes is None else drawing.routes.loc[table[TERRITORY]].reset_index(),
        depots=None if inputs.depots is None else inputs.depots.rename(columns=renamed),
        border_m=sum(verdict.border for verdict in verdicts),
        split_stretches=sum(verdict.split_stretches or 0 for verdict in verdicts) if rounds else None,
        stretches=_stretches(evaluation) if rounds else None,
        crossing_minutes=float(sum(each.gap_minutes.sum() for each in rounds)) if rounds else None,
        faults=evaluation.faults,
        moved=_moved(naming) if replanned else None,
        new=new,
        postmen_before=_postmen_before(evaluation) if replanned else None,
        postmen_given=options.territories is not None,
        spare_postmen=sum(score.spare_postmen for score in scores.values()),
        statistics=_statistics(scores.values()),
        notices=(*inputs.areas.notices, *remarks),
        options=remember(inputs, options, renamed),
        sources=inputs.sources,
        streets=inputs.layers.get("streets"),
        barriers=barriers if len(barriers := inputs.layers.get("barriers", ())) else None,
        groups=groups if inputs.by else None,
        group_column=evaluation.group_column,
        free_postmen=tuple(listed[code] for code in np.setdiff1d(np.arange(len(listed)), naming.used)),
        distance_error=max(found.distance_error for found in evaluation.groups.values()),
    )


def _areas(evaluation: Evaluation) -> Labelled:
    grouping, naming = evaluation.grouping, evaluation.naming
    frame, named = grouping.inputs.areas.frame, grouping.named
    own = namesake(frame, TERRITORY)
    columns: dict[str, object] = {TERRITORY: evaluation.labels}
    if grouping.searching and named.before is not None:
        columns[MOVED_FROM] = naming.of(np.where(naming.moved, naming.before, NONE))
        if own in (None, named.column):
            columns[BEFORE] = naming.of(naming.before)
    if "streets" in grouping.inputs.layers:
        columns[STREET_M] = evaluation.street_m
    if evaluation.stop is not None:
        columns[STOP] = evaluation.stop
        columns[STOP_KEY] = stop_keys(pd.Series(evaluation.labels), pd.Series(evaluation.stop)).array
    if evaluation.minute is not None:
        columns[MINUTE] = evaluation.minute
    return with_columns(
        frame,
        columns,
        same_plan=not grouping.searching and own == named.column,
        in_use=list(grouping.inputs.columns.values()),
        of_order=grouping.inputs.order_columns,
    )


def _moved(naming: Naming) -> pd.DataFrame:
    rows = np.flatnonzero(naming.moved)
    return pd.DataFrame(
        {"before": naming.of(naming.before[rows]), "after": naming.of(naming.after[rows])}, rows
    )


def _stretches(evaluation: Evaluation) -> np.ndarray:
    """Each area's stretch of street, numbered across the groups."""
    stretches, first = np.full(len(evaluation.grouping.group), NONE), 0
    for group, found in evaluation.groups.items():
        if (stretch := found.stretch) is not None:
            stretches[evaluation.grouping.rows[group]] = np.where(stretch == NONE, NONE, stretch + first)
            first += int(stretch.max()) + 1
    return stretches


def _postmen_before(evaluation: Evaluation) -> int:
    """One for each earlier territory, and the further ones of an oversize area that stood alone already."""
    naming, table = evaluation.naming, evaluation.territories
    codes, areas = np.unique(naming.before[naming.before != NONE], return_counts=True)
    alone = table[TERRITORY].isin(naming.names[codes[areas == 1]])
    return len(codes) + int((table["postmen"][alone] - 1).sum())


def _statistics(scores: Iterable[GroupScore]) -> tuple[Stage, ...]:
    totals: dict[str, Stage] = {}
    for stage in (stage for score in scores for stage in score.statistics):
        known = totals.get(stage.name)
        totals[stage.name] = (
            stage if known is None else Stage(stage.name, *map(add, known[1:], stage[1:], strict=True))
        )
    return tuple(totals.values())


def _groups(evaluation: Evaluation, scores: Mapping[int, GroupScore]) -> pd.DataFrame:
    inputs, evaluated = evaluation.grouping.inputs, evaluation.groups
    any_spare = any(score.spare_postmen for score in scores.values())

    def figures(group: int) -> dict[str, object]:
        verdict, score = evaluated[group].verdict, scores[group]
        loads = pd.Series(verdict.load[:, 0] / verdict.postmen)
        return {
            "areas": len(evaluated[group].labels),
            "territories": len(loads),
            "postmen": int(verdict.postmen.sum()),
            "lower_bound": score.lower_bound,
            "min_load": loads.min(),
            "max_load": loads.max(),
            **_of_rounds(verdict.rounds, timed=evaluation.minute is not None),
            "distance": verdict.distance,
            "silhouette": np.nan if score.silhouette is None else score.silhouette,
            **({"spare_postmen": score.spare_postmen} if any_spare else {}),
        }

    return pd.DataFrame(map(figures, evaluated), inputs.groups[list(evaluated)].rename(inputs.by))


def _of_rounds(rounds: Rounds | None, *, timed: bool) -> dict[str, float]:
    if rounds is None:
        return {}
    minutes = pd.Series(rounds.minutes)
    days = {"min_minutes": minutes.min(), "max_minutes": minutes.max()} if timed else {}
    return days | {"walk_m": float(rounds.walk_m.sum())}


def _mean_silhouette(groups: pd.DataFrame) -> float | None:
    """A territory of another group is no alternative for an area, so each group is scored by itself."""
    scores = groups["silhouette"].dropna()
    return float(np.average(scores, weights=groups["areas"][scores.index])) if len(scores) else None
