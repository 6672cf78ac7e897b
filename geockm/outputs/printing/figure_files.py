"""Saving matplotlib figures: marked as geockm's, and the same whatever the user's settings or the date."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from geockm.outputs.saving.fingerprint import MARK
from geockm.outputs.saving.safety import staged

_METADATA: dict[str, dict[str, str | None]] = {
    ".png": {"Software": MARK},
    ".svg": {"Creator": MARK, "Date": None},
    ".pdf": {"Creator": MARK, "CreationDate": None},
}


@contextmanager
def saved_figure(path: Path, size: tuple[float, float]) -> Iterator[Figure]:
    """Give a figure of `size` inches, which is saved in the format of the suffix of `path`."""
    with _own_style(), staged(path) as draft:
        figure = Figure(figsize=size)
        yield figure
        figure.savefig(draft, dpi=200, bbox_inches="tight", pad_inches=0.2, metadata=_METADATA[draft.suffix])


@contextmanager
def saved_pages(path: Path) -> Iterator[Callable[[Figure], None]]:
    """Give a function that adds a figure to a PDF as its next page."""
    with _own_style(), staged(path) as draft, PdfPages(draft, metadata=_METADATA[".pdf"]) as pdf:
        yield pdf.savefig


@contextmanager
def _own_style() -> Iterator[None]:
    with matplotlib.style.context(["default", {"svg.hashsalt": MARK, "hatch.linewidth": 0.4}]):
        yield
