"""The errors that geockm raises. Each message names the cause and the remedy."""

import math
from collections.abc import Iterable
from itertools import islice


class GeockmError(Exception):
    """Base of every error that a user can act on."""


class InputError(GeockmError, ValueError):
    """A file, frame or option cannot be used as given."""


class OutputError(GeockmError):
    """A file cannot be written, or writing it would lose someone's work."""


class NoPlanError(GeockmError):
    """No valid plan was found; `proven` tells whether none exists."""

    def __init__(self, message: str, proven: bool = False) -> None:
        super().__init__(message)
        self.proven = proven


def impossible(reason: str) -> NoPlanError:
    """The error for limits that contradict each other."""
    return NoPlanError(f"A valid plan is impossible: {reason}", proven=True)


def figure(value: float, unlike: float = math.nan) -> str:
    """Write a demand or load for people, as in ``12,500`` or ``0.25``.

    It has five digits, or as many as tell it from `unlike`, so that no other load reads as the capacity.
    """
    for digits in range(5, 13):
        text, other = (
            f"{n:,.0f}" if abs(n) >= 10 ** (digits - 1) else f"{n:,.{digits}g}" for n in (value, unlike)
        )
        if text != other or math.isclose(value, unlike):
            break
    return text


def counted(number: int, one: str, several: str = "") -> str:
    """Write a count with its noun, as in ``1 area`` or ``1,200 areas``."""
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def first_few(items: Iterable[object], total: int, shown: int = 5) -> str:
    """List the first of `total` items for a message, as in ``3, 8, 9, 12, 15 and 40 more``."""
    listed = ", ".join(str(item) for item in islice(items, shown))
    return f"{listed} and {total - shown:,} more" if total > shown else listed
