"""The values that options take."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from geockm.errors import InputError

MAIN = ""
"""Among several capacities, stands for the demand that `demand` or `count` chooses."""


class Rule(NamedTuple):
    """The values that an option takes, and how the help writes them."""

    wanted: str
    accepts: Callable[[Any], bool]
    plain: Callable[[Any], Any] = lambda value: value
    metavar: str = ""

    def called(self, metavar: str) -> Rule:
        """The same rule under another name."""
        return self._replace(metavar=metavar)

    def apply(self, name: str, value: object) -> Any:  # noqa: ANN401 - each rule has its own type
        """Return `value` as a plain Python object, or refuse it."""
        if not self.accepts(value):
            raise InputError(f"{name} must be {self.wanted}, not {value!r:.60}.")
        return self.plain(value)


def listed(values: object) -> list[Any]:
    """Several values as a list, and a single one as a list of one."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _number(wanted: str, kind: type, fits: Callable[[Any], bool]) -> Rule:
    def accepts(value: object) -> bool:
        return isinstance(value, kind) and not isinstance(value, bool) and fits(value)

    return Rule(wanted, accepts, int if kind is Integral else float, "N")


def choice(*words: str) -> Rule:
    """The rule for one of these words."""
    wanted = f"{', '.join(words[:-1])} or {words[-1]}"
    return Rule(wanted, lambda value: isinstance(value, str) and value in words, metavar="|".join(words))


def per_demand(value: object) -> dict[str, float]:
    """A capacity, or one for each of several demands, by the demand's name or else MAIN."""
    pairs = value.items() if isinstance(value, Mapping) else [(MAIN, value)]
    return {str(name): POSITIVE.apply(f"capacity {name}".strip(), most) for name, most in pairs}


POSITIVE = _number("a number above 0", Real, lambda value: 0 < value < math.inf)
SIZE = _number("a number from 0 up", Real, lambda value: 0 <= value < math.inf)
WHOLE = _number("a whole number above 0", Integral, lambda value: 0 < value < 2**31)
SEED = _number("a whole number from 0 to 4294967295", Integral, lambda value: 0 <= value < 2**32)
CORES = _number("a whole number above 0, or -1 for all", Integral, lambda value: value != 0)
CAPACITY = Rule("a number above 0", lambda value: not isinstance(value, Mapping) or bool(value), per_demand)
SWITCH = Rule("True or False", lambda value: getattr(value, "ndim", 0) == 0 and value in (True, False), bool)
NAME = Rule("a name", lambda value: isinstance(value, str | int) and bool(str(value).strip()), str, "NAME")
COLUMN = NAME.called("COL")
COLUMNS = Rule(
    "a column's name, or a list of them",
    lambda value: bool(names := listed(value)) and all(map(NAME.accepts, names)),
    lambda value: tuple(map(str, listed(value))),
    "COL",
)
FILE = Rule(
    "a path or a frame",
    lambda value: isinstance(value, str | os.PathLike) or hasattr(value, "iloc") or hasattr(value, "areas"),
    metavar="FILE",
)
PLACE = Rule(
    "a longitude and a latitude, a path or a frame",
    lambda value: FILE.accepts(value) or isinstance(value, Iterable) or hasattr(value, "geom_type"),
    metavar="LON,LAT|FILE",
)
DOOR = Rule(
    "a number of seconds, or a column's name",
    lambda value: SIZE.accepts(value) or (isinstance(value, str) and NAME.accepts(value)),
    lambda value: value if isinstance(value, str) else float(value),
    "S|COL",
)
FUNCTION = Rule("a function", callable)
ANYTHING = Rule("", lambda _: True)
