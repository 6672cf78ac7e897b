"""A sheet of A4 on which text is placed in points, counted from the top left corner."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from geockm.outputs.colours import INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.backend_bases import RendererBase
    from matplotlib.font_manager import FontProperties

    from geockm.outputs.printing.lettering import Lettering

WIDTH, HEIGHT = 595.3, 841.9
LEFT, RIGHT, BOTTOM = 40.0, WIDTH - 40, HEIGHT - 52
QUIET, RULE, WASH = "#5d6a76", "#c5cdd4", "#f1f4f6"

_LIST_SIZE, _LINE, _GAP = 7.5, 11.0, 8.0


class Column(NamedTuple):
    """One column of a list. `align` is 0 for flush left and 1 for flush right."""

    heading: str
    cells: Sequence[str]
    align: float = 0
    colour: str = INK


class Paper:
    """One page."""

    def __init__(self, lettering: Lettering) -> None:
        self.lettering = lettering
        self.figure = Figure(figsize=(WIDTH / 72, HEIGHT / 72), dpi=72)
        self._type = _Type()
        self.figure.add_artist(self._type)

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
        text = self.lettering.clean(text, (RIGHT - (LEFT if align else x)) / size)
        x -= align * size * self.lettering.width(text, bold=bold)
        if text:
            self._type.lines.append((x, HEIGHT - y, text, self.lettering.font(text, size, bold=bold), colour))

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
    """A long list that is printed in as many blocks side by side as fit, over as many pages as it takes."""

    def __init__(self, columns: Sequence[Column], lettering: Lettering) -> None:
        self._columns = columns
        self._widths = [
            _LIST_SIZE * max(map(lettering.width, [heading, *cells])) for heading, cells, *_ in columns
        ]
        while (excess := sum(self._widths) + _GAP * (len(columns) + 1) - (RIGHT - LEFT)) > 1:
            widest = self._widths.index(max(self._widths))
            self._widths[widest] -= min(excess, _GAP)
        self._blocks = max(1, int((RIGHT - LEFT + _GAP) // (sum(self._widths) + _GAP * (len(columns) + 1))))
        self._printed = 0

    @property
    def remaining(self) -> int:
        """How many rows are still to be printed."""
        return len(self._columns[0].cells) - self._printed

    @property
    def height(self) -> float:
        """How much of a page the remaining rows take."""
        return _LINE * (2 - -self.remaining // self._blocks)

    def print_on(self, paper: Paper, top: float) -> None:
        """Print as many rows as fit below `top`."""
        depth = round(min(self.height, BOTTOM - top) / _LINE) - 2
        pitch = (RIGHT - LEFT + 2 * _GAP) / self._blocks
        gaps = len(self._widths) - 1
        spare = min((pitch - 2 * _GAP - sum(self._widths)) / gaps, 1.2 * _GAP)
        for block in range(self._blocks):
            rows = slice(self._printed, self._printed + min(depth, self.remaining))
            if rows.start == rows.stop:
                break
            x = LEFT + block * pitch
            paper.box(x, top + _LINE + 3, sum(self._widths) + spare * gaps, 0.5, RULE)
            for (heading, cells, align, colour), width in zip(self._columns, self._widths, strict=True):
                for line, cell in enumerate([heading, *cells[rows]]):
                    text = paper.lettering.clean(cell, width / _LIST_SIZE + 0.01)
                    y = top + _LINE * (line + 1) + 3 * bool(line)
                    paper.write(
                        x + align * width, y, text, _LIST_SIZE, colour if line else QUIET, align=align
                    )
                x += width + spare
            self._printed = rows.stop


class _Type(Artist):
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
