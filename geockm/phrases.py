"""Numbers and lists as people read them, in messages, summaries and captions."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice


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


def span(values: Iterable[float], unlike: float) -> str:
    """Write the range of some figures, as in ``120 to 148``, or the one that they all have."""
    known = [value for value in values if not math.isnan(value)]
    return " to ".join(dict.fromkeys(figure(end, unlike) for end in (min(known), max(known))))


def aligned(columns: Iterable[tuple[Sequence[str], bool]]) -> str:
    """Write a table from its columns of text, each with whether it is flush left."""
    padded = (
        [cell.ljust(width) if left else cell.rjust(width) for cell in cells]
        for cells, left in columns
        for width in [max(map(len, cells))]
    )
    return "\n".join("  " + "  ".join(line).rstrip() for line in zip(*padded, strict=True))
