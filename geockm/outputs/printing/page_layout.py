"""A sheet of A4 on which text is placed in points, counted from the top left corner."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from geockm.outputs.cartography.colours import INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.backend_bases import RendererBase
    from matplotlib.font_manager import FontProperties

    from geockm.outputs.printing.fonts import Fonts

WIDTH, HEIGHT = 595.3, 841.9
LEFT, RIGHT, BOTTOM = 40.0, WIDTH - 40, HEIGHT - 52
QUIET, RULE = "#5d6a76", "#c5cdd4"

_LIST_SIZES = (8.5, 7.5, 6.5, 6.0)
_LEADING = 1.4
_COLUMN_GAP, _BLOCK_GAP = 0.9, 2.5  # as multiples of the size
_LEAST_DEPTH = 8


class Column(NamedTuple):
    """One column of a list. `align` is 0 for flush left and 1 for flush right."""

    heading: str
    cells: Sequence[str]
    align: float = 0
    colour: str = INK


class Page:
    """One page."""

    def __init__(self, fonts: Fonts) -> None:
        self.fonts = fonts
        self.figure = Figure(figsize=(WIDTH / 72, HEIGHT / 72), dpi=72)
        self._text = _TextLines()
        self.figure.add_artist(self._text)

    def write(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: str = INK,
        *,
        align: float = 0,
        bold: bool = False,
    ) -> None:
        """Write one line with its baseline at `y`; `align` is the share of it that lies left of `x`."""
        text = self.fonts.clean(text, (RIGHT - (LEFT if align else x)) / size)
        x -= align * size * self.fonts.width(text, bold=bold)
        if text:
            self._text.lines.append((x, HEIGHT - y, text, self.fonts.font(text, size, bold=bold), colour))

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        """Fill a rectangle."""
        self.figure.add_artist(Rectangle((x, HEIGHT - y), width, -height, fc=colour, lw=0, transform=None))

    def frame(self, top: float, bottom: float) -> Axes:
        """Framed axes across the page, for a map."""
        ax = self.figure.add_axes(
            (LEFT / WIDTH, 1 - bottom / HEIGHT, (RIGHT - LEFT) / WIDTH, (bottom - top) / HEIGHT)
        )
        ax.set_axis_off()
        ax.add_artist(Rectangle((0, 0), 1, 1, transform=ax.transAxes, fill=False, ec=RULE, lw=1.2, zorder=2))
        return ax


class Listing:
    """A list that is printed in as many blocks side by side as fit, over as many pages as it takes.

    Its type is the largest that lets it fit within a height of `room`, if any does.
    """

    def __init__(self, columns: Sequence[Column], fonts: Fonts, room: float) -> None:
        self._columns = columns
        self._printed = 0
        self._widths = [max(map(fonts.width, [heading, *cells])) for heading, cells, *_ in columns]
        gaps = _COLUMN_GAP * (len(columns) - 1)
        while sum(self._widths) + gaps > (RIGHT - LEFT) / _LIST_SIZES[0]:
            self._widths[self._widths.index(max(self._widths))] *= 0.95
        self._breadth = sum(self._widths) + gaps
        self._size = next((size for size in _LIST_SIZES if self._height(size) <= room), _LIST_SIZES[1])

    @property
    def remaining(self) -> int:
        """How many rows are still to be printed."""
        return len(self._columns[0].cells) - self._printed

    @property
    def height(self) -> float:
        """How much of a page the remaining rows take."""
        return self._height(self._size)

    def print_on(self, page: Page, top: float) -> None:
        """Print as many rows as fit below `top`."""
        size, line = self._size, self._size * _LEADING
        depth = round(min(self.height, BOTTOM - top) / line) - 2
        pitch = (RIGHT - LEFT + _BLOCK_GAP * size) / self._blocks(size)
        for block in range(min(self._blocks(size), ceil(self.remaining / depth))):
            rows = slice(self._printed, self._printed + min(depth, self.remaining))
            x = LEFT + block * pitch
            page.box(x, top + 1.8 * line, self._breadth * size, 0.5, RULE)
            for (heading, cells, align, colour), width in zip(self._columns, self._widths, strict=True):
                edge = x + align * width * size
                for row, cell in enumerate([heading, *cells[rows]]):
                    y = top + line * (row + 1.8 if row else 1.5)
                    page.write(
                        edge,
                        y,
                        page.fonts.clean(cell, width),
                        size,
                        colour if row else QUIET,
                        align=align,
                    )
                x += (width + _COLUMN_GAP) * size
            self._printed = rows.stop

    def _blocks(self, size: float) -> int:
        return max(1, int(((RIGHT - LEFT) / size + _BLOCK_GAP) // (self._breadth + _BLOCK_GAP)))

    def _height(self, size: float) -> float:
        depth = max(ceil(self.remaining / self._blocks(size)), min(self.remaining, _LEAST_DEPTH))
        return size * _LEADING * (depth + 2)


class _TextLines(Artist):
    """Lines of text, handed straight to the renderer: a Text artist for each takes ten times as long."""

    zorder = 10

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[float, float, str, FontProperties, str]] = []

    def draw(self, renderer: RendererBase) -> None:
        pen = renderer.new_gc()
        for x, y, text, font, colour in self.lines:
            pen.set_foreground(colour)
            renderer.draw_text(pen, x, y, text, font, 0)
        pen.restore()
