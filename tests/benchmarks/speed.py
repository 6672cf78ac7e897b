"""The whole command with its map on real towns, in turns with another checkout."""

import numpy as np

from tests.benchmarks import common


def main():
    args = common.arguments(__doc__, other=True)
    trees, seconds = (common.TREE, args.other), np.zeros(2)
    for tree in trees:  # so that no figure includes compiling
        common.command(
            "assign", common.TREE / "sample_data" / "areas.geojson", "--capacity", 150, "--force", tree=tree
        )
    common.header("Town", "Territories", "Seconds", "GB", "Other's territories", "Other's seconds", "Ratio")
    for town in common.towns(args):
        this, other = (common.assign(town, "--effort", args.effort, tree=tree) for tree in trees)
        seconds += this["seconds"], other["seconds"]
        common.row(
            *(town.set, this["territories"], this["seconds"], this["gigabytes"]),
            *(other["territories"], other["seconds"], f"{this['seconds'] / other['seconds']:.2f}"),
        )
    common.row("Sum", "", seconds[0], "", "", seconds[1], f"{seconds[0] / seconds[1]:.2f}")


if __name__ == "__main__":
    main()
