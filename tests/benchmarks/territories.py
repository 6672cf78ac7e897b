"""Fewest territories and least distance on real towns, beside METIS and the plain method."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm import core, geometry
from tests.benchmarks import common, peers

_PLAIN_UP_TO = 3100  # areas; the plain method takes minutes beyond


def judged(score, town, *options):
    """Run the command, and see that the independent judge finds the same valid plan."""
    output = common.scratch("plan.gpkg")
    summary = common.command(
        "assign",
        town.path,
        "--demand",
        town.demand,
        "--capacity",
        town.capacity,
        "-o",
        output,
        "--force",
        *options,
    )
    areas = gpd.read_file(output, layer="areas")
    verdict = score(areas, areas["territory"], areas[town.demand], town.capacity)
    assert verdict["valid"]
    assert verdict["territories"] == summary["territories"]
    assert np.isclose(verdict["distance"], summary["distance"], rtol=1e-3)
    return summary


def plain_result(problem):
    if len(problem.xy) > _PLAIN_UP_TO:
        return "not run"
    labels = peers.plain_method(problem.xy, problem.demand[:, 0], problem.capacity[0])
    if labels is None:
        return "no plan"
    verdict = core.judge(problem, labels)
    return f"{len(verdict.labels)}, {len(verdict.faults)} in pieces"


def main():
    args = common.arguments(__doc__)
    score, towns = common.load_judge(args.data).score, pd.read_csv(args.data / "targets.csv")
    towns["path"] = [common.real(args.data.resolve(), name) for name in towns["set"]]
    common.header(
        *(
            "Town",
            "Areas",
            "Plain bound",
            "Lower bound",
            "geockm",
            "METIS",
            "Plain method",
            "Spread against METIS",
        ),
        *("Seconds", "GB", "Given K", "Distance against reference", "Fewest against given"),
    )
    for town in towns.itertuples():
        if not re.search(args.only, town.set):
            continue
        fewest = judged(score, town, "--effort", args.effort)
        given = judged(score, town, "--effort", args.effort, "--territories", town.at_territories, "--no-map")
        areas = gpd.read_file(town.path)
        ground = geometry.prepare(areas.geometry)
        problem = core.Problem(
            ground.xy, areas[[town.demand]].to_numpy(float), np.array([town.capacity]), ground.links
        )
        metis = peers.metis(problem)
        spread = fewest["distance"] * fewest["territories"] ** 0.5
        common.row(
            *(
                town.set,
                len(areas),
                town.bound,
                fewest["lower_bound"],
                fewest["territories"],
                len(metis.labels),
            ),
            *(plain_result(problem), common.percent(spread, metis.distance * len(metis.labels) ** 0.5)),
            *(fewest["seconds"], fewest["gigabytes"], town.at_territories),
            *(
                common.percent(given["distance"], town.target_distance),
                common.percent(fewest["distance"], given["distance"]),
            ),
        )


if __name__ == "__main__":
    main()
