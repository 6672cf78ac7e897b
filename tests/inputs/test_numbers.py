"""Demands as people write them."""

from decimal import Decimal

import pytest

from tests.inputs.helpers import demands, read, refusal, write
from tests.support import grid


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["12", " 7 ", "3.5"], [12, 7, 3.5]),
        (["3,5", "2"], [3.5, 2]),
        (["3,5", "2.5"], [3.5, 2.5]),
        (["1.234", "5"], [1.234, 5]),
        (["1,234", "3,5"], [1.234, 3.5]),
        (["1,234", "3.5"], [1234, 3.5]),
        (["1.234", "3,5"], [1234, 3.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["0,125", "1234,567"], [0.125, 1234.567]),
        (["1\xa0234,5", "2\u202f000", "1'500"], [1234.5, 2000, 1500]),
        (["１２", "+3", "1,5E+02", ",5"], [12, 3, 150, 0.5]),
        (["12,34,567"], [1234567]),
        ([Decimal("1.234"), Decimal(2)], [1.234, 2]),
    ],
)
def test_text_is_read_as_numbers(texts, numbers):
    areas = read(grid(texts))
    assert demands(areas) == numbers
    assert areas.frame["demand"].tolist() == texts


@pytest.mark.parametrize(
    "value", [float("nan"), "", -1, "−1", float("inf"), "inf", "nan", "n/a", "12 kg", "1 2", "1,2,3", "٣"]
)
def test_a_bad_demand_is_named_with_its_row(value):
    message = refusal(grid([1, value, 1], id=["a", "b", "c"]))
    assert message.startswith("'demand' is")
    assert "1 of 3 rows: id b." in message


@pytest.mark.parametrize("texts", [["1,234", "5"], ["1,234", "2,5", "3.5"]])
def test_a_comma_that_could_group_or_divide_is_refused(texts):
    assert "comma in '1,234' groups thousands or marks decimals" in refusal(grid(texts))


@pytest.mark.parametrize(
    ("text", "demand", "x"),
    [
        ("lon;lat;demand\n13,4;52,5;1,234\n", 1.234, 13.4),
        ("lon;lat;demand\n13,4;52,5;1.234\n", 1234, 13.4),
        ("lon;lat;demand\n13,405;52,520;2\n", 2, 13.405),
        ("x;y;demand\n498.725;5.150.720;1.234\n", 1234, 498_725),
        ('x,y,demand\n"498,725","5,150,720","1,234"\n', 1234, 498_725),
    ],
)
def test_the_other_columns_show_how_a_table_writes_numbers(tmp_path, text, demand, x):
    areas = read(write(tmp_path, text))
    assert demands(areas) == areas.frame["demand"].tolist() == [demand]
    assert areas.frame.geometry.x.tolist() == [x]


@pytest.mark.parametrize(
    "text",
    [
        'lon,lat,demand\n13.4,52.5,"1,234"\n',
        "x;y;demand\n1000;0;1,234\n",
        "x;y;demand\n1000;0;1.234\n",
        'x,y,demand\n"512,345","181,234",1\n',
    ],
)
def test_where_nothing_shows_a_table_is_refused(tmp_path, text):
    assert "ambiguous" in refusal(write(tmp_path, text))


def test_only_an_empty_demand_is_forgiven():
    areas = read(grid([2, " "]), allow_missing=True)
    assert demands(areas) == [2, 0]
    assert "count as 0" in areas.notices[0]
    assert "'n/a'" in refusal(grid([2, "n/a"]), allow_missing=True)
