"""A session as its page gets it: whole at first, and after a change with only the shapes that differ."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from geockm.editor.session import Session
from geockm.editor.steady_colours import SteadyColours
from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.web import page_data
from geockm.outputs.web.grid import Grid, projection
from geockm.outputs.web.page import Extension, asset, build_page
from geockm.outputs.web.page_data import Json
from geockm.phrases import counted
from geockm.pipeline.evaluation import Evaluation
from geockm.plan_data import Fault, PlanData

_SCRIPTS = ("connection", "preview", "strokes", "hand", "devices", "bench", "toolbar", "editor")
_ASSETS = ("editor.css", "editor.html", *(f"{name}.js" for name in _SCRIPTS))


class View:
    """What is sent to the page. Callers hold the session's lock, except for `status`."""

    def __init__(self, session: Session) -> None:
        self._session, plan = session, session.plan
        self._place, self._on_earth = projection(plan)
        layers = self._layers(plan)
        self._grid = Grid(layers.bounds)
        self._colours = SteadyColours(dict(zip(layers.names, layers.colours, strict=True)))
        self._shown = plan
        self._setting = page_data.setting(layers, self._grid) | {
            "stretches": None if plan.stretches is None else np.asarray(plan.stretches).tolist(),
            "notices": list(dict.fromkeys(plan.notices)),
            "output": str(session.destination.plan_file),
        }

    def page(self) -> str:
        """The editor, showing the plan as it is now."""
        data = self._setting | self.update(whole=True) | {"status": self.status()}
        style, markup, *scripts = (asset(name, __package__) for name in _ASSETS)
        extension = Extension(f"<style>{style}</style>{markup}", "\n".join(scripts), "editPlan")
        page = build_page(data, extension, on_earth=self._on_earth, tiles=self._session.destination.tiles)
        return str(page.get_root().render())

    def update(self, *, whole: bool) -> Json:
        """The plan as it is now. Unless `whole`, it has only the shapes that differ from the last update."""
        session = self._session
        plan = replace(session.plan, moved=self._moved_by_repair(), new=None)
        layers = self._layers(plan)
        redrawn = self._layers(_only_redrawn(plan, self._shown))
        self._colours.follow(_by_name(self._shown.territories), _by_name(plan.territories), redrawn.names)
        layers.colours, self._shown = self._colours.of(layers.names), session.plan
        return {
            "revision": session.revision,
            "assignment": page_data.assignment(layers, self._grid, None if whole else redrawn),
            "byHand": np.flatnonzero(session.history.placements["by_hand"]).tolist(),
            "freePostmen": list(plan.free_postmen),
        }

    def status(self) -> Json:
        """All that can change without the plan changing."""
        session = self._session
        repair, history = session.repair, session.history
        return {
            "repair": repair
            and {"stage": repair.stage, "share": repair.share, "cancelled": repair.cancelled.is_set()},
            "revision": session.revision,
            "undo": "".join(step.caption for step in history.done[-1:]),
            "redo": "".join(step.caption for step in history.undone[-1:]),
            "unsaved": session.is_unsaved,
            "written": session.destination.written is not None,
            "risk": session.risk,
            "message": session.message._asdict(),
            "offer": self._offer(),
        }

    def preview(self, evaluation: Evaluation) -> Json:
        """The loads that a move would give, and the faults that it would add and that they do not show."""
        plan = self._session.plan
        known = {(fault.kind, str(fault.territory)): len(fault.rows) for fault in plan.faults}
        added = [
            fault
            for fault in evaluation.faults
            if fault.kind not in ("overloaded", "too_long")
            and len(fault.rows) > known.get((fault.kind, str(fault.territory)), -1)
        ]
        return {
            "names": list(map(str, evaluation.territories["territory"])),
            "loads": page_data.loads(replace(plan, territories=evaluation.territories)),
            "faults": [_foretold(fault) for fault in added],
            "cutOff": [row for fault in added if fault.kind == "split" for row in fault.rows],
        }

    def _layers(self, plan: PlanData) -> MapLayers:
        return MapLayers(plan, self._place, every_area=True)

    def _offer(self) -> str:
        if (offer := self._session.offer) is None:
            return ""
        changed = int((offer.placements["territory"] != self._session.history.placements["territory"]).sum())
        told = f"The edits of {offer.made:%d %B %Y, %H:%M} change {counted(changed, 'area')}."
        if offer.strays:
            told += f" They also name {counted(offer.strays, 'area')} that the plan no longer has."
        return told

    def _moved_by_repair(self) -> pd.DataFrame | None:
        """What the last step moved, if that was Repair."""
        done = self._session.history.done
        if not done or not (step := done[-1]).is_repair:
            return None
        moved = pd.DataFrame(
            {"before": step.before["territory"], "after": step.after["territory"]}, step.rows
        )
        return moved[moved["before"] != moved["after"]]


def _foretold(fault: Fault) -> str:
    if fault.kind == "split":
        return f"This cuts off {counted(len(fault.rows), 'area')} from territory {fault.territory}."
    return f"After this: {fault.message}"


def _only_redrawn(plan: PlanData, known: PlanData) -> PlanData:
    """The plan with only those territories whose outline or round is not as in the `known` one."""
    names = _by_name(plan.territories).index
    same = np.ones(len(names), bool)
    for now, before in ((plan.territories, known.territories), (plan.routes, known.routes)):
        if now is not None:
            shapes = [_by_name(layer).reindex(names).to_numpy() for layer in (now, before)]
            same &= shapely.equals_identical(*shapes)
    return replace(plan, territories=plan.territories[~same], faults=())


def _by_name(layer: pd.DataFrame) -> pd.Series:
    return layer.geometry.set_axis(pd.Index(layer["territory"].astype("str")))
