"""Inputs of any size, made from a seed."""

import geopandas as gpd
import numpy as np
import shapely

UTM, ORIGIN = "EPSG:32633", np.array([400_000, 5_000_000])


def towns(n, seed=0):
    """Points in towns of very different sizes, a tenth of them in open country."""
    rng = np.random.default_rng(seed)
    side, size = 100 * n**0.5, rng.pareto(1.2, max(5, n // 5000)) + 1
    town = rng.choice(len(size), n, p=size / size.sum())
    xy = rng.uniform(0, side, (len(size), 2))[town] + rng.normal(0, 600, (n, 2)) * size[town, None] ** 0.5
    return np.where(rng.random((n, 1)) < 0.1, rng.uniform(0, side, (n, 2)), xy)


def frame(shapes, seed=0, **columns):
    """The shapes with skewed demands: about 4.6 on average, and at most 60."""
    demand = np.minimum(np.ceil(np.random.default_rng(seed).lognormal(1, 0.9, len(shapes))), 60).astype(int)
    return gpd.GeoDataFrame(
        {"id": np.arange(len(shapes)), "demand": demand, **columns}, geometry=shapes, crs=UTM
    )


def addresses(n):
    return frame(shapely.points(towns(n) + ORIGIN))


def zipf(n):
    """Addresses of which most have a demand of 1, and a few up to 60."""
    return addresses(n).assign(demand=np.minimum(np.random.default_rng(0).zipf(2.0, n), 60))


def parcels(side):
    """A square of side by side uneven quadrilaterals."""
    rng = np.random.default_rng(0)
    node = ORIGIN + 100 * (
        np.dstack(np.mgrid[: side + 1, : side + 1]) + rng.uniform(-0.3, 0.3, (side + 1, side + 1, 2))
    )
    rings = np.stack([node[:-1, :-1], node[1:, :-1], node[1:, 1:], node[:-1, 1:]], axis=2)
    return frame(shapely.polygons(rings.reshape(-1, 4, 2)))


def street_grid(n):
    """About ten addresses beside each stretch of a grid of streets, one in eight of them missing."""
    rng = np.random.default_rng(0)
    side = int((n / 17) ** 0.5)
    node = ORIGIN + 120 * (np.dstack(np.mgrid[:side, :side]) + rng.uniform(-0.2, 0.2, (side, side, 2)))
    ends = np.concatenate(
        [np.stack(x, axis=2).reshape(-1, 2, 2) for x in ((node[:-1], node[1:]), (node[:, :-1], node[:, 1:]))]
    )
    ends = ends[rng.random(len(ends)) > 1 / 8]
    beside = ends[rng.integers(0, len(ends), n)]
    xy = beside[:, 0] + rng.random((n, 1)) * (beside[:, 1] - beside[:, 0]) + rng.normal(0, 8, (n, 2))
    return frame(shapely.points(xy)), gpd.GeoDataFrame(geometry=shapely.linestrings(ends), crs=UTM)


def country(offices, each):
    """Offices on a grid, each with towns of its own."""
    spot = np.column_stack(np.divmod(np.arange(offices), 15)) * 200 * each**0.5
    xy = np.concatenate([towns(each, office) + spot[office] for office in range(offices)])
    return frame(shapely.points(xy + ORIGIN), office=np.arange(offices).repeat(each))
