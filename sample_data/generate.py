"""Write the files of Millbrook, an invented town: ``python sample_data/generate.py [FOLDER]``.

Main roads and a river cut the town into quarters, and side streets cut those into blocks, which
are small in the centre and large at the edge. A block's demand is its number of addresses.
"""

import sys
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.cluster.hierarchy import DisjointSet
from shapely.ops import split

PLANE = "+proj=laea +lat_0=52.93 +lon_0=-0.22 +datum=WGS84"
RIVER_WIDTH = 56
ADDRESSES = 1730
BRIDGES = (-620, 60, 780)
DEPOT = (620, 330)
STRAIGHT_ON = np.cos(np.radians(35))

FIRST_WORDS = """Abbey Alder Ash Baker Barley Beech Bell Birch Bridge Brook Castle Cedar Chapel Cherry
Church Clover Cooper Corn Elm Fern Forge Garden Hazel Heron Holly Ivy King Lark Lime Linden Maple Market
Mason Meadow Mill Oak Orchard Park Poplar Queen Reed Rose Rowan School Swan Tanner Weaver Willow"""
LAST_WORDS = "Close Court End Gardens Green Place Row Square Terrace Yard"
STREET_WORDS = "Avenue Drive Hill Lane Road Street Walk Way"
CREW = {
    "Amara": 170, "Ben": 170, "Chloe": 150, "Dmitri": 150, "Elif": 150, "Farah": 150, "Gareth": 150,
    "Hana": 150, "Iris": 150, "Jonas": 150, "Kofi": 120, "Lucia": 120, "Mei": 90, "Noah": 90,
}  # fmt: skip


def ring(radius: float, phase: float) -> shapely.Polygon:
    """A lopsided circle around the market place."""
    angle = np.linspace(0, 2 * np.pi, 22, endpoint=False)
    reach = radius * (1 + 0.09 * np.sin(3 * angle + phase) + 0.06 * np.sin(5 * angle + 2 * phase))
    return shapely.Polygon(np.column_stack([1.2 * reach * np.cos(angle), 0.88 * reach * np.sin(angle)]))


def river_line() -> shapely.LineString:
    """The middle of the river, which passes south of the market place."""
    x = np.linspace(-2000, 2000, 81)
    return shapely.LineString(np.column_stack([x, 0.2 * x - 240 + 130 * np.sin(x / 300 + 2.4)]))


def quarters(rng: np.random.Generator) -> list[shapely.Polygon]:
    """The land between the ring roads, the roads out of town and the river."""
    angles = np.linspace(0, 2 * np.pi, 7, endpoint=False) + rng.uniform(0, 0.35, 7)
    spokes = [shapely.LineString([(0, 0), (2500 * np.cos(a), 2500 * np.sin(a))]) for a in angles]
    roads = shapely.union_all([*spokes, ring(560, 0.4).exterior, ring(1000, 1.1).exterior])
    land = ring(1400, 1.6) - river_line().buffer(RIVER_WIDTH / 2)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(roads | land.boundary)))
    return [face for face in faces if land.contains(face.point_on_surface())]


def cut(land: shapely.Polygon, size: float, rng: np.random.Generator) -> Iterator[shapely.Polygon]:
    """Halve land across its length until the pieces are `size` times that of a block there."""
    middle = np.array(land.centroid.coords[0])
    if land.area < size * (66 + 0.115 * np.hypot(*middle)) ** 2 * rng.uniform(0.8, 1.5):
        yield land
        return
    sides = np.diff(land.oriented_envelope.exterior.coords[:3], axis=0)
    across, along = sides[np.argsort(np.hypot(*sides.T))]
    middle += along * rng.uniform(-0.09, 0.09)
    across += along * rng.uniform(-0.05, 0.05)
    for half in split(land, shapely.LineString([middle - 2 * across, middle + 2 * across])).geoms:
        yield from cut(half, size, rng)


def bend(xy: np.ndarray) -> np.ndarray:
    """Bend the whole town a little, since old streets are never straight."""
    return xy + 24 * np.sin(xy[:, ::-1] / 190 + [0.7, 2.1])


def blocks(rng: np.random.Generator) -> gpd.GeoDataFrame:
    """The blocks, a few to a postcode, with every corner a vertex of each block that meets there."""
    postcodes = [piece for quarter in quarters(rng) for piece in cut(quarter, 3.2, rng)]
    found = [(code, block) for code, land in enumerate(postcodes) for block in cut(land, 1, rng)]
    code, shapes = map(np.array, zip(*found, strict=True))
    # Cleaning also gives the slivers between a road and the river to the block beside them.
    shapes[shapely.area(shapes) < 1800] = shapely.Polygon()
    shapes = shapely.coverage_clean(shapes, snapping_distance=0.01, gap_width=20)
    kept = ~shapely.is_empty(shapes)
    shapes = shapely.transform(shapely.segmentize(shapes[kept], 70), lambda xy: bend(xy).round(2))
    town = gpd.GeoDataFrame({"postcode": code[kept]}, geometry=shapes, crs=PLANE)

    x, y = shapely.get_coordinates(shapely.centroid(postcodes))[town.postcode].T
    north = y > np.interp(x, *shapely.get_coordinates(river_line()).T)
    town["district"] = np.select([~north, x < 0], ["Southbank", "Westgate"], "Eastfield")
    letters = ["".join(pair) for pair in product("ABDEFGHJLNPQ", repeat=2)]
    town["postcode"] = [
        f"MB{district + 1} {code % 9 + 1}{letters[code // 9]}"
        for district, code in zip(pd.factorize(town.district)[0], town.postcode, strict=True)
    ]
    names = [" ".join(pair) for pair in product(FIRST_WORDS.split(), LAST_WORDS.split())]
    town["name"] = rng.choice(names, len(town), replace=False)
    town["id"] = [f"B{number:03}" for number in range(1, len(town) + 1)]

    distance = town.centroid.distance(shapely.Point(0, 0))
    homes = town.area * np.exp(-distance / 400) * rng.gamma(5, size=len(town))
    town["demand"] = rng.multinomial(ADDRESSES, homes / homes.sum())
    town["parcels"] = rng.poisson(town.demand * (0.2 + distance / 2500))
    return town[["id", "name", "demand", "parcels", "postcode", "district", "geometry"]]


def streets(town: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """A street around every block, and bridges between the nearest corners on the two banks."""
    borders = shapely.union_all(town.boundary)
    lines = shapely.get_parts(shapely.line_merge(borders))
    banks = [shapely.extract_unique_points(bank) for bank in town.union_all().geoms]
    bridges = []
    for x in BRIDGES:
        spot = river_line() & shapely.LineString([(x, -2000), (x, 2000)])
        bridges.append(shapely.LineString([shapely.shortest_line(b, spot).coords[0] for b in banks]))
    kind = ["residential"] * len(lines) + ["secondary"] * len(bridges)
    names = [*street_names(lines), "West Bridge", "Town Bridge", "East Bridge"]
    return gpd.GeoDataFrame({"highway": kind, "name": names}, geometry=[*lines, *bridges], crs=PLANE)


def street_names(lines: np.ndarray) -> list[str]:
    """A name for each line, which it shares with the line that goes straight on at a junction."""
    leaving: dict[tuple[float, ...], list[tuple[int, np.ndarray]]] = {}
    for number, line in enumerate(lines):
        for junction, onward in (line.coords[:2], line.coords[:-3:-1]):
            step = np.subtract(onward, junction)
            leaving.setdefault(junction, []).append((number, step / np.hypot(*step)))
    same = DisjointSet(range(len(lines)))
    for ways in leaving.values():
        cosine, a, b = min((u @ v, a, b) for (a, u), (b, v) in combinations(ways, 2))
        if -cosine > STRAIGHT_ON:
            same.merge(a, b)
    street = pd.factorize(np.array([same[number] for number in range(len(lines))]))[0]
    names = [" ".join(pair) for pair in product(FIRST_WORDS.split(), STREET_WORDS.split())]
    return np.random.default_rng(0).permutation(names)[street].tolist()


def numbered(doors: gpd.GeoDataFrame, roads: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """The doors with their nearest street, and numbers along it: odd on the left, even on the right."""
    street = roads.name.to_numpy()[roads.sindex.nearest(doors.geometry, return_all=False)[1]]
    line, door = roads.dissolve("name").line_merge()[street].to_numpy(), doors.geometry.to_numpy()
    along = shapely.line_locate_point(line, door)
    behind, ahead = (shapely.line_interpolate_point(line, (along + step).clip(0)) for step in (-1, 1))
    corners = np.stack([shapely.get_coordinates(points) for points in (behind, ahead, door)], axis=1)
    left = shapely.is_ccw(shapely.linearrings(corners))
    rank = pd.Series(along).groupby([street, left]).rank(method="first").to_numpy(int)
    doors = doors.assign(street=street, number=2 * rank - left)
    return doors.assign(name=doors.number.astype(str) + " " + doors.street)


def depot(roads: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """The delivery office, on a street in the east."""
    door = shapely.shortest_line(roads.union_all(), shapely.Point(DEPOT)).coords[0]
    return gpd.GeoDataFrame(
        {"name": ["Millbrook Delivery Office"]}, geometry=[shapely.Point(door)], crs=PLANE
    )


def addresses(town: gpd.GeoDataFrame, rng: np.random.Generator) -> gpd.GeoDataFrame:
    """A front door per unit of demand, set back from the edge of its block."""
    doors = town.loc[town.index.repeat(town.demand)]
    number = doors.groupby("id").cumcount().to_numpy() + 1
    share = (number + rng.uniform(-0.3, 0.3, len(doors))) / doors.demand.to_numpy() % 1
    frontage = doors.buffer(-10).concave_hull(1).exterior
    columns = {"demand": 1, "block": doors.id}
    found = doors.assign(**columns, geometry=frontage.interpolate(share, normalized=True))
    found["id"] = [f"A{number:04}" for number in range(1, len(found) + 1)]
    return found[["id", "name", "demand", "block", "postcode", "district", "geometry"]]


def in_degrees(layer: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """The layer in WGS 84, to about a centimetre."""
    layer = layer.to_crs(4326)
    return layer.set_geometry(layer.geometry.transform(lambda xy: xy.round(7)))


def main(folder: Path) -> None:
    """Write every file."""
    rng = np.random.default_rng(7)
    town = blocks(rng)
    roads = streets(town)
    river = gpd.GeoDataFrame(
        {"name": ["River Mill"]}, geometry=[shapely.transform(river_line(), bend)], crs=PLANE
    )
    for name, layer in {"areas": town, "streets": roads, "river": river, "depot": depot(roads)}.items():
        in_degrees(layer).to_file(folder / f"{name}.geojson", RFC7946="YES")
    in_degrees(town).to_file(folder / "areas.shp", DBF_DATE_LAST_UPDATE="2020-01-01")
    doors = in_degrees(numbered(addresses(town, rng), roads))
    doors = doors.assign(longitude=doors.geometry.x, latitude=doors.geometry.y).drop(columns="geometry")
    doors.to_csv(folder / "addresses.csv", index=False, lineterminator="\n")
    crew = pd.DataFrame(CREW.items(), columns=["name", "capacity"])
    crew.to_csv(folder / "roster.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
