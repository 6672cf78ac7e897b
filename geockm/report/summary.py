"""A plan's figures in words for people."""

import html
import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice

lazy import pandas as pd

from geockm.options import as_typed
from geockm.phrases import aligned, counted, figure, first_few, span
from geockm.report.json_figures import moved_demand
lazy from geockm.plan_data import PlanData

_SHOWN = 20
_TRUE_ENOUGH = 0.01
_CONDITIONS = ("by", "roster", "lock", "together", "balance", "max_radius", "max_gap", "barriers", "streets")
"""The options that can keep the postmen above what the work alone asks for."""


def headline(plan: PlanData) -> str:
    """The plan in a few words."""
    postmen = counted(plan.postmen, "postman", "postmen")
    territories = counted(plan.n_territories, "territory", "territories")
    verdict = "A valid plan" if plan.valid else f"Not a valid plan, with {counted(len(plan.faults), 'fault')}"
    return f"{verdict}: {postmen} for {counted(len(plan.areas), 'area')} in {territories}"


def as_text(plan: PlanData) -> str:
    """The summary that the command prints."""
    parts = [headline(plan), aligned((column, True) for column in zip(*_rows(plan), strict=True))]
    if plan.groups is not None:
        parts.append(tabulate(plan.groups.reset_index(allow_duplicates=True)))
    if plan.faults:
        parts.append("\n".join(["Faults", *(f"  {line}" for line in _fault_lines(plan))]))
    return "\n\n".join(filter(None, [*parts, "\n".join(change_lines(plan))]))


def change_lines(plan: PlanData) -> list[str]:
    """What a revision changes: the end of `replan`'s summary, and the start of `compare`'s."""
    if (moved := plan.moved) is None or (before := plan.postmen_before) is None:
        return []
    saved = before - plan.postmen
    change = f"{saved:,} saved" if saved > 0 else f"{-saved:,} more" if saved else "no change"
    postmen = f"{counted(before, 'postman', 'postmen')} before, {plan.postmen:,} after: {change}."
    if moved.empty:
        return [postmen, "No area changes territory."]
    touched = len({*map(str, moved["before"]), *map(str, moved["after"])})
    return [
        postmen,
        f"{len(moved):,} of {counted(len(plan.areas), 'area')} ({len(moved) / len(plan.areas):.1%}) moved, "
        f"with a demand of {figure(moved_demand(plan, moved))}. That concerns {touched:,} territories.",
    ]


def conditions(plan: PlanData) -> str:
    """The options under which alone the lower bound is proven, as in `` under --by office``; often none."""
    named = [name for name in _CONDITIONS if name in plan.options]
    if "day" in plan.options and "streets" in named:
        named.remove("streets")  # a day means nothing without them
    if "by" not in named and "roster" not in named and _filled(plan) >= plan.lower_bound:
        return ""
    typed = ", ".join(as_typed(name, plan.options[name]) for name in named)
    return typed and f" under {typed}"


def as_html(plan: PlanData) -> str:
    """The summary and the first territories, for a notebook."""
    rows = [*_rows(plan), *(("Fault", line) for line in _fault_lines(plan))]
    rows += [("Change", line) for line in change_lines(plan)]
    rows += [("Note", notice) for notice in plan.notices[:_SHOWN]]
    cell = '<{0} style="text-align:left">{1}</{0}>'.format
    body = "".join(
        f"<tr>{cell('th', html.escape(t))}{cell('td', html.escape(text))}</tr>" for t, text in rows
    )
    table = plan.territories.drop(columns=["centre_x", "centre_y", plan.territories.active_geometry_name])
    styles = {"utilisation": "{:.1%}".format, "radius_m": "{:,.0f}".format}
    listed = table.to_html(index=False, max_rows=_SHOWN, formatters=styles, float_format=figure, na_rep="")
    return f"<p><b>{headline(plan)}</b></p><table>{body}</table>{listed}"


def tabulate(table: pd.DataFrame) -> str:
    """A table of groups, or of a sweep's rows, as text."""
    styles = {"distance": length, "walk_m": length, "silhouette": "{:.2f}".format}
    columns = []
    for title, values in table.items():
        style = styles.get(str(title), figure) if values.dtype.kind in "iuf" else str
        written = ("-" if blank else style(value) for value, blank in zip(values, values.isna(), strict=True))
        columns.append(([str(title).removesuffix("_m").replace("_", " "), *written], style is str))
    return aligned(columns)


def _rows(plan: PlanData) -> Iterator[tuple[str, str]]:
    """What a manager asks first, and then how good the shapes are."""
    table = plan.territories
    groups = 1 if plan.groups is None else len(plan.groups)
    if "territories" in plan.options and plan.lower_bound == groups and plan.valid:
        yield "Postmen", f"{plan.postmen:,}, as asked for, sharing the work"
    else:
        yield "Lower bound", _bound(plan)
    if plan.spare_postmen:
        yield "Could be freed", _spare(plan)
    if free := plan.free_postmen:
        yield "Left free", first_few(free, len(free), _SHOWN)
    if "minutes" in table:
        yield "Days (minutes)", _loads(table["minutes"], table["day"], table["postmen"], "limit")
    for name, suffix in zip(plan.demand, plan.load_suffixes, strict=True):
        yield f"Loads ({name})", _loads(table[f"load{suffix}"], table[f"capacity{suffix}"], table["postmen"])
    if "walk_m" in table:
        depot = f"; {length(table['depot_m'].sum())} to and from the depot" if plan.depots is not None else ""
        walks = table["walk_m"]
        yield "Walking", f"{length(walks.sum())} in all, {length(walks.mean())} a round{depot}"
    if len(gaps := plan.crossings["length_m"]):
        yield "Crossings", f"{len(gaps):,} (gaps within a territory), the longest {length(gaps.max())}"
    if minutes := plan.crossing_minutes:
        yield "Off the streets", f"{minutes:,.1f} minutes in all, straight across gaps between them"
    yield from _shape_rows(plan)


def _shape_rows(plan: PlanData) -> Iterator[tuple[str, str]]:
    if plan.border_m:
        split = plan.split_stretches
        shared = "" if split is None else f"; {counted(split, 'stretch', 'stretches')} of street shared"
        yield "Borders", f"{length(plan.border_m)} between territories{shared}"
    mean = plan.distance / plan.territories["areas"].sum()
    yield "Distance", f"{length(plan.distance)} in all, {length(mean)} from an area to its centre"
    if (error := plan.distance_error) > _TRUE_ENOUGH:
        yield "Accuracy", f"distances may be off by up to {error:.0%}, as no flat map fits so wide a region"
    if plan.silhouette is not None:
        sampled = ", from a sample" if plan.silhouette_sampled else ""
        yield "Silhouette", f"{plan.silhouette:.2f}{sampled} (nearer 1 is better separated)"


def _spare(plan: PlanData) -> str:
    spare = counted(plan.spare_postmen, "postman", "postmen")
    if plan.groups is None:
        return f"{spare}: replan with --territories {plan.postmen - plan.spare_postmen}"
    return f"{spare}: plan anew with assign, or replan a group's areas with --territories"


def _filled(plan: PlanData) -> float:
    """How many postmen the largest total demand fills, however the areas lie."""
    table = plan.territories
    shares = (
        table[f"load{end}"].sum() / (table[f"capacity{end}"] / table["postmen"]).max()
        for end in plan.load_suffixes
    )
    return max((math.ceil(round(share, 6)) for share in shares if math.isfinite(share)), default=1)


def _bound(plan: PlanData) -> str:
    bound, gap = f"{plan.lower_bound:,}", plan.postmen - plan.lower_bound
    if plan.is_minimal:
        return f"{bound}, so this is the proven minimum{conditions(plan)}"
    if gap < 0:
        return f"{bound}, so a valid plan needs at least {-gap:,} more"
    if gap == 0:
        return f"{bound}, as many as this plan has"
    if plan.postmen_given:
        return f"{bound}; the number of postmen was given"
    share = gap / plan.lower_bound
    return (
        f"{bound}, a gap of {gap:,} ({share:.1%}): at most that many postmen could be saved{conditions(plan)}"
    )


def _loads(loads: pd.Series, limits: pd.Series, postmen: pd.Series, limit: str = "capacity") -> str:
    each, most = loads / postmen, limits / postmen
    text = f"{span(each, most.max())}, mean {figure(loads.sum() / postmen.sum())}"
    if limits.isna().any():
        return text
    return f"{text}; {limit} {span(most, each.max())}, {loads.sum() / limits.sum():.1%} used"


def length(metres: float) -> str:
    """Write a distance for people, as in ``850 m`` or ``12.4 km``."""
    if metres >= 10_000:
        return f"{metres / 1000:,.1f} km"
    return f"{figure(round(metres, 0 if metres >= 100 else 1))} m"


def _fault_lines(plan: PlanData) -> Iterator[str]:
    """The first faults of every kind."""
    for kind, total in Counter(fault.kind for fault in plan.faults).items():
        messages = (fault.message for fault in plan.faults if fault.kind == kind)
        yield from (f"{kind}: {message}" for message in islice(messages, _SHOWN))
        if total > _SHOWN:
            yield f"{kind}: and {total - _SHOWN:,} more, which --json lists."
