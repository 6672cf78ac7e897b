"""Areas that a replan moves after each demand drifts by 5% (normal), beside a fresh assign."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import geockm
from tests.benchmarks import common

_SEEDS = 3


def moved_share(before, after):
    """The share of areas that change territory, with the new territories named as kindly as possible."""
    overlap = pd.crosstab(before, after).to_numpy()
    return 1 - overlap[linear_sum_assignment(-overlap)].sum() / len(before)


def main():
    args = common.arguments(__doc__)
    common.header("Town", "Territories before", "After", "Moved by replan", "Moved by a fresh assign")
    for town in pd.read_csv(args.data / "targets.csv").itertuples():
        if not re.search(args.only or "chicago|nyc|denver", town.set):
            continue
        areas = gpd.read_file(common.real(args.data, town.set))
        options = {"demand": town.demand, "capacity": town.capacity, "effort": args.effort}
        for count in (None, town.at_territories):
            plan, replans = geockm.assign(areas, territories=count, **options), []
            for seed in range(_SEEDS):
                drifted = plan.areas.copy()
                drifted[town.demand] = drifted[town.demand] * np.random.default_rng(seed).normal(
                    1, 0.05, len(areas)
                )
                replans.append(geockm.replan(drifted, **options))
            common.row(
                *(town.set, plan.n_territories, ", ".join(str(new.n_territories) for new in replans)),
                ", ".join(f"{(new.labels != plan.labels).mean():.1%}" for new in replans),
                f"{moved_share(plan.labels, geockm.assign(drifted, **options).labels):.0%}",
            )


if __name__ == "__main__":
    main()
