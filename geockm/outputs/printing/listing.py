"""A list on paper, in as many blocks side by side as fit, over as many pages as it takes."""

from collections.abc import Sequence
from itertools import product, zip_longest
from math import ceil
from typing import NamedTuple

import numpy as np

from geockm.outputs.cartography.colours import INK
from geockm.outputs.printing.fonts import Fonts
from geockm.outputs.printing.page_layout import BOTTOM, LEFT, PAGE, QUIET, RIGHT, RULE, Document

LONGEST_NAME = 22
"""Times the font's size. One name must not decide how long a whole list is."""

_SIZES = (9.0, 8.0, 7.0)
_LEADING = 1.2  # closer than in a paragraph, since stripes part the rows
_COLUMN_GAP, _BLOCK_GAP, _NARROWEST = 0.9, 2.0, 8  # as multiples of the size
_NARROWEST_WRAPPED = 13
_LEAST_DEPTH = 7  # lines in a block, so that a short list is not spread across the page
_OUTLIER = 1.5  # a cell that is so much wider than nine in ten is wrapped, rather than widen them all
_HEAD = 2.2  # lines
_STRIPE = "#f0f2f4"


class Column(NamedTuple):
    """One column of a list. `align` is 0 for flush left and 1 for flush right; text is cut at `longest`."""

    heading: str
    cells: Sequence[str]
    align: float = 0
    bold: bool = False
    longest: float = LONGEST_NAME

    def cut(self, fonts: Fonts) -> Column:
        """The column as it can be printed."""
        heading, *cells = (fonts.clean(text, self.longest) for text in (self.heading, *self.cells))
        return self._replace(heading=heading, cells=cells)


class Listing:
    """A list in the largest type that lets it fit the first of the heights in `rooms` that it can.

    The widest column is wrapped so that `blocks` or more fit side by side.
    """

    def __init__(
        self, columns: Sequence[Column], fonts: Fonts, rooms: Sequence[float] = (PAGE,), blocks: int = 1
    ) -> None:
        self._columns, self._fonts = [column.cut(fonts) for column in columns], fonts
        self._natural = [_width(column, fonts) for column in self._columns]
        blocks = blocks if len(columns[0].cells) >= blocks * _LEAST_DEPTH else 1
        for most, size in product(rooms, _SIZES):
            self._set_in(size, blocks)
            if self.height <= most:
                break

    def _set_in(self, size: float, blocks: int) -> None:
        page, gaps = (RIGHT - LEFT) / size + _BLOCK_GAP, _COLUMN_GAP * (len(self._columns) - 1) + _BLOCK_GAP
        widths = list(self._natural)
        if sum(widths) - max(widths) + gaps + _NARROWEST_WRAPPED > page / blocks:
            blocks = 1
        while (excess := sum(widths) + gaps - page / blocks) > 1e-9:
            widest = widths.index(max(widths))
            widths[widest] -= min(excess, widths[widest] / 20)
        self._size, self._widths = size, widths
        self._blocks = int(page / (sum(widths) + gaps) + 1e-6)
        wrapped = [
            [self._fonts.wrap(cell, width) for cell in column.cells]
            for column, width in zip(self._columns, widths, strict=True)
        ]
        rows = (list(zip_longest(*cells, fillvalue="")) for cells in zip(*wrapped, strict=True))
        # A row stays in one block, unless it is so tall that it might run off the page.
        self._rows = [row[at : at + _LEAST_DEPTH] for row in rows for at in range(0, len(row), _LEAST_DEPTH)]

    @property
    def height(self) -> float:
        """How much of a page the rows take that are still to be printed."""
        return (self._even_depth() + _HEAD) * self._size * _LEADING

    def print_in(self, document: Document) -> None:
        """Print the whole list."""
        line = self._size * _LEADING
        pitch = (RIGHT - LEFT + _BLOCK_GAP * self._size) / self._blocks
        while self._rows:
            document.make_room(min(self.height, (_LEAST_DEPTH + _HEAD) * line) - 1e-6)
            depth = min(self._even_depth(), int((BOTTOM - document.y) / line - _HEAD + 1e-3))
            for block, count in enumerate(self._counts(depth)):
                self._print_block(document, LEFT + block * pitch, self._rows[:count])
                del self._rows[:count]
            document.y += (depth + _HEAD) * line

    def _print_block(self, document: Document, left: float, rows: list[list[tuple[str, ...]]]) -> None:
        size, line = self._size, self._size * _LEADING
        edges = left + size * np.cumsum([0, *(width + _COLUMN_GAP for width in self._widths)])
        breadth, y = edges[-1] - left - _COLUMN_GAP * size + 4, document.y + (_HEAD - 1.2) * line

        def write(cells: Sequence[str], top: float, *, heading: bool = False) -> None:
            for cell, column, width, edge in zip(cells, self._columns, self._widths, edges, strict=False):
                x, colour = edge + column.align * width * size, QUIET if heading else INK
                text, bold = self._fonts.clean(cell, width), column.bold and not heading
                document.write(x, top + 0.76 * line, text, size, colour, align=column.align, bold=bold)

        write([column.heading for column in self._columns], y, heading=True)
        document.box(left - 2, y + 1.1 * line, breadth, 0.6, RULE)
        y += 1.2 * line
        for count, row in enumerate(rows):
            if count % 2:
                document.box(left - 2, y, breadth, len(row) * line, _STRIPE)
            for cells in row:
                write(cells, y)
                y += line

    def _counts(self, depth: int) -> list[int]:
        """How many rows go in each block of one page, if blocks have `depth` lines."""
        counts, used = [0], 0
        for row in self._rows:
            if used and used + len(row) > depth:
                if len(counts) == self._blocks:
                    break
                counts, used = [*counts, 0], 0
            counts[-1], used = counts[-1] + 1, used + len(row)
        return counts

    def _even_depth(self) -> int:
        """The least depth at which the blocks hold all rows."""
        lines = sum(map(len, self._rows))
        depth = max(ceil(lines / min(self._blocks, lines // _LEAST_DEPTH or 1)), *map(len, self._rows))
        while sum(self._counts(depth)) < len(self._rows):
            depth += 1
        return depth


def _width(column: Column, fonts: Fonts) -> float:
    widths = [fonts.width(cell, bold=column.bold) for cell in column.cells]
    usual = max(_OUTLIER * float(np.quantile(widths, 0.9, method="higher")), _NARROWEST)
    return max(fonts.width(column.heading), min(max(widths), usual))
