"""All that the page knows of a plan. People mail the page around, so this is only what it shows.

Areas and territories are columns, and refer to each other by position.
"""

from dataclasses import replace
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from geockm.outputs.cartography import captions, colours
from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.web.grid import Grid
from geockm.plan_data import Fault, PlanData

Json = dict[str, Any]

ROUND_INK = "#8a1478"
"""Unlike the fills, the faults and the barriers."""


def setting(layers: MapLayers, grid: Grid) -> Json:
    """What stays the same whichever territory an area is in."""
    plan = layers.plan
    return {
        "notes": layers.notes(),
        "inks": {
            "ink": colours.INK,
            "fault": colours.FAULT,
            "unassigned": colours.UNASSIGNED,
            "street": colours.STREET,
            "barrier": colours.BARRIER,
            "round": ROUND_INK,
        },
        "grid": {"origin": grid.origin.tolist(), "cell": grid.cell},
        "complete": layers.complete,
        "tiled": layers.tiled,
        "grouping": None if plan.groups is None else str(plan.groups.index.name),
        "groupColours": _group_colours(plan),
        "demands": [
            {"name": str(name), "values": _numbers(values.iloc[layers.rows])}
            for name, values in plan.demand.items()
        ],
        "areas": {
            "shapes": grid.encode(layers.areas),
            "ids": captions.texts(plan.ids.iloc[layers.rows]),
            "names": [] if plan.names is None else captions.texts(plan.names.iloc[layers.rows]),
        },
        "streets": grid.encode(layers.streets),
        "barriers": grid.encode(layers.barriers),
        "depots": grid.encode(layers.depots),
    }


def assignment(layers: MapLayers, grid: Grid, drawn: MapLayers | None = None) -> Json:
    """The territories and what follows from them, with outlines and rounds for all or for those `drawn`."""
    plan, drawn = layers.plan, drawn or layers
    table, groups, walked = plan.territories, plan.territory_groups, plan.routes is not None
    timed = "minutes" in table
    return {
        "heading": {
            "title": captions.title(plan),
            "headline": captions.crew(plan),
            "verdict": captions.verdict(plan),
            "standing": "fault" if plan.faults else "proven" if plan.is_minimal else "open",
            "facts": list(captions.facts(plan).items()),
        },
        "territories": {
            "names": layers.names,
            "colours": layers.colours,
            "sizes": layers.sizes.tolist(),
            "postmen": table["postmen"].tolist(),
            "groups": None if groups is None else captions.texts(groups),
            "walks": _numbers(table["walk_m"].round()) if walked else None,
            "commutes": _numbers(table["depot_m"].round()) if walked else None,
        },
        "drawings": {
            "names": drawn.names,
            "outlines": grid.encode(drawn.outlines),
            "routes": grid.encode(drawn.routes),
            "anchors": grid.cells(drawn.anchors).tolist(),
        },
        "loads": loads(plan),
        "owners": layers.owner[layers.rows].tolist(),
        "stops": _numbers(plan.areas["stop"].iloc[layers.rows]) if walked else None,
        "arrivals": _numbers(plan.areas["minute"].iloc[layers.rows].round()) if timed else None,
        "flagged": layers.drawn(layers.flagged).tolist(),
        "faults": [_fault(layers, *pair) for pair in zip(plan.faults, layers.at_fault.tolist(), strict=True)],
        "moves": None if plan.moved is None else _moves(layers, plan.moved),
        "crossings": grid.encode(layers.crossings),
    }


def loads(plan: PlanData) -> list[Json]:
    """The territories' loads and capacities for each demand, and last their days, if they are timed."""
    columns = [(name, load, capacity, False) for name, load, capacity in captions.loads(plan)]
    if "minutes" in plan.territories:
        columns.append(("day", plan.territories["minutes"], plan.territories["day"], True))
    return [
        {"name": name, "amounts": _numbers(amounts), "capacities": _numbers(limits), "timed": timed}
        for name, amounts, limits, timed in columns
    ]


def _group_colours(plan: PlanData) -> list[tuple[str, str]]:
    """Each group of ``by`` with a colour, dealt as to territories."""
    if plan.groups is None:
        return []
    member = plan.groups.index.get_indexer(plan.territory_groups)
    order, wholes = np.argsort(member, kind="stable"), np.full(len(plan.groups), None)
    shapely.geometrycollections(
        plan.territories.geometry.to_numpy()[order], indices=member[order], out=wholes
    )
    merged = replace(plan, territories=gpd.GeoDataFrame(geometry=wholes, crs=plan.territories.crs))
    return list(zip(map(str, plan.groups.index), colours.territory_colours(merged), strict=True))


def _fault(layers: MapLayers, fault: Fault, territory: int) -> Json:
    """A fault of a whole territory singles out no areas."""
    is_whole = territory >= 0 and len(fault.rows) == layers.sizes[territory]
    areas = [] if is_whole else layers.drawn(np.array(fault.rows, dtype=int)).tolist()
    return {"message": fault.message, "territory": territory, "areas": areas}


def _moves(layers: MapLayers, moved: pd.DataFrame) -> list[Json]:
    """The moved and the new areas, grouped by where from and where to; a new one comes from a blank."""
    before = captions.texts(moved["before"]) + [""] * len(layers.new)
    after = captions.texts(moved["after"]) + captions.texts(layers.plan.labels.iloc[layers.new])
    moves: dict[tuple[str, str], list[int]] = {}
    for row, *ends in zip([*moved.index, *layers.new], before, after, strict=True):
        moves.setdefault((ends[0], ends[1]), []).append(row)
    return [
        {"before": before, "after": after, "size": len(rows), "areas": layers.drawn(np.array(rows)).tolist()}
        for (before, after), rows in sorted(moves.items(), key=lambda move: -len(move[1]))
    ]


def _numbers(values: ArrayLike) -> list[float | None]:
    """Numbers as JSON writes them most briefly, with null for what it cannot hold."""
    floats = pd.Series(values).to_numpy(float, na_value=np.nan)
    numbers = floats.astype(object)
    numbers[~np.isfinite(floats)] = None
    whole = (floats == floats.round()) & (np.abs(floats) < 2**53)
    numbers[whole] = floats[whole].astype(np.int64)
    return list(numbers.tolist())
