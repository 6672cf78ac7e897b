"""Borders on real towns against their targets, and beside METIS with border lengths as edge weights."""

from tests.benchmarks import common, peers


def main():
    args = common.arguments(__doc__)
    judge, effort = common.load_judge(args.data), ("--effort", args.effort)
    common.header(
        *("Town", "Territories", "Border, km", "Against target", "Distance, km", "Against most"),
        *("METIS's count", "Its border, km", "geockm's at that count, km"),
    )
    for town in common.towns(args, "borders.csv"):
        areas, summary = common.judged(judge, town, *effort)
        border, beside = judge.borders(areas, areas["territory"])["border"], (peers.NO_PLAN, "-", "-")
        if metis := peers.metis(areas, town, borders=True):
            count = len(metis[1].labels)
            ours = common.judged(judge, town, *effort, "--territories", count)[0]["territory"]
            beside = count, *(judge.borders(areas, labels)["border"] / 1000 for labels in (metis[0], ours))
        common.row(
            *(town.set, summary["territories"], border / 1000, common.percent(border, town.target_border)),
            *(summary["distance"] / 1000, common.percent(summary["distance"], town.most_distance), *beside),
        )


if __name__ == "__main__":
    main()
