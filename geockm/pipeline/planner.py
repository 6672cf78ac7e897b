"""The steps from a run's inputs to a plan: prepare, search, evaluate and draw."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geockm import core
from geockm.core.problem import Bools
from geockm.errors import InputError, NoPlanError
from geockm.options import Options, Progress
from geockm.pipeline import messages
from geockm.pipeline.assemble import assemble
from geockm.pipeline.evaluation import Evaluation
from geockm.pipeline.group_steps import Drawing, GroupAreas
from geockm.pipeline.group_tasks import GroupOutcome, GroupPlan, GroupScore, GroupTask, screen, work
from geockm.pipeline.grouping import Grouping
from geockm.pipeline.named_territories import NamedTerritories, gather_named
from geockm.pipeline.parallel import Batch
from geockm.pipeline.run_inputs import RunInputs
from geockm.pipeline.stored_order import STOP
from geockm.plan_data import PlanData


@dataclass
class Planner:
    """Makes and judges plans of one set of areas. `labels` name each area's territory as text, or are NA.

    With streets, `stop` is each area's place in its round, from 1, and 0 or NaN where it is to be fitted in.
    Without it, the order that the areas were saved with counts.

    Attributes
    ----------
    keep
        Whether each group's geometry is kept once it is prepared, so that further plans cost
        milliseconds. Otherwise one of several is dropped as soon as it is done, which a country needs.
    """

    inputs: RunInputs
    options: Options
    keep: bool = False
    _kept: dict[int, tuple[np.ndarray, GroupAreas]] = field(default_factory=dict)
    _scores: dict[int, GroupScore] = field(default_factory=dict)

    def search(
        self, variants: Sequence[Options] = (), before: pd.Series | None = None
    ) -> list[PlanData | NoPlanError]:
        """A valid plan for the options, or why there is none.

        Parameters
        ----------
        variants
            Options to use instead, for a plan each. They differ in one limit, the tightest first.
        before
            The labels that areas should keep if they can.
        """
        named = gather_named(self.inputs, before, None, hand_over=True)
        # With a time limit there is none left for a second search.
        count_spare = (
            before is not None and self.options.territories is None and self.options.time_limit is None
        )
        return self._search(named, variants or [self.options], count_spare=count_spare)

    def repair(
        self, labels: pd.Series, locked: Bools, progress: Progress, stop: ArrayLike | None = None
    ) -> PlanData:
        """A valid plan that moves few areas, and none that is `locked`. What `progress` raises ends it."""
        named = gather_named(self.inputs, labels, stop, hand_over=True).pinning(locked, self.inputs.group)
        [plan] = self._search(named, [replace(self.options, progress=progress)])
        if isinstance(plan, NoPlanError):
            raise plan
        return plan

    def judge(self, labels: pd.Series, stop: ArrayLike | None = None) -> PlanData:
        """The whole plan that has these labels: evaluated, drawn, and compared with the lower bound."""
        whole = self._as_owned(labels, stop)
        plans = scored = self._judged(whole)
        if not np.array_equal(whole.group, self.inputs.group):  # the lower bound is that of the true groups
            scored = self._judged(replace(whole, group=self.inputs.group))
        self._scores = {group: plan.score for group, plan in scored.items()}
        return _plan(whole, plans, self._scores, self.options)

    def revise(self, earlier: PlanData, labels: pd.Series, stop: ArrayLike | None = None) -> PlanData:
        """Like `judge`, which must have come first, but draws only what differs from an `earlier` plan.

        The plan has no silhouette.
        """
        evaluation = self.evaluate(labels, stop)
        old, new = (pd.Series(each).astype("str").array for each in (earlier.labels, evaluation.labels))
        differs = old != new
        if evaluation.stop is not None:
            differs |= (
                earlier.areas[STOP].fillna(0).to_numpy() != pd.Series(evaluation.stop).fillna(0).to_numpy()
            )
        changed = {*old[differs].dropna().unique(), *new[differs].dropna().unique()}
        drawing = evaluation.redrawn(earlier, self.draw(evaluation, changed), changed)
        bounds = {group: GroupScore(score.lower_bound) for group, score in self._scores.items()}
        return assemble(evaluation, drawing, bounds, self.options)

    def evaluate(self, labels: pd.Series, stop: ArrayLike | None = None) -> Evaluation:
        """The figures and faults of these labels, and no shapes."""
        grouping = self._as_owned(labels, stop)
        groups = {
            g: self._areas(grouping, g).evaluate(grouping.rules(g, self.options)) for g in grouping.rows
        }
        return Evaluation(grouping, groups, timed=self.options.door is not None)

    def draw(self, evaluation: Evaluation, only: Collection[object]) -> Drawing:
        """The shapes of the territories with these names."""
        grouping, masks = evaluation.grouping, evaluation.among(only)
        return evaluation.drawing(
            {g: self._areas(grouping, g).draw(evaluation.groups[g], mask) for g, mask in masks.items()}
        )

    def problem(self, evaluation: Evaluation, group: int) -> core.Problem:
        """One group of an evaluated plan, as the core sees it."""
        return self._areas(evaluation.grouping, group).problem(evaluation.grouping.rules(group, self.options))

    def _search(
        self, named: NamedTerritories, variants: Sequence[Options], *, count_spare: bool = False
    ) -> list[PlanData | NoPlanError]:
        grouping = Grouping(self.inputs, named, self.inputs.group, searching=True)
        refusals = self._refusals(grouping, variants)
        if refusals[-1]:
            raise InputError(refusals[-1])
        outcomes = self._batch(grouping, variants, count_spare=count_spare).run(work, "Planning the groups")
        return [
            NoPlanError(refusal, proven=True) if refusal else _found(grouping, outcomes, row, variants[row])
            for row, refusal in enumerate(refusals)
        ]

    def _refusals(self, grouping: Grouping, variants: Sequence[Options]) -> list[str]:
        """For each variant, a message on any areas that no postman can take. No group is searched before."""
        inputs, screened = self.inputs, {}
        if (inputs.measured or self.options.door is not None) and not messages.oversize(inputs, variants[-1]):
            screened = self._batch(grouping, variants).run(screen, "Measuring the groups")
        street_m = grouping.gathered({group: found.street_m for group, found in screened.items()})

        def late(row: int) -> list[int]:
            return [at for g, found in screened.items() for at in grouping.rows[g][found.out_of_reach[row]]]

        return [
            messages.oversize(inputs, options, street_m) or messages.out_of_reach(inputs, options, late(row))
            for row, options in enumerate(variants)
        ]

    def _as_owned(self, labels: pd.Series, stop: ArrayLike | None = None) -> Grouping:
        """A territory that reaches into other groups is judged whole, with the group that owns it."""
        named = gather_named(self.inputs, labels, stop, hand_over=False)
        return Grouping(self.inputs, named, named.group_of_owner(self.inputs.group), searching=False)

    def _judged(self, grouping: Grouping) -> dict[int, GroupPlan]:
        outcomes = self._batch(grouping, [self.options]).run(work, "Checking the groups")
        return {group: cast(GroupPlan, outcome[0]) for group, outcome in outcomes.items()}

    def _areas(self, grouping: Grouping, group: int) -> GroupAreas:
        rows, areas = self._kept.get(group, (None, None))
        if rows is None or areas is None or not np.array_equal(rows, grouping.rows[group]):
            areas = grouping.areas(group, self.options)
            if self.keep or len(grouping.rows) == 1:
                self._kept[group] = grouping.rows[group], areas
        return areas

    def _batch(self, grouping: Grouping, variants: Sequence[Options], *, count_spare: bool = False) -> Batch:
        options = variants[0]
        settings = core.Settings(
            objective=options.objective,
            effort=options.effort,
            restarts=options.restarts,
            select=options.select,
            seed=options.random_state,
            time_limit=options.time_limit,
        )

        def task(group: int) -> GroupTask:
            rules = [grouping.rules(group, variant) for variant in variants]
            return GroupTask(
                self._areas(grouping, group), rules, settings if grouping.searching else None, count_spare
            )

        sizes = {group: len(rows) for group, rows in grouping.rows.items()}
        return Batch(task, sizes, options)


def _found(
    grouping: Grouping, outcomes: Mapping[int, GroupOutcome], row: int, options: Options
) -> PlanData | NoPlanError:
    found = {group: outcome[row] for group, outcome in outcomes.items()}
    if failures := {group: error for group, error in found.items() if isinstance(error, core.UnsolvedError)}:
        return messages.no_plan(grouping, options, failures)
    plans = cast(dict[int, GroupPlan], found)
    return _plan(grouping, plans, {group: plan.score for group, plan in plans.items()}, options)


def _plan(
    grouping: Grouping, plans: Mapping[int, GroupPlan], scores: Mapping[int, GroupScore], options: Options
) -> PlanData:
    evaluation = Evaluation(
        grouping, {group: plan.evaluation for group, plan in plans.items()}, timed=options.door is not None
    )
    drawing = evaluation.drawing({group: plan.drawing for group, plan in plans.items()})
    return assemble(evaluation, drawing, scores, options)
