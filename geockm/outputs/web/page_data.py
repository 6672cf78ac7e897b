"""All that the page knows of a plan. People mail the page around, so this is only what it shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from geockm.outputs.cartography import captions, colours
from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.web.grid import Grid

if TYPE_CHECKING:
    import pandas as pd

    from geockm.plan_data import Fault


def page_data(layers: MapLayers) -> dict[str, Any]:
    """The map's layers as JSON. Areas and territories are columns, and refer to each other by position."""
    plan, grid = layers.plan, Grid(layers.bounds)
    return {
        "title": captions.title(plan),
        "headline": captions.headline(plan),
        "verdict": captions.verdict(plan),
        "standing": "fault" if plan.faults else "proven" if plan.is_minimal else "open",
        "facts": list(captions.facts(plan).items()),
        "notes": layers.notes(),
        "inks": {
            "ink": colours.INK,
            "fault": colours.FAULT,
            "unassigned": colours.UNASSIGNED,
            "street": colours.STREET,
            "barrier": colours.BARRIER,
        },
        "grid": {"origin": grid.origin.tolist(), "cell": grid.cell},
        "complete": layers.complete,
        "tiled": layers.tiled,
        "demands": [
            {
                "name": name,
                "loads": _numbers(load),
                "capacities": _numbers(capacity),
                "values": _numbers(plan.demand.iloc[layers.rows, column].to_numpy(float)),
            }
            for column, (name, load, capacity) in enumerate(captions.loads(plan))
        ],
        "territories": {
            "shapes": grid.encode(layers.outlines),
            "names": layers.names,
            "colours": layers.colours,
            "sizes": plan.territories["areas"].tolist(),
            "postmen": plan.territories["postmen"].tolist(),
            "anchors": grid.cells(layers.anchors).tolist(),
        },
        "areas": {
            "shapes": grid.encode(layers.areas),
            "ids": captions.texts(plan.ids.iloc[layers.rows]),
            "names": [] if plan.names is None else captions.texts(plan.names.iloc[layers.rows]),
            "owners": layers.owner[layers.rows].tolist(),
            "flagged": layers.drawn(layers.flagged).tolist(),
        },
        "faults": [_fault(layers, *pair) for pair in zip(plan.faults, layers.at_fault.tolist(), strict=True)],
        "moves": None if plan.moved is None else _moves(layers, plan.moved),
        "crossings": grid.encode(layers.crossings),
        "streets": grid.encode(layers.streets),
        "barriers": grid.encode(layers.barriers),
    }


def _fault(layers: MapLayers, fault: Fault, territory: int) -> dict[str, Any]:
    return {
        "message": fault.message,
        "territory": territory,
        "areas": layers.drawn(np.array(fault.rows, dtype=int)).tolist(),
    }


def _moves(layers: MapLayers, moved: pd.DataFrame) -> list[dict[str, Any]]:
    """The moved areas, grouped by where from and where to; a new area comes from a blank."""
    moves: dict[tuple[str, str], list[int]] = {}
    for row, before, after in zip(
        moved.index, captions.texts(moved["before"]), captions.texts(moved["after"]), strict=True
    ):
        moves.setdefault((before, after), []).append(row)
    return [
        {"before": before, "after": after, "size": len(rows), "areas": layers.drawn(np.array(rows)).tolist()}
        for (before, after), rows in sorted(moves.items(), key=lambda move: -len(move[1]))
    ]


def _numbers(values: NDArray[np.float64]) -> list[float | None]:
    """Numbers as JSON writes them most briefly, with null for what it cannot hold."""
    return [int(v) if v.is_integer() else v if np.isfinite(v) else None for v in values.tolist()]
