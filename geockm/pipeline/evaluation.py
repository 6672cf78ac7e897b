"""The figures and faults of a plan, from the verdicts on its groups."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from geockm.core.problem import NONE, Bools
from geockm.inputs.column_lookup import fold, natural_order
from geockm.options import STREET_M
from geockm.pipeline import messages
from geockm.pipeline.group_steps import Drawing, GroupEvaluation
from geockm.pipeline.grouping import Grouping
from geockm.pipeline.naming import name_territories
from geockm.pipeline.plan_columns import TERRITORY
from geockm.plan_data import PlanData


class Evaluation:
    """A plan without its shapes: `labels`, `territories` and `faults` are as in `PlanData`.

    So are the areas' `stop` and, if the work is `timed`, their `minute`. Both are None without streets.
    """

    def __init__(self, grouping: Grouping, groups: Mapping[int, GroupEvaluation], *, timed: bool) -> None:
        self.grouping, self.groups = grouping, groups
        self.naming = name_territories(grouping, groups)
        # Judging changes no name, not even that of a row without geometry.
        self.labels = self.naming.of(self.naming.after if grouping.searching else self.naming.before)
        self.street_m = grouping.gathered({group: found.street_m for group, found in groups.items()})
        self.stop = self.minute = None
        if rounds := {group: found.verdict.rounds for group, found in groups.items() if found.verdict.rounds}:
            stop = pd.array(grouping.gathered({group: each.stop for group, each in rounds.items()}), "Int64")
            stop[self.naming.after == NONE] = pd.NA
            self.stop = stop if stop.isna().any() else stop.to_numpy("int64")
            minute = grouping.gathered({group: each.arrival for group, each in rounds.items()})
            self.minute = np.where(stop.isna(), np.nan, minute.round(2)) if timed else None
        self.rounds = list(rounds.values())
        self.group_column: str | None = None
        self.territories = self._table()
        row = {name: row for row, name in enumerate(self.territories[TERRITORY].tolist())}
        faults = messages.faults(grouping, groups, self.naming, timed=timed)
        self.faults = tuple(sorted(faults, key=lambda fault: row.get(fault.territory, NONE)))

    def among(self, names: Collection[object]) -> dict[int, Bools]:
        """Per group, which areas lie in the territories with these names."""
        codes = np.flatnonzero(self.naming.names.astype("str").isin(list(map(str, names))))
        return {group: np.isin(self.naming.after[rows], codes) for group, rows in self.grouping.rows.items()}

    def drawing(self, groups: Mapping[int, Drawing]) -> Drawing:
        """The groups' drawings as one, by the territories' names."""

        def joined(layers: tuple[pd.DataFrame, ...]) -> pd.DataFrame | None:
            if layers[0] is None:
                return None
            codes = [self.naming.code_of[g][layer.index] for g, layer in zip(groups, layers, strict=True)]
            return pd.concat(layers).set_axis(self.naming.names[np.concatenate(codes)].rename(TERRITORY))

        return Drawing(*map(joined, zip(*groups.values(), strict=True)))

    def redrawn(self, earlier: PlanData, fresh: Drawing, changed: Collection[str]) -> Drawing:
        """The shapes of an `earlier` plan, with `fresh` ones for the territories that have `changed`."""

        def merged(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame | None:
            if new is None:
                return None
            names = pd.Index(old[TERRITORY])
            kept = ~names.astype("str").isin(changed)
            return pd.concat([old.loc[kept, list(new)].set_axis(names[kept].astype(new.index.dtype)), new])

        return Drawing(
            *map(merged, (earlier.territories, earlier.crossings, earlier.routes), fresh, strict=True)
        )

    def _table(self) -> pd.DataFrame:
        def stacked(figure: str) -> np.ndarray:
            return np.concatenate([getattr(found.verdict, figure) for found in self.groups.values()])

        inputs, naming = self.grouping.inputs, self.naming
        names, load, capacity = naming.names[naming.used], stacked("load"), stacked("capacity")
        capacity[np.isinf(capacity)] = np.nan
        x, y = np.concatenate([found.centres for found in self.groups.values()]).T
        table = {
            TERRITORY: names,
            "areas": stacked("areas"),
            "postmen": stacked("postmen"),
            "load": load[:, 0],
            "capacity": capacity[:, 0],
            "utilisation": np.fmax.reduce(load / capacity, axis=1),
            "radius_m": stacked("radius"),
            "centre_x": x,
            "centre_y": y,
        }
        for column, name in enumerate(inputs.demands if len(inputs.demands) > 1 else ()):
            table |= {f"load_{name}": load[:, column], f"capacity_{name}": capacity[:, column]}
        if "streets" in inputs.layers:
            table[STREET_M] = np.bincount(naming.after + 1, self.street_m)[naming.used + 1]
            for figure in ("walk_m", "depot_m", *(["minutes"] if self.minute is not None else [])):
                table[figure] = np.concatenate([getattr(rounds, figure) for rounds in self.rounds])
        if "minutes" in table:
            table["day"] = np.where(np.isinf(day := stacked("day")), np.nan, day)
            table["utilisation"] = np.fmax(table["utilisation"], table["minutes"] / table["day"])
        if inputs.by:
            taken = fold(inputs.by) in map(fold, [*table, "geometry"])
            self.group_column = "group" if taken else inputs.by
            sizes = [len(found.centres) for found in self.groups.values()]
            table[self.group_column] = inputs.groups[list(self.groups)].repeat(sizes)
        order = names.argsort() if names.dtype.kind == "i" else natural_order(names)
        return pd.DataFrame(table).iloc[order].reset_index(drop=True)
