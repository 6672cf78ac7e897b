"""The figures and faults of a plan, from the verdicts on its groups."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from geockm.core.problem import Bools
from geockm.inputs.column_lookup import fold, natural_order
from geockm.options import STREET_M
from geockm.pipeline import messages
from geockm.pipeline.group_steps import Drawing, GroupEvaluation
from geockm.pipeline.grouping import Grouping
from geockm.pipeline.naming import name_territories
from geockm.pipeline.plan_columns import TERRITORY
from geockm.plan_data import PlanData


class Evaluation:
    """A plan without its shapes: `labels`, `territories` and `faults` are as in `PlanData`."""

    def __init__(self, grouping: Grouping, groups: Mapping[int, GroupEvaluation]) -> None:
        self.grouping, self.groups = grouping, groups
        self.naming = name_territories(grouping, groups)
        # Judging changes no name, not even that of a row without geometry.
        self.labels = self.naming.of(self.naming.after if grouping.searching else self.naming.before)
        self.street_m = grouping.gathered({group: found.street_m for group, found in groups.items()})
        self.group_column: str | None = None
        self.territories = self._table()
        self.faults = tuple(messages.faults(grouping, groups, self.naming))

    def among(self, names: Collection[object]) -> dict[int, Bools]:
        """Per group, which areas lie in the territories with these names."""
        codes = np.flatnonzero(self.naming.names.astype("str").isin(list(map(str, names))))
        return {group: np.isin(self.naming.after[rows], codes) for group, rows in self.grouping.rows.items()}

    def drawing(self, groups: Mapping[int, Drawing]) -> Drawing:
        """The groups' drawings as one, by the territories' names."""

        def joined(layers: tuple[pd.DataFrame, ...]) -> pd.DataFrame:
            codes = [self.naming.code_of[g][layer.index] for g, layer in zip(groups, layers, strict=True)]
            return pd.concat(layers).set_axis(self.naming.names[np.concatenate(codes)].rename(TERRITORY))

        return Drawing(*map(joined, zip(*groups.values(), strict=True)))

    def redrawn(self, earlier: PlanData, fresh: Drawing, changed: Collection[str]) -> Drawing:
        """The shapes of an `earlier` plan, with `fresh` ones for the territories that have `changed`."""

        def merged(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
            kept = old[~old[TERRITORY].astype("str").isin(changed)]
            return pd.concat([kept.astype({TERRITORY: new.index.dtype}).set_index(TERRITORY)[list(new)], new])

        return Drawing(*map(merged, (earlier.territories, earlier.crossings), fresh))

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
        if inputs.by:
            self.group_column = title = (
                "group" if fold(inputs.by) in map(fold, [*table, "geometry"]) else inputs.by
            )
            table[title] = inputs.groups[list(self.groups)].repeat(
                [len(g.centres) for g in self.groups.values()]
            )
        order = names.argsort() if names.dtype.kind == "i" else natural_order(names)
        return pd.DataFrame(table).iloc[order].reset_index(drop=True)
