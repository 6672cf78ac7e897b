"""What streets and barriers change, and what a second core gains for --by."""

import geopandas as gpd

import geockm
from tests.benchmarks import common
from tests.geometry.walker import unwalkable

PLACES = [
    ("krems", 30, [(), ("streets",)]),
    ("liechtenstein", 40, [(), ("barriers",), ("streets",), ("streets", "barriers")]),
]


def streets(data, effort):
    common.header("Place", "Planned with", "Lower bound", "Territories", "Not walkable", "Seconds")
    for place, capacity, choices in PLACES:
        network = gpd.read_file(common.real(data, f"{place}_streets"))
        for layers in choices:
            given = {layer: common.real(data, f"{place}_{layer}") for layer in layers}
            given |= {"count": True, "capacity": capacity, "effort": effort}
            plan, seconds = common.timed(geockm.assign, common.real(data, f"{place}_buildings"), **given)
            stranded = len(unwalkable(plan.areas, plan.labels, network))
            common.row(
                place, " and ".join(layers) or "neither", plan.lower_bound, plan.postmen, stranded, seconds
            )


def boroughs(data, effort):
    common.header("Cores", "Lower bound", "Territories", "Distance, km", "Seconds")
    london = gpd.read_file(common.real(data, "london_oa"))
    for cores in (1, 2):
        options = {
            "demand": "population",
            "capacity": 8000,
            "by": "borough",
            "effort": effort,
            "n_jobs": cores,
        }
        plan, seconds = common.timed(geockm.assign, london, **options)
        common.row(cores, plan.lower_bound, plan.postmen, plan.distance / 1000, seconds)


if __name__ == "__main__":
    args = common.arguments(__doc__)
    streets(args.data, args.effort)
    print()
    boroughs(args.data, args.effort)
