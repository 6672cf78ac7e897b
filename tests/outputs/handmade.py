"""Plans put together without the solver, and ways to read saved ones without geockm."""

import csv
import json
import sqlite3
from contextlib import closing

import geopandas as gpd
import openpyxl
import pandas as pd
import pyogrio
import shapely
from pyarrow import parquet

from geockm.outputs.saving.plan_files import write_plan
from geockm.plan import Plan
from tests.support import EAST, NORTH, UTM, grid, square


def plan_of(frame=None, labels=(1, 1, 2), **fields):
    """A plan that gives the rows of `frame` these territories, whose outlines are boxes."""
    frame = grid([10, 20, 30]) if frame is None else frame
    areas = frame.assign(territory=list(labels))
    boxes = areas.geometry.bounds.groupby(areas["territory"].to_numpy())
    low, high = boxes.min(), boxes.max()
    outlines = shapely.box(low["minx"], low["miny"], high["maxx"], high["maxy"])
    centres = shapely.centroid(outlines)
    figures = {"territory": low.index, "areas": boxes.size(), "postmen": 1, "load": 30.0, "capacity": 30.0}
    figures |= {"utilisation": 1.0, "radius_m": 1e-14, "centre_x": shapely.get_x(centres)}
    territories = pd.DataFrame(figures | {"centre_y": shapely.get_y(centres)}).reset_index(drop=True)
    return Plan(
        areas=areas,
        territories=gpd.GeoDataFrame(territories, geometry=list(outlines), crs=frame.crs),
        demand=pd.DataFrame({"demand": 1.0}, index=frame.index),
        ids=pd.Series(range(len(frame)), index=frame.index),
        names=None,
        lower_bound=len(territories),
        distance=0.0,
        silhouette=None,
        silhouette_sampled=False,
        crossings=gpd.GeoDataFrame(geometry=[], crs=frame.crs),
        **fields,
    )


def with_rounds():
    """The fields of a plan whose two postmen walk east along one street, from a depot and past a pond."""
    street = shapely.LineString([(EAST - 100, NORTH + 50), (EAST + 300, NORTH + 50)])
    walks = [shapely.LineString([(EAST + x, NORTH + 50), (EAST + x + 150, NORTH + 50)]) for x in (0, 150)]
    return {
        "routes": gpd.GeoDataFrame({"territory": [1, 2]}, geometry=walks, crs=UTM),
        "streets": gpd.GeoDataFrame({"name": ["Mühlweg"]}, geometry=[street], crs=UTM),
        "barriers": gpd.GeoSeries([square(0, 200), shapely.affinity.translate(street, 0, 100)], crs=UTM),
        "depots": gpd.GeoDataFrame(geometry=[shapely.get_point(street, 0)], crs=UTM),
    }


def save(path, frame=None, labels=(1, 1, 2), force=False, **fields):
    return write_plan(plan_of(frame, labels, **fields), path, force=force)


def saved_areas(path):
    return gpd.read_parquet(path) if path.suffix == ".parquet" else gpd.read_file(path, layer=0)


def saved_columns(path):
    """The areas' columns as lists of Python values."""
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pydict()
    if path.suffix in (".gpkg", ".shp"):
        return pyogrio.read_arrow(path, layer=0, read_geometry=False)[1].to_pydict()
    if path.suffix == ".geojson":
        rows = [feature["properties"] for feature in json.loads(path.read_bytes())["features"]]
        return {name: [row[name] for row in rows] for name in rows[0]}
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
    else:
        header, *rows = openpyxl.load_workbook(path)["areas"].values
    return {name: list(values) for name, *values in zip(header, *rows, strict=True)}


def sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return [database.execute(statement).fetchall() for statement in statements][-1]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}
