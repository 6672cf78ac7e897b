"""A plan's figures as data for programs."""

import json
from typing import Any

lazy import pandas as pd

lazy from geockm.plan_data import PlanData


def figures(plan: PlanData) -> dict[str, Any]:
    """The figures by which plans are compared."""
    table = plan.territories
    loads = table["load"] / table["postmen"]
    walked, timed = "walk_m" in table, "minutes" in table
    return {
        "areas": len(plan.areas),
        "territories": plan.n_territories,
        "postmen": plan.postmen,
        "lower_bound": plan.lower_bound,
        "is_minimal": plan.is_minimal,
        "valid": plan.valid,
        "min_load": float(loads.min()),
        "max_load": float(loads.max()),
        "min_minutes": float(table["minutes"].min()) if timed else None,
        "max_minutes": float(table["minutes"].max()) if timed else None,
        "walk_m": float(table["walk_m"].sum()) if walked else None,
        "depot_m": float(table["depot_m"].sum()) if walked else None,
        "border_m": plan.border_m,
        "split_stretches": plan.split_stretches,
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
        "crossing_minutes": plan.crossing_minutes,
        "distance_error": plan.distance_error,
        "free_postmen": list(plan.free_postmen),
        "notices": list(plan.notices),
        "per_territory": records(plan.territories.drop(columns=plan.territories.active_geometry_name)),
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
        summary |= {"moved_areas": len(plan.moved), "moved_demand": moved_demand(plan, plan.moved)}
        summary |= {"postmen_before": plan.postmen_before, "spare_postmen": plan.spare_postmen}
    if plan.groups is not None:
        summary["groups"] = records(plan.groups.rename_axis("group").reset_index())
    return summary


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows in JSON's types, with None for what is undefined."""
    return list(json.loads(table.to_json(orient="records", double_precision=15)))


def moved_demand(plan: PlanData, moved: pd.DataFrame) -> float:
    """The first demand of the areas that moved."""
    return float(plan.demand.iloc[moved.index, 0].sum())
