"""The layers beside the areas, such as streets and barriers."""

from functools import partial

import geopandas as gpd
import numpy as np
from pyproj import CRS

from geockm.inputs import crs as coordinates
from geockm.inputs.positions import add_shapes, location_columns
from geockm.inputs.readers.sources import read_table
from geockm.inputs.street_tags import with_street_tags
from geockm.inputs.table import Request
from geockm.options import Reading, Source


def read_layer(source: Source, crs_of_areas: CRS | None, role: str = "streets") -> gpd.GeoDataFrame:
    """Read ``streets`` or ``barriers``: the rows that have a shape, in the CRS of the areas.

    Streets come with the columns of `with_street_tags`.
    """
    layer = read_shapes(source, crs_of_areas, role).reset_index(drop=True)
    layer = layer if crs_of_areas is None else layer.to_crs(crs_of_areas)
    return with_street_tags(layer) if role == "streets" else layer


def read_shapes(source: Source, crs_of_areas: CRS | None, role: str) -> gpd.GeoDataFrame:
    """The rows of a layer that have a shape, in its own CRS; in none if the areas are planar."""
    table = read_table(source, Request(partial(location_columns, reading=Reading()), role))
    with table.explaining(f"Cannot use the {role}. "):
        add_shapes(table, Reading(), table.rows())
        xy = coordinates.positions(table)
        crs = coordinates.crs_beside(table, xy, crs_of_areas)
        if role != "depot":  # which is checked against the areas
            coordinates.check_positions(xy, crs, table.rows(), allow_far=True)
    return table.frame[~np.isnan(xy[:, 0])].set_crs(crs, allow_override=True)
