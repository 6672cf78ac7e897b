"""`compare`, and the comparison as users get it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from geockm.api.planning import open_plan
from geockm.comparison import ComparisonData, compare_plans, wording
from geockm.errors import InputError
from geockm.inputs import read_keys
from geockm.inputs.positions import NoPositionsError
from geockm.options import Source, files_read
from geockm.outputs.comparison_files import write_comparison
from geockm.outputs.maps import check_map_target
from geockm.phrases import counted
from geockm.pipeline.plan_columns import TERRITORY, from_earlier_run
from geockm.pipeline.saved_options import is_saved, source_of
from geockm.pipeline.stored_order import MINUTE, STOP, STOP_KEY
from geockm.plan import Plan


class Comparison(ComparisonData):
    """What changes from one plan to another. `ComparisonData` lists the tables."""

    old: Plan
    new: Plan

    def summary(self) -> str:
        """The report that the command prints, and the notices."""
        return "\n\n".join([wording.as_text(self), *(f"Note: {notice}" for notice in self.notices)])

    def to_dict(self) -> dict[str, Any]:
        """The figures and changes in JSON's types, as ``--json`` prints them."""
        return wording.as_dict(self)

    def to_file(self, path: str | PathLike[str], *, force: bool = False) -> list[str]:
        """Save the whole report as ``.xlsx`` or ``.pdf``, and return any notices."""
        return write_comparison(self, Path(path).expanduser(), force=force)

    def to_map(
        self, path: str | PathLike[str], *, tiles: str | None = None, force: bool = False
    ) -> list[str]:
        """Save the new plan's map with what moved, as `Plan.to_map` does."""
        check_map_target(Path(path).expanduser(), sources=self.old.sources, force=force)
        return self.new.to_map(path, tiles=tiles, force=force)

    def __repr__(self) -> str:
        return f"<Comparison postmen={self.old.postmen} to {self.new.postmen} moved_areas={self.moved_areas}>"


def compare(old: Source | Plan, new: Source | Plan, **keywords: object) -> Comparison:
    """Tell what changes from one plan to another, and for whom.

    Parameters
    ----------
    old, new
        Plans, or files or frames with a column of territories. Their areas are joined by id. Each is measured
        with the columns and limits that it remembers, or else with those that the other does.
    **keywords
        Those of `check`, for both plans. `territory` is for `new` only if that has no column ``territory``.

    Returns
    -------
    Comparison
        The totals, each territory's figures before and after, and the areas that change hands.
    """
    if is_saved(new) or not is_saved(old):
        after = _open_new(new, None, keywords)
        before = _open("old", old, after, keywords)
    else:
        before = _open("old", old, None, keywords)
        after = _open_new(new, before, keywords)
    return Comparison(**vars(compare_plans(before, after)))


def _open_new(plan: Source | Plan, like: Plan | None, keywords: Mapping[str, Any]) -> Plan:
    """A new plan still has the input's column of today's rounds, which is not what is meant."""
    if keywords.get("territory") is not None:
        with suppress(InputError):
            return _open("new", plan, like, {**keywords, "territory": None})
    return _open("new", plan, like, keywords)


def _open(age: str, plan: Source | Plan, like: Plan | None, keywords: Mapping[str, Any]) -> Plan:
    try:
        try:
            return open_plan(plan, like=like, **keywords)
        except InputError as error:
            if like is None or not _lacks_positions(error):
                raise
        return _open_table(plan, like, keywords)
    except InputError as error:
        raise InputError(f"Cannot use the {age} plan. {error}") from error


def _lacks_positions(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, NoPositionsError) or _lacks_positions(error.__cause__))


def _open_table(table: Source | Plan, like: Plan, keywords: Mapping[str, Any]) -> Plan:
    """A plan that is just a table of ids and territories, laid over the areas and demands of the other."""
    keys = read_keys(source_of(table), [like.id_column or "", keywords.get("territory") or TERRITORY])
    ids, names = (it for _, it in keys.items())
    if len(repeats := ids[ids.duplicated()].dropna()):
        raise InputError(f"It has the id {repeats.iloc[0]} twice. Give each area one row.")
    areas = like.areas.drop(columns=from_earlier_run(like.areas))
    if like.routes is not None:
        areas = areas.drop(columns=[STOP, STOP_KEY, MINUTE], errors="ignore")
    areas[TERRITORY] = like.ids.map(names.set_axis(ids)[ids.notna().to_numpy()])
    plan = open_plan(areas, like=like, **{**keywords, "territory": None})
    notice = "A table without positions is measured on the other plan's areas and demands."
    if unknown := (~ids.isin(like.ids)).sum():
        notice += f" Left out, since that lacks them: {counted(unknown, 'row')}."
    return replace(plan, notices=(*plan.notices, notice), sources=files_read(table, {}))
