"""A PDF of A4 pages that are filled from the top down. Positions are in points from the top left corner."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import matplotlib.path
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from geockm.outputs.cartography.colours import INK
from geockm.outputs.printing.figure_files import saved_pages
from geockm.outputs.printing.fonts import Fonts

WIDTH, HEIGHT = 595.3, 841.9
LEFT, RIGHT, TOP, BOTTOM = 40.0, WIDTH - 40, 66.0, HEIGHT - 50
PAGE = BOTTOM - TOP
GUTTER = 14
LEADING = 1.35
QUIET, RULE = "#5d6a76", "#c5cdd4"


@contextmanager
def saved_document(path: Path, fonts: Fonts, footer: str) -> Iterator[Document]:
    """Give a document to fill, which holds only one page at a time."""
    with saved_pages(path) as save:
        document = Document(save, fonts, footer)
        yield document
        document.finish_page()


class Document:
    """The page that is being filled, which is full down to `y`."""

    def __init__(self, save: Callable[[Figure], None], fonts: Fonts, footer: str) -> None:
        self.fonts, self.y = fonts, BOTTOM
        self._save, self._footer, self._heading, self._pages = save, footer, "", count(1)
        self._figure, self._text = Figure(), _TextLines()

    def begin(self, heading: str, aside: str = "", colour: str | None = None, size: float = 20) -> None:
        """Start a page with a heading, a remark beside it and a swatch of `colour`."""
        self.finish_page()
        self._figure, self._text = Figure(figsize=(WIDTH / 72, HEIGHT / 72), dpi=72), _TextLines()
        self._figure.add_artist(self._text)
        self._heading, self.y = heading, TOP
        today = dt.date.today()
        remarks = [f"Printed {today.day} {today:%B %Y}", *filter(None, [self.fonts.clean(aside, 24)])]
        for line, remark in enumerate(remarks):
            self.write(RIGHT, 58 - 12 * line, remark, 9, QUIET, align=1)
        x = LEFT + 28 * bool(colour)
        room = RIGHT - x - GUTTER - 9 * max(map(self.fonts.width, remarks))
        size = min(size, max(12, room / (self.fonts.width(heading, bold=True) + 0.1)))
        self.write(x, 58, self.fonts.clean(heading, room / size, bold=True), size, bold=True)
        if colour:
            self.box(LEFT, 41, 19, 19, colour)

    def make_room(self, height: float) -> None:
        """Go on overleaf unless `height` is left."""
        if self.y + height > BOTTOM:
            heading = self._heading
            self.begin(f"{self.fonts.clean(heading, 22)}, continued", size=14)
            self._heading = heading

    def finish_page(self) -> None:
        """Add the footer, and hand the page to the file."""
        if self._heading:
            self.write(LEFT, HEIGHT - 32, self.fonts.clean(self._footer, 55), 7.5, QUIET)
            self.write(RIGHT, HEIGHT - 32, f"Page {next(self._pages)}", 7.5, QUIET, align=1)
            self._save(self._figure)

    def paragraph(
        self, text: str, size: float, colour: str = INK, *, bold: bool = False, indent: float = 0
    ) -> None:
        """Write a text over as many lines and pages as it takes."""
        for line in self.fonts.wrap(text, (RIGHT - LEFT - indent) / size):
            self.make_room(size * LEADING)
            self.y += size * LEADING
            self.write(LEFT + indent, self.y, line, size, colour, bold=bold)

    def height_of(self, text: str, size: float) -> float:
        """How much of a page a paragraph takes."""
        return len(self.fonts.wrap(text, (RIGHT - LEFT) / size)) * size * LEADING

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
        if text := self.fonts.clean(text):
            x -= align * size * self.fonts.width(text, bold=bold)
            self._text.lines.append(
                _Line(x, HEIGHT - y, text, self.fonts.font(text, size, bold=bold), colour)
            )

    def stamp(
        self,
        middle: Iterable[float],
        text: str,
        size: float,
        colours: tuple[str, str],
        angle: float = 0,
        *,
        bold: bool = False,
    ) -> None:
        """Write around a `middle` in the figure's coordinates, in one colour on a band of another."""
        length = size * self.fonts.width(text, bold=bold)
        place = Affine2D().rotate_deg(angle).translate(*middle)
        reach = max(length / 2 - 0.3 * size, 0.01)
        start, *band = place.transform([(-length / 2, -0.36 * size), (-reach, 0), (reach, 0)])
        font = self.fonts.font(text, size, bold=bold)
        self._text.lines.append(
            _Line(start[0], start[1], text, font, colours[0], angle, (matplotlib.path.Path(band), colours[1]))
        )

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        """Fill a rectangle."""
        self._figure.add_artist(Rectangle((x, HEIGHT - y), width, -height, fc=colour, lw=0, transform=None))

    def frames(self, height: float, across: int = 1, first: int | None = None) -> list[Axes]:
        """Framed axes for maps: the `first` of a row with so many `across`."""
        self.make_room(height + GUTTER / 2)
        self.y += height + GUTTER / 2
        width = frame_width(across)
        boxes = [
            (LEFT + at * (width + GUTTER), HEIGHT - self.y, width, height) for at in range(first or across)
        ]
        row = [self._figure.add_axes((x / WIDTH, y / HEIGHT, w / WIDTH, h / HEIGHT)) for x, y, w, h in boxes]
        for ax in row:
            ax.set_axis_off()
            ax.add_artist(
                Rectangle((0, 0), 1, 1, transform=ax.transAxes, fill=False, ec=RULE, lw=1.2, zorder=2)
            )
        return row


def frame_width(across: int) -> float:
    """How wide each of so many maps is, side by side."""
    return (RIGHT - LEFT + GUTTER) / across - GUTTER


class _Line(NamedTuple):
    x: float
    y: float
    text: str
    font: FontProperties
    colour: str
    angle: float = 0
    band: tuple[matplotlib.path.Path, str] | None = None


class _TextLines(Artist):
    """Lines of text, handed straight to the renderer: a Text artist for each takes ten times as long."""

    zorder = 10

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[_Line] = []

    def draw(self, renderer: RendererBase) -> None:
        pen = renderer.new_gc()
        pen.set_capstyle("round")
        for line in self.lines:
            if line.band:
                pen.set_foreground(line.band[1])
                pen.set_linewidth(line.font.get_size() * LEADING)
                renderer.draw_path(pen, line.band[0], Affine2D())
            pen.set_foreground(line.colour)
            renderer.draw_text(pen, line.x, line.y, line.text, line.font, line.angle)
        pen.restore()
