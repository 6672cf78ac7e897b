"""Distance on the published instances of the capacitated centred clustering problem."""

import re

import pandas as pd

import geockm
from tests.benchmarks import common


def main():
    args = common.arguments(__doc__)
    folder, gaps = args.data / "data" / "literature", []
    common.header("Instance", "Points", "K", "Gap", "Seconds")
    for case in pd.read_csv(folder / "references.csv").itertuples():
        if re.search(args.only, case.name):
            options = {
                "crs": "planar",
                "contiguity": False,
                "objective": "distance",
                "territories": case.k,
                "effort": args.effort,
            }
            plan, seconds = common.timed(
                geockm.assign, folder / f"{case.name}.csv", capacity=case.capacity, **options
            )
            gaps.append(plan.distance / case.distance - 1)
            common.row(case.name, case.n, case.k, f"{gaps[-1]:+.2%}", seconds)
    print(f"\nMean gap {sum(gaps) / len(gaps):+.2%}, worst {max(gaps):+.2%}.")


if __name__ == "__main__":
    main()
