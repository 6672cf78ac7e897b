"""The working day: the rows of rounds.csv, others with depots and speeds of their own, and 200,000 doors.

Plans are walked by score_rounds.py. With --peer, PyVRP gets the same distances and ten times our CPU time.
"""

import json
import re
import resource
import runpy
import sys
import time

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from tests.benchmarks.common import TREE, arguments, command, header, percent, row, scratch

COLUMNS = ["town", "depot_lon", "depot_lat", "door", "speed", "depot_speed", "day"]
OTHERS = [
    ("lauf", 11.2650, 49.5170, 45, 4, 4, 240),
    ("bayreuth", 11.5450, 50.0050, 20, 5, 40, 420),
    ("generated", 10.05, 50.05, 25, 4.5, 25, 360),
]
MOST_FOR_PEER = 6000
"""PyVRP keeps every pair of doors several times over."""


def generated():
    """A crooked grid of blocks 90 m wide, with a fifth of its streets missing, and doors along the rest."""
    rng, doors, side = np.random.default_rng(0), 200_000, 110
    corner = np.stack(np.meshgrid(*[np.arange(side) * 90.0] * 2), axis=2) + rng.normal(0, 12, (side, side, 2))
    across = np.stack([corner[:, :-1], corner[:, 1:]], axis=2).reshape(-1, 2, 2)
    along = np.stack([corner[:-1], corner[1:]], axis=2)
    ends = np.r_[across, along[(rng.random(along.shape[:2]) < 0.6) | (np.arange(side) == 0)]]
    start, end = ends[rng.integers(len(ends), size=doors)].transpose(1, 0, 2)
    xy = start + rng.uniform(0.1, 0.9, (doors, 1)) * (end - start) + rng.normal(0, 4, (doors, 2))
    plane = "+proj=laea +lat_0=50 +lon_0=10 +datum=WGS84"
    files = scratch("doors.gpkg"), scratch("streets.gpkg")
    gpd.GeoDataFrame({"demand": np.ones(doors)}, geometry=shapely.points(xy), crs=plane).to_crs(4326).to_file(
        files[0]
    )
    gpd.GeoSeries(shapely.linestrings(ends), crs=plane).to_crs(4326).to_file(files[1])
    return files


def nearest_first(tenths, door, day):
    """Rounds, as lists of doors, that always go on to the nearest door while the day lasts."""
    left, rounds, here, spent = np.arange(1, len(tenths)), [[]], 0, 0
    while len(left):
        following = left[tenths[here, left].argmin()]
        if spent + tenths[here, following] + door + tenths[following, 0] > day:
            rounds, here, spent = [*rounds, []], 0, 0
        rounds[-1].append(following - 1)
        left, here, spent = left[left != following], following, spent + tenths[here, following] + door
    return rounds


def peer(case, streets, seconds):
    """PyVRP's postmen and minutes of travel after so many CPU seconds.

    Left to its defaults it needs a third more postmen: it starts from random rounds, seldom empties one, and
    begins with a penalty for overtime that allows none. So it gets a sensible start and a mild penalty,
    and in each quarter of its time a postman fewer, until that fails.
    """
    import pyvrp

    metres = streets.between(np.r_[streets.depot, streets.node])
    speed = np.full(metres.shape, float(case.speed))
    speed[0] = speed[:, 0] = case.depot_speed
    tenths, day, door = (
        np.rint(36 * metres / speed).astype(np.int64),
        round(600 * case.day),
        round(10 * case.door),
    )
    clients = [pyvrp.Client(place, service_duration=door) for place in range(1, len(metres))]
    places = [pyvrp.Location(0, 0) for _ in metres]
    mild = pyvrp.SolveParams(penalty=pyvrp.PenaltyParams(max_penalty=30))

    def improved(rounds, seconds):
        postmen = pyvrp.VehicleType(len(rounds), fixed_cost=day, shift_duration=day)
        data = pyvrp.ProblemData(places, clients, [pyvrp.Depot(0)], [postmen], [tenths], [tenths])
        start, end = pyvrp.Solution(data, rounds), time.process_time() + seconds
        found = pyvrp.solve(
            data, lambda _: time.process_time() > end, params=mild, initial_solution=start
        ).best
        rounds = [[stop.idx for stop in route if stop.is_client()] for route in found.routes()]
        return (sorted(rounds, key=len), found.distance() / 600) if found.is_feasible() else None

    best, may_shrink = improved(nearest_first(tenths, door, day), seconds / 4), True
    for _ in range(3):
        found = improved(best[0][may_shrink:], seconds / 4)
        best, may_shrink = found or best, may_shrink and found is not None
    return len(best[0]), best[1]


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    with_peer = "--peer" in sys.argv
    sys.argv = [word for word in sys.argv if word != "--peer"]
    given = arguments(__doc__)
    judge = runpy.run_path(given.data / "score_rounds.py")
    cases = pd.concat([pd.read_csv(given.data / "rounds.csv"), pd.DataFrame(OTHERS, columns=COLUMNS)])
    sample = TREE / "sample_data"  # is planned first, so that no figure includes compiling
    place = "--streets", sample / "streets.geojson", "--depot", sample / "depot.geojson"
    command("assign", sample / "addresses.csv", *place, "--door", 30, "--day", 300, "--force")
    header(
        *("Town, day", "Postmen", "Target", "Bound", "Travel, min", "Over target", "Distance over most"),
        *(
            "Days, min",
            "Split stretches",
            "Seconds",
            "CPU seconds",
            "GB",
            *["PyVRP", "Its travel"] * with_peer,
        ),
    )
    for case in cases.itertuples():
        if not re.search(given.only, name := f"{case.town} {case.day}"):
            continue
        towns, depot = given.data / "data" / "towns", (case.depot_lon, case.depot_lat)
        files = [towns / f"{case.town}_{kind}.gpkg" for kind in ("addresses", "streets")]
        doors, lines = generated() if case.town == "generated" else files
        plan, before = scratch(f"{name}.gpkg"), cpu_seconds()
        limits = (
            "--door",
            case.door,
            "--speed",
            case.speed,
            "--depot-speed",
            case.depot_speed,
            "--day",
            case.day,
        )
        place = "--streets", lines, "--depot={},{}".format(*depot)
        summary = command("assign", doors, *place, *limits, "--effort", given.effort, "-o", plan)
        cpu = cpu_seconds() - before

        minutes = pd.Series([each["minutes"] for each in summary["per_territory"]])
        areas = gpd.read_file(plan, layer="areas")
        travel, others = minutes.sum() - len(areas) * case.door / 60, ()
        if case.town != "generated":  # the judge searches the whole town from every door
            streets = judge["Streets"](gpd.read_file(lines), areas, depot)
            score = judge["score_rounds"](
                areas, streets, np.full(len(areas), case.door), case.speed, case.depot_speed
            )
            assert score["longest_day"] <= case.day * judge["SLACK"], json.dumps(score)
            assert abs(score["travel_minutes"] / travel - 1) < 0.005, json.dumps(score)
            others = peer(case, streets, 10 * cpu) if with_peer and len(areas) <= MOST_FOR_PEER else ()
        target = ("", "", "")
        if pd.notna(case.target_postmen):
            over = percent(travel, case.target_travel), percent(summary["distance"], case.most_distance)
            target = int(case.target_postmen), *over
        row(
            *(name, len(minutes), target[0], summary["lower_bound"], travel, *target[1:]),
            *(f"{minutes.min():.0f} to {minutes.max():.0f}", summary["split_stretches"]),
            *(summary["seconds"], cpu, summary["gigabytes"], *others),
        )


if __name__ == "__main__":
    main()
