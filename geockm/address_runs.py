"""Areas in the words of a post office: runs of doors, such as "Mill Lane 2 to 40, even"."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from geockm.geometry import Plane
from geockm.geometry.arrays import Index
from geockm.inputs.column_lookup import natural_order
from geockm.plan_data import PlanData

Texts = NDArray[np.object_]

_BESIDE_M = 150  # an area without an address goes by a named street that is this near
_STRIDE_M = 200  # a longer way to the next door starts a new run, which then has its own number on the map
_NAMESAKE_M = 500  # a door this far from a run is in another street of that name, for all that it matters
_HOUSE_M2 = 1000  # a larger polygon is taken for a block
_MOST_SHEDS = 2  # so many doors without an address do not interrupt a run
_MOST_RUNS = 200  # in one text, which must fit a spreadsheet's cell
_NAMELESS = "Unnamed street"
_SIDES = {0: ", even", 1: ", odd"}

# In 104-40, as in Queens, the side of the street goes by the last part; in 12a or 12/3, by the first.
_SIDE_DIGITS = r"^\D*(?:\d+-)?\d*(\d)"


class Run(NamedTuple):
    """Doors in one street, or one area that has a name of its own."""

    rows: Index
    name: str
    numbers: str = ""

    @property
    def text(self) -> str:
        """The name of the street or the area, and the house numbers or else how many areas are meant."""
        return self.name + (self.numbers or f" ({len(self.rows):,} areas)" * (len(self.rows) > 1))


class AddressBook:
    """What each area of a plan is called. Rows are positions in `plan.areas`.

    Attributes
    ----------
    labels
        Each area's name, or else its address, or else its id.
    """

    def __init__(self, plan: PlanData) -> None:
        blank = pd.Series("", index=plan.areas.index)
        known = pd.DataFrame({"street": blank, "number": blank}) if plan.addresses is None else plan.addresses
        self._street, self._number = _texts(known["street"]), _texts(known["number"])
        self._names = _texts(blank if plan.names is None else plan.names)
        self._address = _texts(pd.Series(self._street + " " + self._number))
        self._named = np.array(list(map(_adds_to, self._names, self._address, strict=True)))
        plain = np.where(self._address != "", self._address, _texts(plan.ids))
        self.labels = np.where(self._named, self._names, plain)
        self._numbered = bool(any(self._number))

        plane = Plane.fit(plan.territories.geometry)
        shapes = plane.project(plan.areas.geometry)
        spots = shapely.centroid(shapes)
        if plan.located is not None:
            spots[~plan.located] = None
        self._xy = shapely.bounds(spots)[:, :2]
        # Blocks and street segments are known by their ids, but doors are found by their street.
        houses = (shapely.area(shapes) < _HOUSE_M2) & (shapely.get_dimensions(shapes) != 1)
        if (self._numbered or houses.mean() > 0.5) and plan.streets is not None:
            lost = np.flatnonzero((self._street == "") & ~self._named)
            self._street[lost] = _nearest_street(plan.streets, plane, spots[lost])
        self._street = _spelt_alike(self._street)
        self._on_street = pd.Series(self._street).groupby(self._street).indices

        numbers, which = np.unique(self._number, return_inverse=True)
        self._rank = _ranks(numbers)[which]
        digit = pd.Series(numbers, dtype="str").str.extract(_SIDE_DIGITS, flags=re.ASCII)[0].astype(float)
        self._side = (digit % 2).fillna(-1).to_numpy(int)[which]

    @property
    def texts(self) -> list[str]:
        """All of the user's words that a run may hold."""
        return [*self.labels, *self._address, *self._street]

    def has_names(self, rows: Sequence[int]) -> bool:
        """Whether any of `rows` has a name of its own."""
        return bool(self._named[rows].any())

    def in_order(self, rows: Index) -> list[Run]:
        """The runs of a walk through `rows`."""
        far = ~(np.hypot(*np.diff(self._xy[rows], axis=0).T) <= _STRIDE_M)
        parts = np.split(rows, np.flatnonzero(far) + 1)
        return [run for part in parts for run in self._runs(part, self._streets_walked(part))]

    def by_street(self, rows: Index, *, names: bool = True) -> list[Run]:
        """The runs of `rows` in the order of a directory. Without `names`, an address is all that counts."""
        rows = rows[np.lexsort((self._rank[rows], _ranks(self._street[rows])))]
        return list(self._runs(rows, np.where(self._named[rows] & names, "", self._street[rows])))

    def where(self, rows: Index) -> str:
        """Where `rows` are, in one text: by street where that is known, and else by name or id."""
        runs = self.by_street(rows, names=False)
        more = sum(len(run.rows) for run in runs[_MOST_RUNS:])
        return "; ".join([run.text for run in runs[:_MOST_RUNS]] + [f"and {more:,} more"] * bool(more))

    def _streets_walked(self, rows: Index) -> Texts:
        """The street under which each of `rows` is listed; blank for one that stands alone."""
        streets, current = np.where(self._named[rows], "", self._street[rows]), ""
        for street, at in _repeats(streets):
            sheds = current and street and len(at) <= _MOST_SHEDS and not any(self._address[rows[at]])
            streets[at] = current if sheds else street
            current = "" if sheds else street
        return streets

    def _runs(self, rows: Index, streets: Texts) -> Iterator[Run]:
        for street, at in _repeats(streets):
            if street:
                yield Run(rows[at], street, self._doors(street, rows[at]))
            else:
                yield from map(self._one, rows[at])

    def _one(self, row: int) -> Run:
        beside = self._named[row] and _adds_to(self._address[row], self._names[row])
        return Run(np.array([row]), self.labels[row], f", {self._address[row]}" if beside else "")

    def _doors(self, street: str, rows: Index) -> str:
        """The numbers of doors in one street. "2 to 40, even" is every even number that is there."""
        ours = rows[self._number[rows] != ""]
        bare = f"{len(rows) - len(ours):,} unnumbered" if len(ours) < len(rows) else ""
        if not ours.size:
            return f", {bare}" if self._numbered else ""
        others = self._on_street[street]
        low, high = np.fmin.reduce(self._xy[ours]) - _NAMESAKE_M, np.fmax.reduce(self._xy[ours]) + _NAMESAKE_M
        others = others[~((self._xy[others] < low) | (self._xy[others] > high)).any(axis=1)]
        others = others[(self._number[others] != "") & ~np.isin(self._rank[others], self._rank[ours])]
        sides = list(dict.fromkeys(self._side[ours].tolist()))
        # Up one side and down the other is told side by side, and a zigzag as one range if that is true.
        if np.count_nonzero(np.diff(self._side[ours])) > 1 and len(whole := self._ranges(ours, others)) == 1:
            parts = whole
        else:
            parts = []
            for side in sides:
                ranges = ", ".join(
                    self._ranges(*(doors[self._side[doors] == side] for doors in (ours, others)))
                )
                parts.append(ranges + _SIDES.get(side, "") * (" to " in ranges))
        text = ", and ".join(parts)
        if " to " not in text:
            text = ", ".join(dict.fromkeys(self._number[ours]))
        return f" {text}, plus {bare}" if bare else f" {text}"

    def _ranges(self, rows: Index, others: Index) -> list[str]:
        """The numbers of `rows`, in the order and direction of the walk, as ranges that span no `others`."""
        piece = np.searchsorted(np.sort(self._rank[others]), self._rank[rows])
        ranges = []
        for doors in (rows[piece == each] for each in dict.fromkeys(piece.tolist())):
            ranks, firsts = np.unique(self._rank[doors], return_index=True)
            # A range starts at the end that is nearer the first door, even if one is left for the way back.
            ends = firsts[[0, -1] if 2 * firsts.argmin() < len(ranks) else [-1, 0]]
            joint = " to " if len(ranks) > 2 else ", "
            ranges.append(joint.join(dict.fromkeys(self._number[doors[ends]])))
        return ranges


def members(plan: PlanData) -> list[Index]:
    """The rows of each territory, in walking order if it has one, and last those that have no territory."""
    owner = pd.Index(plan.territories["territory"]).get_indexer(plan.labels) % (plan.n_territories + 1)
    stop = (
        np.zeros(len(owner)) if plan.routes is None else plan.areas["stop"].to_numpy(float, na_value=np.inf)
    )
    return np.split(np.lexsort((stop, owner)), np.bincount(owner).cumsum()[: plan.n_territories])


def _texts(values: pd.Series) -> Texts:
    return np.array(values.astype("str").fillna("").str.strip(), dtype=object)


def _spelt_alike(streets: Texts) -> Texts:
    """Each street in its first spelling, whatever the case and the spaces of the others."""
    names = pd.Series(streets, dtype="str")
    return np.array(names.groupby(names.str.casefold().str.replace(" ", "")).transform("first"), object)


def _ranks(texts: Texts) -> Index:
    """The place of each text in the order of a directory, where 9 comes before 10."""
    distinct, which = np.unique(texts, return_inverse=True)
    return np.asarray(np.argsort(natural_order(pd.Index(distinct, dtype="str")))[which])


def _repeats(streets: Texts) -> list[tuple[str, list[int]]]:
    """Each street, and the positions at which it comes without a break."""
    return [(street, list(at)) for street, at in groupby(range(len(streets)), streets.__getitem__)]


def _adds_to(text: str, other: str) -> bool:
    """Whether `text` has a word that `other` lacks, unlike "4 Mill Lane" beside "Mill Lane 4"."""
    if not text or not other or text == other:
        return bool(text) and not other
    return not set(re.findall(r"\w+", text.casefold())) <= set(re.findall(r"\w+", other.casefold()))


def _nearest_street(streets: pd.DataFrame, plane: Plane, spots: NDArray[np.object_]) -> Texts:
    """The name of the street beside each spot; blank if no street has a name."""
    names = _texts(streets["name"])
    found = np.full(len(spots), _NAMELESS if any(names) else "", object)
    tree = shapely.STRtree(plane.project(streets.geometry[names != ""]))
    spot, street = tree.query_nearest(spots, _BESIDE_M, all_matches=False)
    found[spot] = names[names != ""][street]
    return found
