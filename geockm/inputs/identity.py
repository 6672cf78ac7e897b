"""What each area is called: its id, its name and its address."""

import re
from collections.abc import Sequence

import pandas as pd

from geockm.errors import InputError
from geockm.inputs.column_lookup import Rows, attributes, find_column, fold, sole_match, to_keys
from geockm.inputs.table import Table

# Spellings without spaces and punctuation, the surest first. A shapefile cuts a name after ten characters.
STREET_SPELLINGS = (
    r"(addr(ess)?)?(street(name)?|stree)|st(r)?name|roadname|thoroughfare",
    r"strasse(nname)?|straat(naam)?|openbareruimte(naam)?|(nom)?(voie|rue)|calle|via|rua|logradouro|ulica|ulice"
    r"|улица|vejnavn|gatunamn|gatenavn|katu|road|str",
)
_NUMBER = (
    r"(addr)?(house|street|building)(number|num|no|nr)|addrhouse|addnumber|ha?u[is]s?(nummer|nr)|hnr|husnr",
    r"number|nummer|num[eé]ro|numer(domu)?|civico|дом|house|nr|no",
)


def identify(table: Table, asked: str | None, names: pd.Series | None) -> tuple[str | None, Rows]:
    """The column that tells the rows apart, if any, and what to call them."""
    frame = table.frame
    numbered = table.rows(names)
    column = sole_match(frame, "id") if asked is None else find_column(frame, asked)
    if column is None:
        return None, numbered
    ids = to_keys(frame[column])
    if (blank := ids.isna().to_numpy()).any():
        fault = f"The id column {column!r} is empty in {numbered.count(blank)}."
    elif ids.nunique() < len(ids):
        repeats = ids.duplicated(keep=False).to_numpy()
        first = ids.iloc[repeats.argmax()]
        fault = f"The id column {column!r} has duplicates, such as {first!r}, in {numbered.count(repeats)}."
    else:
        return column, Rows(ids, numbered=False, names=names)
    if asked is not None:
        raise InputError(f"{fault} Give every row an id of its own, or name another column with --id.")
    if not blank.all():
        table.notices.append(f"{fault} Every row counts as an area, and goes by its row number.")
    return None, numbered


def read_addresses(frame: pd.DataFrame) -> pd.DataFrame | None:
    """Each row's ``street`` and house ``number`` as text, if there is a column of streets."""
    if (street := spelt_like(frame, STREET_SPELLINGS)) is None:
        return None
    streets = to_keys(frame[street])
    number = spelt_like(frame, _NUMBER)
    numbers = pd.Series(None, frame.index, streets.dtype) if number is None else to_keys(frame[number])
    return pd.DataFrame({"street": streets.array, "number": numbers.array}, frame.index)


def read_names(
    frame: pd.DataFrame, labels: Sequence[str], addresses: pd.DataFrame | None
) -> pd.Series | None:
    """Each row's name: its values in the columns `labels`, or else its ``name``, or else its address."""
    choices = []
    if labels:
        choices.append(_joined([to_keys(frame[find_column(frame, label)]) for label in labels]))
    if (column := sole_match(frame, "name")) is not None:
        choices.append(to_keys(frame[column]))
    if addresses is not None:
        street = addresses["street"]
        choices.append(_joined([street, addresses["number"]]).where(street.notna().array))
    if not choices:
        return None
    names, *others = choices
    for other in others:
        names = names.where(names.notna().array, other.array)
    return names


def spelt_like(frame: pd.DataFrame, spellings: Sequence[str]) -> str | None:
    """The first column with one of these spellings."""
    bare = {column: re.sub(r"\W", "", fold(column)) for column in attributes(frame)}
    return next((column for word in spellings for column in bare if re.fullmatch(word, bare[column])), None)


def _joined(parts: Sequence[pd.Series]) -> pd.Series:
    joined, *others = parts
    for part in others:
        joined = (joined.fillna("") + " " + part.fillna("").array).str.strip()
    return joined.mask((joined == "").array)
