"""What there is to draw of a plan, in whichever coordinates a picture uses."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from geockm.geometry.arrays import Shapes
from geockm.outputs.cartography.captions import texts
from geockm.outputs.cartography.colours import territory_colours
from geockm.phrases import counted
from geockm.plan_data import PlanData

MOST_DRAWN = 100_000
"""A picture of a larger plan shows outlines only."""

_MOST_FITTED_LABELS = 5_000

POINT, LINE, POLYGON = 0, 1, 2


class MapLayers:
    """A plan's shapes, each put through `place` when it is first asked for.

    Attributes
    ----------
    owner
        For every row of the plan, the position of its territory, or -1.
    at_fault
        The same for every fault.
    sizes
        How many areas each territory has.
    faulty
        The positions of the territories that break a limit.
    flagged
        The rows that a fault singles out: those without a territory, or a stray part of one.
    moved, new
        The rows that a replan moved, and those that had no territory before it.
    complete
        Whether all areas are drawn. If not, only the flagged, the moved and the new ones are.
    rows
        The rows that are drawn, in rising order.
    """

    def __init__(
        self, plan: PlanData, place: Callable[[gpd.GeoSeries], Shapes], *, every_area: bool = False
    ) -> None:
        self.plan, self.place = plan, place
        self.territories = pd.Index(plan.territories["territory"])
        self.names = [str(name) for name in self.territories]
        self.owner = self.territories.get_indexer(plan.labels)

        self.at_fault = self.territories.get_indexer([fault.territory for fault in plan.faults])
        self.faulty = np.unique(self.at_fault[self.at_fault >= 0])
        self.sizes = plan.territories["areas"].to_numpy()
        flagged = {
            row
            for fault, territory in zip(plan.faults, self.at_fault, strict=True)
            if territory < 0 or len(fault.rows) != self.sizes[territory]
            for row in fault.rows
        }
        self.flagged = np.array(sorted(flagged), dtype=int)
        self.moved = np.array([] if plan.moved is None else plan.moved.index, dtype=int)
        self.new = np.flatnonzero([] if plan.new is None else plan.new)

        self.complete = every_area or len(plan.areas) <= MOST_DRAWN
        singled_out = np.unique(np.concatenate([self.flagged, self.moved, self.new]))
        self.rows = np.arange(len(plan.areas)) if self.complete else singled_out[:MOST_DRAWN]

    @cached_property
    def colours(self) -> list[str]:
        """Each territory's colour."""
        return territory_colours(self.plan)

    @cached_property
    def areas(self) -> Shapes:
        """The shapes of `rows`, and None for those that have no usable position."""
        located = self.plan.located  # a failed geocode has a geometry, such as (0, 0), but no place
        placed = np.ones(len(self.rows), bool) if located is None else located[self.rows]
        areas = np.full(len(self.rows), None)
        areas[placed] = self._placed(self.plan.areas.geometry.iloc[self.rows[placed]])
        return areas

    @cached_property
    def outlines(self) -> Shapes:
        """Each territory's outline."""
        outlines = self._placed(self.plan.territories)
        seamed = ~shapely.is_valid(outlines)  # the halves of one that the antimeridian cut now touch
        outlines[seamed] = shapely.make_valid(outlines[seamed], method="structure")
        return outlines

    @cached_property
    def routes(self) -> Shapes:
        """Each territory's round as a line in walking direction, or None."""
        if self.plan.routes is None:
            return np.full(len(self.names), None)
        return self._placed(self.plan.routes.set_index("territory").geometry.reindex(self.territories))

    @cached_property
    def depots(self) -> Shapes:
        """The points at which rounds start and end."""
        return self._placed(self.plan.depots)

    @cached_property
    def crossings(self) -> Shapes:
        """The lines across the gaps that hold territories together."""
        return self._placed(self.plan.crossings)

    @cached_property
    def streets(self) -> Shapes:
        """The streets, row for row, unless the plan is too large."""
        return self._placed(self.plan.streets if self.complete else None)

    @cached_property
    def street_names(self) -> NDArray[np.object_]:
        """The name of each of `streets`, or a blank."""
        if self.plan.streets is None or not self.complete:
            return np.empty(0, object)
        return np.array(texts(self.plan.streets["name"]), object)

    @cached_property
    def barriers(self) -> Shapes:
        """The barriers."""
        return self._placed(self.plan.barriers)

    def _placed(self, layer: gpd.GeoDataFrame | gpd.GeoSeries | None) -> Shapes:
        return np.empty(0, object) if layer is None or layer.empty else self.place(layer.geometry)

    def drawn(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """The positions in `areas` of those of `rows` that are drawn."""
        at = np.searchsorted(self.rows, rows)
        inside = at < len(self.rows)
        return np.extract(self.rows[at[inside]] == rows[inside], at[inside])

    def notes(self) -> list[str]:
        """Tell the reader what the picture leaves out."""
        if not self.complete:
            return size_notices(self.plan)
        lost = int((shapely.get_num_coordinates(self.areas) == 0).sum())
        return [f"Not drawn: {counted(lost, 'row')} without a usable position."] if lost else []

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The box around the areas and the outlines."""
        return np.asarray(shapely.total_bounds(np.concatenate([self.outlines, self.areas])))

    @cached_property
    def tiled(self) -> bool:
        """Whether the areas fill their outlines, unlike points, lines and buildings."""
        covered = np.nansum(shapely.area(self.areas))
        return not self.complete or bool(covered > 0.9 * np.nansum(shapely.area(self.outlines)))

    @cached_property
    def anchors(self) -> NDArray[np.float64]:
        """Where each territory's label goes: as far inside it as there is time to find."""
        spots = shapely.point_on_surface(self.outlines)
        if len(spots) <= _MOST_FITTED_LABELS:
            width = np.sqrt(shapely.area(self.outlines))
            solid = (width > 0) & (
                shapely.get_type_id(self.outlines) != shapely.GeometryType.GEOMETRYCOLLECTION
            )
            radii = shapely.maximum_inscribed_circle(self.outlines[solid], width[solid] / 20)
            spots[solid] = shapely.get_point(radii, 0)
        return middles(spots)


def size_notices(plan: PlanData) -> list[str]:
    """Say so if the plan is too large for its areas to be drawn."""
    if len(plan.areas) <= MOST_DRAWN:
        return []
    return [f"The map shows outlines only, as the plan has more than {MOST_DRAWN:,} areas."]


def middles(shapes: Shapes) -> NDArray[np.float64]:
    """The middle of each shape's box; NaN for a missing shape."""
    return np.asarray(shapely.bounds(shapes).reshape(-1, 2, 2).mean(axis=1))


def simplified(shapes: Shapes, tolerance: float) -> Shapes:
    """Drop detail finer than `tolerance`, but let no shape vanish."""
    simpler = shapely.simplify(shapes, tolerance, preserve_topology=False)
    return np.where(shapely.is_empty(simpler), shapes, simpler)


class Runs(NamedTuple):
    """Shapes as runs of vertices: a run is one point, one line or one ring."""

    dimension: NDArray[np.int32]  # per shape: POINT, LINE or POLYGON
    shape: NDArray[np.intp]  # per run, in rising order
    size: NDArray[np.int32]  # per run
    xy: NDArray[np.float64]


def runs(shapes: Shapes) -> Runs:
    """Take shapes apart. A collection keeps its parts of the highest dimension."""
    dimension = shapely.get_dimensions(shapes)
    parts, shape = shapes, np.arange(len(shapes))
    while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        parts, whole = shapely.get_parts(parts, return_index=True)
        shape = shape[whole]
    kept = (shapely.get_dimensions(parts) == dimension[shape]) & (shapely.get_num_coordinates(parts) > 0)
    parts, shape = parts[kept], shape[kept]

    rings, polygon = shapely.get_rings(parts, return_index=True)
    thin = dimension[shape] < POLYGON
    parts, shape = np.concatenate([rings, parts[thin]]), np.concatenate([shape[polygon], shape[thin]])
    order = np.argsort(shape, kind="stable")
    parts = parts[order]
    return Runs(dimension, shape[order], shapely.get_num_coordinates(parts), shapely.get_coordinates(parts))
