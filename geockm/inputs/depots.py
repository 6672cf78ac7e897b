"""Where the rounds start: one position, or a point for each group."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geockm.errors import InputError
from geockm.inputs.areas import Areas
from geockm.inputs.column_lookup import attributes, match_column, to_keys
from geockm.inputs.crs import WGS84, in_metres, on_globe
from geockm.inputs.one_column import parse_pairs
from geockm.inputs.side_layers import read_shapes
from geockm.options import Source
from geockm.phrases import first_few

# A depot is taken as swapped if it is this far from every area, and swapping brings it so many times nearer.
_FAR_M, _NEARER = 20_000, 10
_SAMPLE = 10_000  # areas enough to tell


def as_position(depot: Any) -> tuple[float, float] | None:  # noqa: ANN401 - whatever the user gave
    """The two numbers of a depot that is given as a position; None for a file or frame."""
    if isinstance(depot, shapely.Point):
        return depot.x, depot.y
    if isinstance(depot, str):
        if not re.fullmatch(r"[-+\d.,;\s()\[\]]+|.*°.*", depot):
            return None
        pair = parse_pairs(pd.Series([depot]))[0].tolist()
    elif isinstance(depot, tuple | list | np.ndarray):
        pair = list(depot)
    else:
        return None
    if len(pair) != 2 or not all(isinstance(number, Real) and np.isfinite(float(number)) for number in pair):
        raise InputError(f"--depot takes LON,LAT, such as 11.2818,49.5090, or a file, but not {depot!r:.60}.")
    return float(pair[0]), float(pair[1])


def read_depots(depot: Source | Sequence[float], areas: Areas, by: str | None = None) -> gpd.GeoDataFrame:
    """The depots as points in the CRS of the areas.

    Either there is one, or each group of `by` has one, and a column of that name holds the groups.
    """
    crs = areas.frame.crs
    if (position := as_position(depot)) is None:
        layer = read_shapes(depot, crs, "depot")
    else:
        layer = gpd.GeoDataFrame(geometry=[shapely.Point(position)], crs=None if crs is None else WGS84)
    column = None if by is None else match_column(attributes(layer), by)
    if by is not None and column is not None:
        depots = _for_each_group(layer, column, areas.values(by)[areas.located].rename(areas.column(by)))
    elif len(layer) == 1:
        depots = gpd.GeoDataFrame(geometry=layer.geometry.array)
    else:
        remedy = "Keep one, or plan with --by" if by is None else f"Name each one's group in a column {by!r}"
        raise InputError(f"--depot holds {len(layer):,} places, but a round has one depot. {remedy}.")
    depots = depots.set_geometry(depots.geometry.force_2d().representative_point())
    _check_order(depots.geometry, areas)
    return depots if crs is None else depots.to_crs(crs)


def _for_each_group(layer: gpd.GeoDataFrame, column: str, groups: pd.Series) -> gpd.GeoDataFrame:
    names = pd.Index(groups.dropna().unique())
    keys = pd.Index(to_keys(layer[column]).str.lower())
    counts = keys.value_counts().reindex(names.str.lower(), fill_value=0).to_numpy()
    for wrong, fault in ((counts == 0, "no point"), (counts > 1, "more than one point")):
        if wrong.any():
            raise InputError(
                f"--depot has {fault} for {groups.name} {first_few(names[wrong], wrong.sum())}. "
                f"Give each group one, with its name in the column {column!r}."
            )
    rows = keys.get_indexer_for(names.str.lower())
    return gpd.GeoDataFrame({groups.name: names}, geometry=layer.geometry.array[rows])


def _check_order(depots: gpd.GeoSeries, areas: Areas) -> None:
    """Refuse a depot that is far from the areas, and among them once its numbers are swapped."""
    sample = areas.frame.geometry[areas.located]
    sample = sample.iloc[:: len(sample) // _SAMPLE + 1]
    sample = sample if depots.crs is None else sample.to_crs(depots.crs)
    places = in_metres(sample.bounds.to_numpy()[:, :2], depots.crs)
    for xy in shapely.get_coordinates(depots.array):
        both = np.array([xy, xy[::-1]])
        given, swapped = (np.linalg.norm(places - at, axis=1).min() for at in in_metres(both, depots.crs))
        x, y = (f"{number:.10g}" for number in xy)
        if given > max(_FAR_M, _NEARER * swapped):
            raise InputError(
                f"The depot at {x},{y} is {given / 1000:,.0f} km from the areas, so its numbers seem "
                f"swapped. The longitude, or x, comes first: {y},{x}."
            )
        if depots.crs is not None and depots.crs.is_geographic and not on_globe(both)[0]:
            raise InputError(
                f"The depot at {x},{y} is not a longitude and a latitude. Give it in WGS 84, or as a layer."
            )
