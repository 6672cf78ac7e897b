"""Fewest territories on real towns beside METIS, and the least distance for a given number."""

from tests.benchmarks import common, peers


def main():
    args = common.arguments(__doc__)
    judge, effort = common.load_judge(args.data), ("--effort", args.effort)
    common.header(
        *("Town", "Areas", "Total ÷ capacity", "Lower bound", "geockm", "METIS", "Spread against METIS"),
        *("Given K", "Distance against reference"),
    )
    for town in common.towns(args):
        areas, fewest = common.judged(judge, town, *effort)
        _, given = common.judged(
            judge, town, *effort, "--territories", town.at_territories, "--objective", "distance"
        )
        beside = peers.NO_PLAN, "-"
        if metis := peers.metis(areas, town):
            count, spread = len(metis[1].labels), fewest["distance"] * fewest["territories"] ** 0.5
            beside = count, common.percent(spread, metis[1].distance * count**0.5)
        common.row(
            *(town.set, len(areas), town.bound, fewest["lower_bound"], fewest["territories"], *beside),
            *(town.at_territories, common.percent(given["distance"], town.target_distance)),
        )


if __name__ == "__main__":
    main()
