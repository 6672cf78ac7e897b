"""Demands from another file: a table that is joined by key, or points that are added up in polygons."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from pyproj import CRS

from geockm.core import NONE
from geockm.errors import InputError
from geockm.inputs import crs as coordinates
from geockm.inputs.column_lookup import (
    Rows,
    attributes,
    fold,
    listing,
    match_column,
    numeric_columns,
    sole_match,
    to_keys,
)
from geockm.inputs.demands import demand_column, read_amounts
from geockm.inputs.identity import read_addresses, read_names
from geockm.inputs.numbers import are_whole, parse_numbers
from geockm.inputs.positions import NoPositionsError, add_shapes, location_columns
from geockm.inputs.readers.cells import is_total
from geockm.inputs.readers.sources import read_table
from geockm.inputs.table import MAX_GROUPED_AREAS, Request, Table
from geockm.options import COUNT, Reading
from geockm.phrases import counted, figure

_POLYGONS = (
    shapely.GeometryType.POLYGON,
    shapely.GeometryType.MULTIPOLYGON,
    shapely.GeometryType.GEOMETRYCOLLECTION,
)


def join_volumes(
    areas: Table, crs: CRS | None, area_rows: Rows, reading: Reading, wanted: Sequence[str]
) -> None:
    """Give the `areas` those of the `wanted` columns that the volumes have, in place of their own."""
    own = Reading(x=reading.x, y=reading.y, on=reading.on, layer=reading.volumes_layer)
    area_key, key = (None, None) if reading.on is None else _key_names(areas, reading.on)
    essentials = (
        partial(location_columns, reading=own) if key is None else partial(_keyed_columns, key, wanted)
    )
    volumes = read_table(reading.volumes, Request(essentials, "volumes", own, MAX_GROUPED_AREAS))
    with volumes.explaining("Cannot use the volumes. "):
        if area_key is None or key is None:
            rows = volumes.rows(read_names(volumes.frame, (), read_addresses(volumes.frame)))
            amounts = _read_columns(volumes, wanted, reading, rows, countable=True)
            area = _by_position(areas, crs, volumes, own, rows)
        else:
            keys = _read_keys(volumes, key, "volumes")
            area = _by_key(_read_keys(areas, area_key, "areas"), keys, area_rows)
            kept = ~_totals(volumes, keys, area, wanted)
            volumes.frame, area = volumes.frame[kept], area[kept]
            rows = volumes.rows(keys[kept])
            amounts = _read_columns(volumes, wanted, reading, rows, countable=not keys.is_unique)
        _check_lost(volumes, amounts, area, rows, reading)
    areas.notices += [f"Volumes: {notice}" for notice in volumes.notices]

    sums = amounts.groupby(area).sum().reindex(range(len(areas.frame)))
    if key is not None and (unnamed := sums.iloc[:, 0].isna().to_numpy()).any():
        fault = f"No key of the volumes names {area_rows.count(unnamed)}, so their demand is missing."
        areas.tolerate(
            fault, "Add them, or count them as 0", "They count as 0.", allowed=reading.allow_missing
        )
    _replace_columns(areas, sums.fillna(0), wanted, int((area != NONE).sum()))


def _replace_columns(areas: Table, sums: pd.DataFrame, wanted: Sequence[str], n_rows: int) -> None:
    columns = [match_column(attributes(areas.frame), name) for name in sums]
    for name, old in zip(sums, columns, strict=True):
        numbers = sums[name].to_numpy()
        areas.frame[old or name] = numbers.astype(np.int64) if are_whole(numbers) else numbers
    said = f"{counted(n_rows, 'row')} of volumes gave {listing(list(sums))}"
    if replaced := [column for column in columns if column is not None]:
        said += f", in place of the areas' own {listing(replaced)}"
    if others := [name for name in wanted if not match_column(sums, name) and sole_match(areas.frame, name)]:
        said += f". They have no {listing(others)}, so the areas keep theirs"
    areas.notices.append(f"{said}.")


def _key_names(areas: Table, on: str) -> tuple[str, str]:
    """What the areas and the volumes call the key, out of ``COL`` or ``AREA_COL=TABLE_COL``."""
    left, _, right = (on, "", "") if match_column(attributes(areas.frame), on) else on.partition("=")
    return left, right or left


def _read_keys(table: Table, name: str, whose: str) -> pd.Series:
    if table.frame.index.name == name and name not in table.frame:  # as groupby leaves it
        return to_keys(table.frame.index.to_series())
    if (column := match_column(attributes(table.frame), name)) is None:
        raise InputError(
            f"The {whose} have no column {name!r} to join on. Where the two files call it differently, give "
            f"--on AREA_COL=TABLE_COL. Their columns are: {listing(attributes(table.frame))}."
        )
    return to_keys(table.frame[column])


def _keyed_columns(key: str, wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    """The key and the demands, if the key is among these names."""
    essential = set(map(fold, [key, *wanted]))
    return [name for name in names if fold(name) in essential] if fold(key) in map(fold, names) else []


def _read_columns(
    volumes: Table, wanted: Sequence[str], reading: Reading, rows: Rows, *, countable: bool
) -> pd.DataFrame:
    """Those of the `wanted` columns that the volumes have, as numbers.

    A plan remembers that its volumes were counted. That must not turn a table with one figure for each
    key into 1 everywhere, so such a table is not `countable` without ``--count``.
    """
    frame, amounts = volumes.frame, {}
    for name in wanted:
        if (column := demand_column(volumes, name, count=reading.count)) is not None:
            amounts[column] = read_amounts(volumes, column, rows, reading)
        elif name == COUNT and (reading.count or countable):
            amounts[COUNT] = np.ones(len(frame))
    if not amounts:
        raise InputError(
            f"They have no column {listing(list(wanted))}. The numeric columns are: "
            f"{listing(numeric_columns(frame))}. Name one with --demand, or count the rows with --count."
        )
    return pd.DataFrame(amounts)


def _by_key(own: pd.Series, keys: pd.Series, areas: Rows) -> NDArray[np.intp]:
    """The area that each key names: as it is, else whatever its case and spaces, else without its zeros."""
    codes, distinct = pd.factorize(keys)
    area = np.full(len(distinct) + 1, NONE)  # the last is for the blanks, whose code is -1
    ours, theirs = own.reset_index(drop=True).dropna(), pd.Series(distinct)
    for loosen in (pd.Series.copy, _without_case_or_spaces, _without_zeros):
        if loosen is _without_zeros:  # a table that has both 007 and 7 tells them apart
            ours = ours[~ours.index.isin(area)]
        ours, theirs = loosen(ours), loosen(theirs)
        if (twice := (ours.duplicated(keep=False) & ours.isin(theirs)).to_numpy()).any():
            first = ours[twice].iloc[0]
            raise InputError(
                f"The key {distinct[theirs.index[theirs == first][0]]!r} names several areas "
                f"({areas.describe(ours.index[ours == first])}), so its volume would count more than once. "
                "Dissolve them into one, or join on a column that tells them apart."
            )
        found = theirs.map(pd.Series(ours.index, ours)[~ours.duplicated().to_numpy()]).dropna()
        area[found.index], theirs = found, theirs.drop(found.index)
    if (area == NONE).all():
        raise InputError(
            f"No key names an area: theirs are like {next(iter(distinct), '')!r}, and those of the areas "
            f"like {next(iter(own.dropna()), '')!r}. Name a column that both share with --on."
        )
    return np.asarray(area[codes])


def _without_case_or_spaces(keys: pd.Series) -> pd.Series:
    return keys.str.normalize("NFKC").str.casefold().str.replace("[\\s\u200b\ufeff]", "", regex=True)


def _without_zeros(keys: pd.Series) -> pd.Series:
    return keys.str.replace(r"^0+(\d+)$", r"\1", regex=True)


def _totals(
    volumes: Table, keys: pd.Series, area: NDArray[np.intp], wanted: Sequence[str]
) -> NDArray[np.bool_]:
    """The rows that name no area but a total, and hold the sum of all others."""
    totals: NDArray[np.bool_] = area == NONE
    totals[totals] = [is_total(key) for key in keys[totals].fillna("")]
    column = next(filter(None, (match_column(attributes(volumes.frame), name) for name in wanted)), None)
    if totals.any() and column is not None:
        numbers = np.nan_to_num(parse_numbers(volumes.frame[column], volumes.notation)[0])
        totals &= np.isclose(numbers, numbers[~totals].sum(), rtol=1e-6) | (numbers == 0)
    if totals.any():
        volumes.notices.append(
            f"A total was left out: {volumes.rows(keys).describe(np.flatnonzero(totals))}."
        )
    return totals


def _by_position(areas: Table, crs: CRS | None, volumes: Table, own: Reading, rows: Rows) -> NDArray[np.intp]:
    """The polygon that holds each row. Of several, as on a border, the smallest and then the first."""
    shared = [name for name in attributes(volumes.frame) if fold(name) in map(fold, attributes(areas.frame))]
    keys = f"with one of {listing(shared)}" if shared else "AREA_COL=TABLE_COL"
    by_key = f"To join them by a key, give --on {keys}."
    polygons = areas.frame.geometry.to_numpy()
    if not np.isin(shapely.get_type_id(polygons), _POLYGONS).any():
        raise InputError(f"The areas are not polygons, so they hold no points. {by_key}")
    try:
        add_shapes(volumes, own, rows)
    except NoPositionsError as error:
        raise InputError(f"{error} {by_key}") from error
    xy = coordinates.positions(volumes)
    shapes = volumes.frame.geometry.set_crs(coordinates.crs_beside(volumes, xy, crs), allow_override=True)
    points = (shapes if crs is None else shapes.to_crs(crs)).to_numpy().copy()
    points[np.isnan(xy[:, 0])] = None
    extended = shapely.get_type_id(points) > shapely.GeometryType.POINT  # such as buildings
    points[extended] = shapely.point_on_surface(points[extended])

    by_size = np.argsort(shapely.area(polygons), kind="stable")
    holder, held = shapely.STRtree(points).query(polygons[by_size], predicate="intersects")
    if len(held) == 0:
        (x, y), (area_x, area_y) = (np.nanmedian(at, axis=0) for at in (xy, coordinates.positions(areas)))
        raise InputError(
            f"None lies in an area: they are around ({x:.7g}, {y:.7g}), and the areas around ({area_x:.7g}, "
            f"{area_y:.7g}). Check the CRS of both, and that longitude and latitude are not swapped."
        )
    held, first = np.unique(held, return_index=True)
    area = np.full(len(points), NONE)
    area[held] = by_size[holder[first]]
    return area


def _check_lost(
    volumes: Table, amounts: pd.DataFrame, area: NDArray[np.intp], rows: Rows, reading: Reading
) -> None:
    lost = (area == NONE) & (amounts > 0).any(axis="columns").to_numpy()
    if lost.any():
        totals = " and ".join(f"{figure(total)} of {name!r}" for name, total in amounts[lost].sum().items())
        fault = f"No area is found for {rows.count(lost)}. They hold {totals}."
        volumes.tolerate(
            fault, "Correct them, or leave them out", "They are left out.", allowed=reading.allow_missing
        )
