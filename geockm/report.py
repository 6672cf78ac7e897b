"""A plan's figures: as data for programs, and in words for people."""

from __future__ import annotations

import html
import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from geockm.errors import counted, figure, first_few

if TYPE_CHECKING:
    import pandas as pd

    from geockm.plan_data import PlanData

_SHOWN = 20
_TRUE_ENOUGH = 0.01


def figures(plan: PlanData) -> dict[str, Any]:
    """The figures by which plans are compared."""
    loads = plan.territories["load"] / plan.territories["postmen"]
    return {
        "areas": len(plan.areas),
        "territories": plan.n_territories,
        "postmen": plan.postmen,
        "lower_bound": plan.lower_bound,
        "is_minimal": plan.is_minimal,
        "valid": plan.valid,
        "min_load": float(loads.min()),
        "max_load": float(loads.max()),
        "distance": plan.distance,
        "silhouette": plan.silhouette,
    }


def as_dict(plan: PlanData) -> dict[str, Any]:
    """All that the summary says, in JSON's types."""
    gaps = plan.crossings["length_m"]
    summary = figures(plan) | {
        "silhouette_sampled": plan.silhouette_sampled,
        "demand": {name: float(total) for name, total in plan.demand.sum().items()},
        "unassigned_areas": int(plan.labels.isna().sum()),
        "crossings": len(gaps),
        "longest_crossing_m": float(gaps.max()) if len(gaps) else None,
        "distance_error": plan.distance_error,
        "free_postmen": list(plan.free_postmen),
        "notices": list(plan.notices),
    }
    ids = plan.ids.to_numpy(object) if plan.faults else []
    summary["faults"] = [
        {
            "kind": f.kind,
            "territory": f.territory,
            "message": f.message,
            "areas": [str(ids[r]) for r in f.rows],
        }
        for f in plan.faults
    ]
    if plan.moved is not None:
        summary |= {"moved_areas": len(plan.moved), "moved_demand": _moved_demand(plan, plan.moved)}
    if plan.groups is not None:
        summary["groups"] = records(plan.groups.rename_axis("group").reset_index())
    return summary


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows in JSON's types, with None for what is undefined."""
    return list(json.loads(table.to_json(orient="records", double_precision=15)))


def headline(plan: PlanData) -> str:
    """The plan in a few words."""
    postmen = counted(plan.postmen, "postman", "postmen")
    territories = counted(plan.n_territories, "territory", "territories")
    verdict = "A valid plan" if plan.valid else f"Not a valid plan, with {counted(len(plan.faults), 'fault')}"
    return f"{verdict}: {postmen} for {counted(len(plan.areas), 'area')} in {territories}"


def as_text(plan: PlanData) -> str:
    """The summary that the command prints."""
    rows = list(_rows(plan))
    width = max(len(title) for title, _ in rows)
    parts = [headline(plan), "\n".join(f"  {title:<{width}}  {text}" for title, text in rows)]
    if plan.groups is not None:
        parts.append(tabulate(plan.groups.reset_index(allow_duplicates=True)))
    if plan.faults:
        parts.append("\n".join(["Faults", *(f"  {line}" for line in _fault_lines(plan))]))
    return "\n\n".join(parts)


def as_html(plan: PlanData) -> str:
    """The summary and the first territories, for a notebook."""
    rows = [*_rows(plan), *(("Fault", line) for line in _fault_lines(plan))]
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
    styles = {"distance": length, "silhouette": "{:.2f}".format}
    columns = []
    for title, values in table.items():
        style = styles.get(str(title), figure) if values.dtype.kind in "iuf" else str
        written = ("-" if blank else style(value) for value, blank in zip(values, values.isna(), strict=True))
        cells = [str(title).replace("_", " "), *written]
        width = max(map(len, cells))
        columns.append([cell.ljust(width) if style is str else cell.rjust(width) for cell in cells])
    return "\n".join("  " + "  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _rows(plan: PlanData) -> Iterator[tuple[str, str]]:
    yield "Lower bound", _bound(plan)
    for name in plan.demand:
        suffix = f"_{name}" if plan.demand.shape[1] > 1 else ""
        yield f"Loads ({name})", _loads(plan.territories, suffix)
    mean = plan.distance / plan.territories["areas"].sum()
    yield "Distance", f"{length(plan.distance)} in all, {length(mean)} from an area to its centre"
    if (error := plan.distance_error) > _TRUE_ENOUGH:
        yield "Accuracy", f"distances may be off by up to {error:.0%}, as no flat map fits so wide a region"
    if plan.silhouette is not None:
        sampled = ", from a sample" if plan.silhouette_sampled else ""
        yield "Silhouette", f"{plan.silhouette:.2f}{sampled} (nearer 1 is better separated)"
    if len(gaps := plan.crossings["length_m"]):
        yield "Crossings", f"{len(gaps):,} (gaps within a territory), the longest {length(gaps.max())}"
    if (moved := plan.moved) is not None:
        share, demand = len(moved) / len(plan.areas), figure(_moved_demand(plan, moved))
        text = f"{counted(len(moved), 'area')} ({share:.1%}), with a demand of {demand}"
        yield "Moved", text if len(moved) else "nothing"
    if free := plan.free_postmen:
        yield "Left free", first_few(free, len(free), _SHOWN)


def _bound(plan: PlanData) -> str:
    bound, gap = f"{plan.lower_bound:,}", plan.postmen - plan.lower_bound
    if plan.is_minimal:
        return f"{bound}, so this is the proven minimum"
    if gap < 0:
        return f"{bound}, so a valid plan needs at least {-gap:,} more"
    if gap == 0:
        return f"{bound}, as many as this plan has"
    if "territories" in plan.options:
        return f"{bound}; the number of postmen was given"
    share = gap / plan.lower_bound
    return f"{bound}, a gap of {gap:,} ({share:.1%}): at most that many postmen could be saved"


def _loads(territories: pd.DataFrame, suffix: str) -> str:
    loads, capacities = (territories[f"{name}{suffix}"] for name in ("load", "capacity"))
    each, most = loads / territories["postmen"], capacities / territories["postmen"]
    text = f"{_span(each, most.max())}, mean {figure(loads.sum() / territories['postmen'].sum())}"
    if capacities.isna().any():
        return text
    return f"{text}; capacity {_span(most, each.max())}, {loads.sum() / capacities.sum():.1%} used"


def _span(values: pd.Series, unlike: float) -> str:
    return " to ".join(dict.fromkeys(figure(end, unlike) for end in (values.min(), values.max())))


def length(metres: float) -> str:
    """Write a distance for people, as in ``850 m`` or ``12.4 km``."""
    if metres >= 10_000:
        return f"{metres / 1000:,.1f} km"
    return f"{figure(round(metres, 0 if metres >= 100 else 1))} m"


def _moved_demand(plan: PlanData, moved: pd.DataFrame) -> float:
    return float(plan.demand.iloc[moved.index, 0].sum())


def _fault_lines(plan: PlanData) -> Iterator[str]:
    """The first faults of every kind."""
    for kind, total in Counter(fault.kind for fault in plan.faults).items():
        messages = (fault.message for fault in plan.faults if fault.kind == kind)
        yield from (f"{kind}: {message}" for message in islice(messages, _SHOWN))
        if total > _SHOWN:
            yield f"{kind}: and {total - _SHOWN:,} more, which --json lists."
