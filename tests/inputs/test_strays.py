"""Rows far from all others."""

import numpy as np
import pandas as pd
import pytest

from geockm.inputs import read_areas
from geockm.options import Reading
from tests.inputs.helpers import read, refusal
from tests.support import grid, points, square


def town(n, *others, width=1000):
    return points([*((x, 0) for x in np.linspace(0, width, n)), *others])


def degrees(*others, at=(0.5, 45.9), n=12):
    rows = [*((at[0] + i / 1000, at[1]) for i in range(n)), *others]
    return pd.DataFrame(rows, columns=["lon", "lat"]).assign(demand=1)


@pytest.mark.parametrize(
    ("frame", "strays"),
    [
        (town(12, (0, 201_000)), 1),
        (town(12, (0, 199_000)), 0),
        (town(12, (0, 410_000), width=20_000), 1),
        (town(12, (0, 390_000), width=20_000), 0),
        (town(198, (0, 300_000), (-400_000, 0)), 2),
        (town(198, (0, 300_000), (0, 300_000), (0, 300_000)), 0),
        (town(1, (0, 300_000)), 0),
        (town(12, (0, 201_000)).to_crs("+proj=utm +zone=33 +units=us-ft"), 1),
        (town(12, (0, 100_000)).to_crs("+proj=utm +zone=33 +units=us-ft"), 0),
        (degrees((4e-6, 4e-4)), 1),
        (degrees((0, 0), (0, 0), (0, 0)), 3),
        (degrees((0, 99.999999), (0, 99.999999)), 2),
        (degrees((-179.99, -16.8), at=(179.9, -16.8)), 0),
    ],
)
def test_strays_are_an_error_or_left_out(frame, strays):
    assert (
        read(frame, allow_missing=True).located.tolist() == [True] * (len(frame) - strays) + [False] * strays
    )
    if strays:
        assert "far from all others" in refusal(frame)
        assert f"row {len(frame) - 1}" in refusal(frame)


def test_a_far_row_may_be_declared_real_if_it_is_on_the_globe():
    assert read(degrees((0, 0)), allow_far=True).located.all()
    assert read(degrees((45.9, 0.5)), allow_far=True).located.all()
    assert "out of range" in refusal(degrees((0, 99.999999)), allow_far=True)


def test_a_swapped_file_that_is_mostly_on_the_globe_loses_no_rows():
    assert "swapped" in refusal(degrees((38.6, -90.1), at=(38.6, -89.9)), allow_missing=True)


def test_a_vast_polygon_is_not_far_from_its_neighbours():
    frame = grid([1, 1, 1])
    frame.loc[2, "geometry"] = square(200, 0, 900_000)
    assert read(frame).located.all()


def test_each_group_is_tested_by_itself():
    frame = town(12, (0, 300_000)).assign(office=["a"] * 12 + ["b"])
    assert read_areas(frame, Reading(), ["demand"], by="office").located.all()
    frame = points([(0, 0), (9, 0), (0, 500_000)] * 2 + [(0, 500_009)] * 2, office=list("aaaaabbb"))
    located = read_areas(frame, Reading(allow_missing=True), ["demand"], by="office").located
    assert np.flatnonzero(~located).tolist() == [2]


@pytest.mark.parametrize(("territory", "located"), [("b", True), (None, False)])
def test_a_saved_plan_keeps_a_far_row_in_or_out(territory, located):
    frame = town(12, (0, 300_000)).assign(territory=["a"] * 12 + [territory])
    assert read_areas(frame, Reading(), ["demand"], saved=True).located.all()
    assert read_areas(frame, Reading(allow_missing=True), ["demand"], saved=True).located[-1] == located
