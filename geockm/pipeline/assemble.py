"""The parts of all groups, put together as one plan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm.core.problem import NONE, Floats
from geockm.errors import counted, first_few
from geockm.options import STREET_M, Options
from geockm.pipeline import naming
from geockm.pipeline.columns import BEFORE, MOVED_FROM, TERRITORY, namesake, with_columns
from geockm.pipeline.job import Job
from geockm.pipeline.memory import remember
from geockm.pipeline.messages import fault_message
from geockm.pipeline.split import Split
from geockm.pipeline.task import Outcome, Part
from geockm.plan import Fault, Plan


@dataclass(frozen=True)
class Assembly:
    """One part for each group. Until they are sorted by name, territories stand in the order of the parts.

    Attributes
    ----------
    column
        The input's column of territories, if the run started from one.
    searched
        Whether the territories are new, rather than the input's own.
    """

    split: Split
    options: Options
    outcomes: Mapping[int, Outcome]
    parts: Mapping[int, Part]
    column: str | None
    searched: bool

    def plan(self) -> Plan:
        """The plan, with every frame in the input's CRS."""
        job, parts = self.split.job, self.parts.values()
        areas, renamed, notices = with_columns(job.areas.frame, self._columns(), same_plan=self._same_plan)
        groups = self._groups()
        scored = groups.dropna(subset="silhouette")
        return Plan(
            areas=areas,
            territories=self._territories(),
            demand=job.demand(self._street_m),
            ids=job.areas.ids,
            names=job.areas.names,
            lower_bound=int(groups["lower_bound"].sum()),
            distance=float(groups["distance"].sum()),
            silhouette=float(np.average(scored["silhouette"], weights=scored["areas"]))
            if len(scored)
            else None,
            silhouette_sampled=any(part.silhouette_sampled for part in parts),
            crossings=self._crossings(),
            faults=tuple(self._faults()),
            moved=self._moved,
            notices=(*self._notices(), *notices),
            options=remember(job, self.options, renamed),
            sources=job.sources,
            layers=job.layers,
            groups=groups if job.by else None,
            free_postmen=self._free_postmen(),
            distance_error=max(outcome.distance_error for outcome in self.outcomes.values()),
            **{name: layer.geometry for name, layer in job.layers.items()},
        )

    @cached_property
    def _first(self) -> dict[int, int]:
        """Where each group's territories start."""
        sizes = [len(part.verdict.labels) for part in self.parts.values()]
        return dict(zip(self.parts, np.cumsum([0, *sizes[:-1]]).tolist(), strict=True))

    @cached_property
    def _naming(self) -> tuple[pd.Index, np.ndarray]:
        """All names, and each territory's position among them."""
        codes = [self._known(group, part.verdict.labels) for group, part in self.parts.items()]
        order = [self._first[group] + part.order.astype(int) for group, part in self.parts.items()]
        return naming.name_territories(self.split.ties, np.concatenate(codes), np.concatenate(order))

    def _known(self, group: int, labels: np.ndarray) -> np.ndarray:
        """The codes of labels that had a name before the search, and NONE for the others."""
        codes = self.split.codes(group)
        return np.append(codes, NONE)[np.minimum(labels, len(codes))]

    def _position(self, group: int, labels: np.ndarray) -> np.ndarray:
        """Where the territories with these labels stand, and NONE for NONE."""
        found = self._first[group] + np.searchsorted(self.parts[group].verdict.labels, labels)
        return np.where(labels == NONE, NONE, found)

    @cached_property
    def _territory(self) -> np.ndarray:
        """Per area, where its territory stands."""
        territory = np.full(len(self.split.group), NONE)
        for group, part in self.parts.items():
            territory[self.split.rows[group]] = self._position(group, part.labels)
        return territory

    @cached_property
    def _codes(self) -> tuple[np.ndarray, np.ndarray]:
        """Per area, the position among the names of the territory that it had, and that it has."""
        before, after = self.split.ties.before, np.append(self._naming[1], NONE)[self._territory]
        return np.full_like(after, NONE) if before is None else before, after

    @cached_property
    def _moved(self) -> pd.DataFrame | None:
        if self.split.ties.before is None or not self.searched:
            return None
        names, (before, after) = self._naming[0], self._codes
        rows = np.flatnonzero((before != after) & (before != NONE) & (after != NONE))
        return pd.DataFrame({"before": names[before[rows]], "after": names[after[rows]]}, rows)

    @cached_property
    def _street_m(self) -> Floats:
        return street_metres(self.split, self.outcomes)

    @property
    def _from_own_column(self) -> bool:
        return self.column is not None and self.column == namesake(self.split.job.areas.frame, TERRITORY)

    @property
    def _same_plan(self) -> bool:
        return self._from_own_column and not self.searched

    def _columns(self) -> dict[str, object]:
        job, names, (before, after) = self.split.job, self._naming[0], self._codes
        columns: dict[str, object] = {}
        if self._moved is not None and (
            self._from_own_column or namesake(job.areas.frame, TERRITORY) is None
        ):
            columns[BEFORE] = naming.named(names, before)
        # Judging changes no name, not even that of a row without geometry.
        columns[TERRITORY] = naming.named(names, after if self.searched else before)
        if self._moved is not None:
            columns[MOVED_FROM] = naming.named(
                names, np.where((before != after) & (after != NONE), before, NONE)
            )
        if "streets" in job.layers:
            columns[STREET_M] = self._street_m
        return columns

    def _stacked(self, field: str) -> np.ndarray:
        return np.concatenate([getattr(part.verdict, field) for part in self.parts.values()])

    def _territories(self) -> gpd.GeoDataFrame:
        job, parts, (names, codes) = self.split.job, self.parts, self._naming
        load, capacity = self._stacked("load"), self._stacked("capacity")
        capacity = np.where(np.isfinite(capacity), capacity, np.nan)
        table = {
            TERRITORY: names[codes],
            "areas": self._stacked("areas"),
            "postmen": self._stacked("postmen"),
        }
        table |= {"load": load[:, 0], "capacity": capacity[:, 0]}
        table |= {"utilisation": np.fmax.reduce(load / capacity, axis=1), "radius_m": self._stacked("radius")}
        table["centre_x"], table["centre_y"] = np.concatenate([part.centres for part in parts.values()]).T
        for column, name in enumerate(job.demands if len(job.demands) > 1 else ()):
            table |= {f"load_{name}": load[:, column], f"capacity_{name}": capacity[:, column]}
        if "streets" in job.layers:
            table[STREET_M] = np.bincount(self._territory + 1, self._street_m, len(codes) + 1)[1:]
        if job.by:
            title = "group" if job.by.strip().casefold() in {*table, "geometry"} else job.by
            table[title] = job.groups[np.repeat(list(parts), [len(part.outlines) for part in parts.values()])]
        outlines = pd.concat([part.outlines for part in parts.values()], ignore_index=True)
        frame = gpd.GeoDataFrame(table, geometry=outlines.array)
        return frame.iloc[naming.listing_order(names[codes])].reset_index(drop=True)

    def _crossings(self) -> gpd.GeoDataFrame:
        names, codes = self._naming
        at = [
            self._position(group, part.crossings[TERRITORY].to_numpy()) for group, part in self.parts.items()
        ]
        crossings = pd.concat([part.crossings for part in self.parts.values()], ignore_index=True)
        return crossings.assign(territory=names[codes[np.concatenate(at)]])

    def _groups(self) -> pd.DataFrame:
        rows = []
        for part in self.parts.values():
            verdict = part.verdict
            loads = pd.Series(verdict.load[:, 0] / verdict.postmen)
            rows.append(
                {
                    "areas": len(part.labels),
                    "territories": len(loads),
                    "postmen": int(verdict.postmen.sum()),
                    "lower_bound": part.lower_bound,
                    "min_load": loads.min(),
                    "max_load": loads.max(),
                    "distance": verdict.distance,
                    "silhouette": np.nan if part.silhouette is None else part.silhouette,
                }
            )
        return pd.DataFrame(rows, self.split.job.groups[list(self.parts)].rename(self.split.job.by))

    def _faults(self) -> Iterator[Fault]:
        job, names = self.split.job, self._naming[0].tolist()
        for group, part in self.parts.items():
            labels = np.array([breach.label for breach in part.verdict.faults], int)
            for breach, code in zip(part.verdict.faults, self._known(group, labels), strict=True):
                name, rows = None if code == NONE else names[code], self.split.rows[group][breach.areas]
                message = job.within(group) + fault_message(breach, name, rows, job, self.options)
                yield Fault(breach.kind, name, tuple(rows.tolist()), message)
        strays = pd.Series(np.flatnonzero(self.split.group != job.group))
        for code, found in strays.groupby(self._codes[1][strays]):
            owner = job.groups[self.split.ties.owner[code]]
            message = (
                f"Territory {names[code]} belongs to {job.by} {owner}, but "
                f"has {counted(len(found), 'area')} of another: {job.areas.describe(found)}."
            )
            yield Fault("by", names[code], tuple(found.tolist()), message)

    def _free_postmen(self) -> tuple[str, ...]:
        if (roster := self.split.job.roster) is None:
            return ()
        return tuple(roster.names[~roster.names.index.isin(self._naming[1])])

    def _notices(self) -> Iterator[str]:
        job = self.split.job
        yield from job.areas.notices
        yield from job.roster.notices if job.roster else ()
        yield from _per_group(job, self.outcomes)
        for name, total in job.demand(self._street_m).sum().items():
            if total == 0:
                yield f"{name!r} is zero in every area, so it sets no limit. Is it the right column?"
        if self._moved is not None and (new := int(((self._codes[0] == NONE) & job.areas.located).sum())):
            yield f"{counted(new, 'area')} had no territory before; taking one does not count as a move."


def street_metres(split: Split, outcomes: Mapping[int, Outcome]) -> Floats:
    """Every area's share of the streets."""
    metres = np.zeros(len(split.group))
    for group, outcome in outcomes.items():
        if outcome.street_m is not None:
            metres[split.rows[group]] = outcome.street_m
    return metres


def _per_group(job: Job, outcomes: Mapping[int, Outcome]) -> Iterator[str]:
    """The groups' notices, each once."""
    groups: dict[str, list[str]] = {}
    for group, outcome in outcomes.items():
        for notice in outcome.notices:
            groups.setdefault(notice, []).append(job.groups[group])
    for notice, names in groups.items():
        yield f"In {job.by} {first_few(names, len(names))}: {notice}" if job.by else notice
