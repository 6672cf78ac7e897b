"""The whole command, without a map, on large generated inputs."""

import re

import geopandas as gpd
from scipy.spatial import Delaunay

from tests.benchmarks import common, generated


def bare_libraries(path):
    """Only read, triangulate and write, for comparison."""
    areas = gpd.read_file(path)
    Delaunay(areas.get_coordinates().to_numpy() - generated.ORIGIN)
    areas.to_file(common.scratch("bare.gpkg"))


def along_streets(n):
    areas, streets = generated.street_grid(n)
    streets.to_file(common.scratch("streets.gpkg"))
    return areas


CASES = [
    ("100,000 points", lambda: generated.addresses(100_000), "--capacity 900"),
    ("1,000,000 points", lambda: generated.addresses(1_000_000), "--capacity 900"),
    ("1,000,000 points, five territories", lambda: generated.addresses(1_000_000), "--territories 5"),
    ("100,000 points, three to a territory", lambda: generated.addresses(100_000), "--count --capacity 3"),
    (
        "1,000,000 points, three to a territory",
        lambda: generated.addresses(1_000_000),
        "--count --capacity 3",
    ),
    ("1,000,000 points, Zipf demands", lambda: generated.zipf(1_000_000), "--capacity 400"),
    ("250,000 polygons", lambda: generated.parcels(500), "--capacity 900"),
    ("200,000 points, ignoring their streets", lambda: along_streets(200_000), "--capacity 900"),
    (
        "200,000 points, along their streets",
        lambda: along_streets(200_000),
        "--capacity 900 --streets streets.gpkg",
    ),
    (
        "3,000,000 points in 300 offices",
        lambda: generated.country(300, 10_000),
        "--capacity 900 --by office --effort fast",
    ),
]


def main():
    args = common.arguments(__doc__, data=False)
    path = common.scratch("areas.gpkg")
    common.header("Input", "Options", "Lower bound", "Territories", "Seconds", "GB")
    for name, make, options in CASES:
        if not re.search(args.only, name):
            continue
        make().to_file(path)
        effort = [] if "--effort" in options else ["--effort", args.effort]
        done = common.command("assign", path, "--no-map", "--force", *effort, *options.split())
        common.row(
            name, f"`{options}`", done["lower_bound"], done["territories"], done["seconds"], done["gigabytes"]
        )
        if name == "1,000,000 points":
            common.row(
                "The same, only read, triangulated and written",
                "",
                "",
                "",
                common.timed(bare_libraries, path)[1],
                "",
            )


if __name__ == "__main__":
    main()
