"""What each limit and command costs beside a plain assign, on London and on 100,000 points."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd

from tests.benchmarks import common, generated


def prepare(areas, capacity):
    """Save the areas with what each feature needs, and a roster."""
    rng, centre = np.random.default_rng(0), areas.geometry.to_crs(areas.estimate_utm_crs()).centroid
    crew = int(areas["demand"].sum() / capacity)
    areas["parcels"] = rng.poisson(areas["demand"] / 4)
    areas["depot"] = np.where(areas.index % (len(areas) // 50) == 0, "D" + areas.index.astype(str), None)
    pairs = centre.sindex.nearest(centre.iloc[::20], exclusive=True, return_all=False)
    areas["pair"] = (
        pd.Series(np.r_[pairs[0], pairs[0]], np.r_[20 * pairs[0], pairs[1]]).groupby(level=0).first()
    )
    areas.to_file(common.scratch("areas.gpkg"))
    drifted = areas.assign(demand=areas["demand"] * rng.normal(1, 0.05, len(areas)))
    drifted.to_file(common.scratch("drifted.gpkg"))
    roster = pd.DataFrame({"name": [f"P{i}" for i in range(2 * crew)]})
    roster.assign(capacity=np.where(roster.index % 3, 0.6, 1) * capacity).to_csv(
        common.scratch("roster.csv"), index=False
    )
    return crew


def main():
    args = common.arguments(__doc__)
    london = gpd.read_file(common.real(args.data, "london_oa")).rename(columns={"population": "demand"})
    common.header("Input", "Command", "Lower bound", "Territories", "Seconds", "Times plain")
    for name, areas, capacity, radius in (
        ("London", london, 8000, 2000),
        ("Points", generated.addresses(100_000), 900, 3000),
    ):
        if not re.search(args.only, name):
            continue
        crew, limit, plain = prepare(areas, capacity), f"--capacity {capacity}", None
        for line in (
            f"assign areas.gpkg {limit} -o plan.gpkg",
            "check plan.gpkg",
            f"replan drifted.gpkg {limit} --from plan.gpkg",
            f"sweep areas.gpkg {limit},{capacity * 1.2:.0f}",
            f"assign areas.gpkg --territories {crew}",
            f"assign areas.gpkg --capacity demand={capacity} --capacity parcels={capacity * 0.27:.0f}",
            f"assign areas.gpkg {limit} --balance 5",
            f"assign areas.gpkg {limit} --max-radius {radius}",
            "assign areas.gpkg --roster roster.csv",
            f"assign areas.gpkg {limit} --lock depot",
            f"assign areas.gpkg {limit} --together pair",
        ):
            words = line.split()
            extra = [] if words[0] == "check" else ["--effort", args.effort, "--force"]
            done = common.command(*words, *extra, *["--no-map"] * (words[0] in ("assign", "replan")))
            first = done.get("rows", [done])[0]
            seconds = done["seconds"] / len(done.get("rows", [done]))
            plain = plain or seconds
            common.row(
                name, f"`{line}`", first["lower_bound"], first["territories"], seconds, seconds / plain
            )


if __name__ == "__main__":
    main()
