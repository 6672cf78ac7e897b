"""Give a plain table its shapes, from its coordinates or a column of WKT."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from geockm.errors import InputError
from geockm.inputs import one_column
from geockm.inputs.column_lookup import Rows, as_text, attributes, find_column, fold, listing
from geockm.inputs.crs import could_be_degrees, is_degrees
from geockm.inputs.numbers import to_numbers
from geockm.inputs.table import Table, with_shapes
from geockm.options import Reading

_AFFIX = r"co?-?ord\w*|koor\w*|point|pos|utm|cent\w+|geo|gps"
# Words for the two axes, and whether they mean degrees; the likeliest come first. "Länge" and
# "Breite" come last, because they are also the length and width of a parcel.
_AXES = (
    (r"longitud[eo]?|longitudine|long|lng|lon", r"latitud[eo]?|latitudine|lat", True),
    (
        rf"(?<![^\W\d])x(?={_AFFIX}|\W|\d|$)|(?<=coord)x$|(?<=koord)x$|(?<=koor)x$|(?<=pos)x$|(?<=utm)x$",
        "",
        False,
    ),
    (r"eastings?|east|rechtswert|ostwert|ost", r"northings?|north|hochwert|nordwert|nord", False),
    (
        r"l(ä|ae)nge(ngrad)?|lengtegraad|längdgrad|lengdegrad|długość|délka|долгота|boylam|[経经經]度|경도",
        r"breite(ngrad)?|breedtegraad|breddgrad|breddegrad|szerokość|šířka|широта|enlem|[緯纬]度|위도",
        True,
    ),
)
_SHAPE_NAME = r"(the |wkb |wkt |st ?as\w+ ?)?(wkt|wkb|geom\w*|géométrie|geography|shape)( wkt| \d)?"
_WKT = r"(?i)(SRID=\d+;)?\s*(MULTI)?(POINT|LINESTRING|POLYGON|GEOMETRYCOLLECTION)\s*[ZM]*\s*(\(|EMPTY)"
_HEX_WKB = r"(?i)0[01][\da-f]{40,}$"


class NoPositionsError(InputError):
    """A table has no columns that say where its rows are."""


class Axes(NamedTuple):
    """A pair of coordinate columns."""

    x: str
    y: str
    degrees: bool


def location_columns(names: Sequence[str], reading: Reading) -> list[str]:
    """The columns that say where a row is, going by their names alone."""
    if reading.x is not None and reading.y is not None:
        given = [name for name in names if fold(name) in (fold(reading.x), fold(reading.y))]
        return given if len(given) >= len({fold(reading.x), fold(reading.y)}) else []
    shapes = [name for name in names if _names_shapes(name)]
    return next((list(axes[:2]) for axes in _find_axes(names)), shapes[:1])


def is_place(cell: str) -> bool:
    """Whether a cell holds a shape, or both coordinates."""
    return bool(re.match(_WKT, cell) or one_column.is_pair(cell))


def add_shapes(table: Table, reading: Reading, rows: Rows) -> None:
    """Make `table.frame` a GeoDataFrame, and note the CRS that its columns imply."""
    frame = table.frame
    if (reading.x is None) != (reading.y is None):
        raise InputError("--x and --y go together. Give both.")
    if reading.x is not None and reading.y is not None:
        x, y = find_column(frame, reading.x), find_column(frame, reading.y)
        if hasattr(frame, "active_geometry_name"):
            table.notices.append(f"Points at {x!r} and {y!r} take the place of the file's own shapes.")
        table.frame = pd.DataFrame(frame[attributes(frame)])
        if x == y:
            _add_pairs(table, x, reading, rows)
        else:
            _add_points(table, Axes(x, y, Axes(x, y, True) in _find_axes([x, y])), rows)
    elif hasattr(frame, "active_geometry_name"):
        return
    elif (column := _shape_column(frame)) is not None:
        _parse_shapes(table, column, rows)
        table.wgs84_by_default = any(axes.degrees for axes in _find_axes(list(frame)))
    elif candidates := _find_axes(list(frame)):
        _add_points(table, _choose_axes(table, candidates, reading), rows)
    elif (column := one_column.pair_column(frame)) is not None:
        _add_pairs(table, column, reading, rows)
    else:
        raise NoPositionsError(
            "No columns give coordinates, such as 'lon' and 'lat', or 'x' and 'y', or shapes as WKT. "
            f"Name others with --x and --y. The columns are: {listing(list(frame))}."
        )


def _find_axes(names: Sequence[str]) -> list[Axes]:
    """Pairs of names that differ only in the word for the axis, such as ``geo_lon`` and ``geo_lat``."""
    folded = {name: fold(name) for name in names if len(str(name)) < 60}
    pairs = []
    for x_word, y_word, degrees in _AXES:
        xs, ys = (
            {re.sub(word, "\0", text): name for name, text in folded.items() if re.search(word, text)}
            for word in (x_word, y_word or x_word.replace("x", "y"))
        )
        pairs += [Axes(xs[rest], ys[rest], degrees) for rest in sorted(xs, key=len) if rest in ys]
    return pairs


def _choose_axes(table: Table, pairs: list[Axes], reading: Reading) -> Axes:
    frame = table.frame
    pairs = [axes for axes in pairs if frame[axes.x].notna().any()] or pairs
    if (crs := reading.crs or table.crs) is not None:
        pairs = [axes for axes in pairs if axes.degrees == is_degrees(crs)] or pairs
    best, *others = pairs
    qualified = not any(re.fullmatch(word, fold(best.x)) for word, *_ in _AXES)
    if qualified and any(axes.degrees == best.degrees for axes in others):
        listed = "; ".join(f"{axes.x!r} and {axes.y!r}" for axes in pairs[:5])
        raise InputError(f"Several pairs of columns give coordinates: {listed}. Choose with --x and --y.")
    if others:
        table.notices.append(f"Positions come from {best.x!r} and {best.y!r}. For others, set --x and --y.")
    return best


def _add_points(table: Table, axes: Axes, rows: Rows) -> None:
    # Degrees have no thousands to group, and three decimals are usual in any coordinate.
    notation = {".": True, ",": True} if axes.degrees or not table.notation else table.notation
    x, y = (to_numbers(table.frame[name], notation, rows) for name in axes[:2])
    for name, numbers in ((axes.x, x), (axes.y, y)):
        table.store(name, numbers)
    _set_points(table, x, y, degrees=axes.degrees)


def _add_pairs(table: Table, column: str, reading: Reading, rows: Rows) -> None:
    xy = one_column.read_pairs(table.frame[column], rows)
    crs = reading.crs or table.crs
    degrees = could_be_degrees(xy) if crs is None else is_degrees(crs)
    if (y_first := one_column.named_order(column)) is None:
        y_first = degrees and one_column.could_start_with_latitude(xy)
        order = "latitude, longitude" if y_first else "longitude, latitude" if degrees else "x, y"
        table.notices.append(f"{column!r} was read as {order}. A name such as 'lon,lat' settles the order.")
    x, y = (xy[:, ::-1] if y_first else xy).T
    _set_points(table, x, y, degrees=degrees and crs is None and not one_column.names_x_and_y(column))


def _set_points(table: Table, x: NDArray[np.float64], y: NDArray[np.float64], *, degrees: bool) -> None:
    points = shapely.points(x, y)
    points[np.isnan(x) | np.isnan(y)] = None
    table.frame = with_shapes(table.frame, points)
    if degrees and (table.crs is None or not is_degrees(table.crs)):
        table.crs = "EPSG:4326"


def _shape_column(frame: pd.DataFrame) -> str | None:
    """The column whose first value is a shape. Of several, one named so; of those the last, as ours is."""
    found = None
    for name in sorted(frame, key=_names_shapes):
        first = next(iter(frame[name].dropna().head(1)), None)
        is_wkb = isinstance(first, bytes) or re.match(_HEX_WKB, str(first))
        if re.match(_WKT, str(first)) or (is_wkb and _names_shapes(name)):
            found = name
    return found


def _names_shapes(name: str) -> bool:
    return re.fullmatch(_SHAPE_NAME, fold(name)) is not None


@np.errstate(over="ignore")  # a coordinate too large for a float counts as missing
def _parse_shapes(table: Table, column: str, rows: Rows) -> None:
    values = table.frame[column]
    # In a saved workbook, a shape that is too long for a cell goes on in the next.
    parts = [name for name in table.frame if str(name).startswith(f"{column}_PART_")]
    if parts:
        cells = table.frame[[column, *parts]].to_numpy(object, na_value="")
        values = as_text(pd.Series(["".join(map(str, row)) for row in cells], values.index))
    first, codes = values.dropna().iloc[0], set()
    if isinstance(first, shapely.Geometry):
        shapes = values.to_numpy(object, na_value=None)
        table.crs = getattr(values.array, "crs", None)  # a merge can leave shapes in a plain frame
    elif re.match(_WKT, str(first)):
        values = as_text(values)
        if str(first).upper().startswith("SRID"):
            codes = set(values.str.extract(r"(?i)^SRID=(\d+);")[0].dropna().map(int))
        wkt = values.str.replace(r"(?i)^SRID=\d+;", "", regex=True)
        shapes = shapely.from_wkt(wkt.to_numpy(object, na_value=None), on_invalid="fix")
    else:
        shapes = shapely.from_wkb(values.to_numpy(object, na_value=None), on_invalid="fix")
        codes = set(np.unique(shapely.get_srid(shapes)).tolist()) - {0, -1}
    if (wrong := values.notna().to_numpy() & shapely.is_missing(shapes)).any():
        raise InputError(
            f"{column!r} is not a whole shape in {rows.count(wrong)}. Spreadsheets cut text at 32,767 "
            "characters; export the areas as a GeoPackage instead."
        )
    if len(codes) > 1:
        raise InputError(f"{column!r} mixes the SRIDs {sorted(codes)}. Export all shapes in one CRS.")
    table.crs = f"EPSG:{codes.pop()}" if codes else table.crs
    frame = table.frame.drop(columns=[column, *parts])
    if (stated := f"{column}_CRS") in frame:  # as in a saved plan
        table.crs = next(iter(as_text(frame.pop(stated)).dropna()), table.crs)
    table.frame = with_shapes(frame, shapes)
