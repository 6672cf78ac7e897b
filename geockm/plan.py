"""A plan as users get it, with the methods that show and save it."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

lazy import folium
lazy from matplotlib.axes import Axes

from geockm import report
from geockm.plan_data import PlanData
lazy from geockm.outputs.maps import write_handouts, write_map
lazy from geockm.outputs.printing.stills import plot
lazy from geockm.outputs.saving.plan_files import Written, write_plan
lazy from geockm.outputs.web import explore


class Plan(PlanData):
    """Every area with its territory. `PlanData` lists the frames and figures."""

    @classmethod
    def of(cls, data: PlanData) -> Self:
        """The plan that holds this data."""
        return cls(**vars(data))

    def as_text(self) -> str:
        """The plan's figures and faults, as the command prints them."""
        return report.as_text(self)

    def summary(self) -> str:
        """The plan's figures, faults and notices as a few lines of text."""
        return "\n\n".join([self.as_text(), *(f"Note: {notice}" for notice in self.notices)])

    def to_dict(self) -> dict[str, Any]:
        """The plan's figures and faults in JSON's types, as ``--json`` prints them."""
        return report.as_dict(self)

    def explore(self, tiles: str | None = None) -> folium.Map:
        """The interactive map. `tiles` is a background's name or URL, or ``"none"``."""
        return explore(self, tiles=tiles)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the territories with matplotlib, on `ax` or on a new figure."""
        return plot(self, ax)

    def to_file(self, path: str | PathLike[str], *, force: bool = False) -> Written:
        """Save the plan as ``.gpkg``, ``.geojson``, ``.shp``, ``.parquet``, ``.csv`` or ``.xlsx``.

        A file that is not geockm's, or has been edited, is kept unless `force`; an input always is.

        Returns
        -------
        Written
            The `paths` of the files, and `notices` of what the format made necessary.
        """
        return write_plan(self, Path(path).expanduser(), force=force)

    def to_map(
        self, path: str | PathLike[str], *, tiles: str | None = None, force: bool = False
    ) -> list[str]:
        """Save the map as ``.html``, or as a still ``.png``, ``.svg`` or ``.pdf``, and return any notices."""
        return list(write_map(self, Path(path).expanduser(), tiles=tiles, force=force))

    def to_handouts(
        self, path: str | PathLike[str], *, only: Sequence[object] = (), force: bool = False
    ) -> list[str]:
        """Save maps and lists for all postmen or `only` some, as ``.pdf`` or ``.gpx``; return any notices."""
        return write_handouts(self, Path(path).expanduser(), only=only, force=force)

    def __repr__(self) -> str:
        return f"<Plan areas={len(self.areas)} postmen={self.postmen} faults={len(self.faults)}>"

    def _repr_html_(self) -> str:
        return report.as_html(self)
