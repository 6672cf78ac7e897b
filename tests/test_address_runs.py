"""Doors told as runs."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geockm.address_runs import AddressBook
from tests.outputs.handmade import plan_of
from tests.outputs.pictured import lines
from tests.support import points


def book_of(*addresses, xy=None, **fields):
    """Doors 10 m apart, each given as "street|number"."""
    streets, numbers = zip(
        *([part or None for part in address.split("|")] for address in addresses), strict=True
    )
    doors = points(xy or [(10 * at, 0) for at in range(len(addresses))], street=streets, number=numbers)
    plan = plan_of(doors, [1] * len(doors), addresses=doors[["street", "number"]])
    return AddressBook(replace(plan, **fields))


def walked(book, rows):
    return [run.text for run in book.in_order(np.array(rows))]


MILL_LANE = book_of(*(f"Mill Lane|{number}" for number in range(41)))


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        (range(2, 41, 2), "2 to 40, even"),
        (range(39, 0, -2), "39 to 1, odd"),
        (range(1, 41), "1 to 40"),
        ([7], "7"),
        ([7, 9], "7, 9"),
        ([2, 6, 4, 8], "2 to 8, even"),
        ([4, 6, 8, 2], "2 to 8, even"),
        ([9, 7], "9, 7"),
        ([2, 4, 6, 10, 12, 14], "2 to 6, 10 to 14, even"),
        ([2, 4, 6, 5, 3, 1], "2 to 6, even, and 5 to 1, odd"),
        ([2, 11, 4, 13, 6, 15], "2 to 6, even, and 11 to 15, odd"),
    ],
)
def test_a_run_gives_its_ends_in_the_direction_of_the_walk(numbers, text):
    assert walked(MILL_LANE, list(numbers)) == [f"Mill Lane {text}"]


@settings(deadline=None, derandomize=True, max_examples=150)
@given(st.lists(st.integers(0, 19), min_size=1, unique=True))
def test_a_run_names_all_of_its_doors_and_no_other(numbers):
    (text,), named = walked(MILL_LANE, numbers), []
    for side in text.removeprefix("Mill Lane ").split(", and "):
        for first, last in re.findall(r"(\d+)(?: to (\d+))?", side):
            low, high = sorted([int(first), int(last or first)])
            named += range(low, high + 1, 2 if side.endswith(("even", "odd")) else 1)
    assert sorted(named) == sorted(numbers)


def test_numbers_with_letters_or_a_block_keep_their_side_and_order():
    book = book_of(*(f"A|{number}" for number in ["8", "10", "10a", "12", "9-02", "10-02", "10-04", "10-03"]))
    assert walked(book, [0, 1, 3]) != ["A 8 to 12, even"]
    book = book_of(*(f"A|{number}" for number in ["9-98", "10-02", "10-04", "10-03"]))
    assert walked(book, [0, 1, 2]) == ["A 9-98 to 10-04, even"]


def test_a_street_of_the_same_name_elsewhere_does_not_break_a_range():
    book = book_of("High|2", "HIGH |4", "High|8", "High|6", xy=[(0, 0), (10, 0), (20, 0), (5000, 0)])
    assert walked(book, [0, 1, 2, 3]) == ["High 2 to 8, even", "High 6"]


def test_doors_without_an_address_go_by_the_street_and_a_shed_ends_no_run():
    streets = lines([(0, -5), (60, -5)], [(20, 30), (20, 90)]).assign(name=["Mill Lane", "Quay"])
    xy = [(0, 0), (10, 0), (20, 25), (30, 0), (22, 50), (22, 60), (22, 70), (900, 900)]
    book = book_of(
        "Mill Lane|2", "Mill Lane|4", "|", "Mill Lane|6", "|", "|", "|", "|", xy=xy, streets=streets
    )
    assert walked(book, range(8)) == [
        "Mill Lane 2 to 6, even, plus 1 unnumbered",
        "Quay, 3 unnumbered",
        "Unnamed street, 1 unnumbered",
    ]


def test_a_name_has_its_own_line_unless_it_is_just_the_address():
    names = points([(0, 0)] * 4, name=["2 Mill Lane", "Mill Lane 4", None, "Bakery"])["name"]
    book = book_of(*(f"Mill Lane|{number}" for number in (2, 4, 6, 8)), names=names)
    assert walked(book, range(4)) == ["Mill Lane 2 to 6, even", "Bakery, Mill Lane 8"]
    assert [run.text for run in book.by_street(np.arange(4), names=False)] == ["Mill Lane 2 to 8, even"]


def test_a_directory_sorts_streets_and_numbers_as_people_do():
    book = book_of("10th Street|1", "9th Street|10", "9th Street|9", "9th Street|8")
    assert [run.text for run in book.by_street(np.arange(4))] == ["9th Street 8 to 10", "10th Street 1"]
