"""A comparison as a PDF: the totals and both maps, each postman's figures, and what each gains and loses."""

from pathlib import Path

import pandas as pd

from geockm.comparison import ComparisonData, wording
from geockm.geometry import Plane
from geockm.outputs.cartography import captions
from geockm.outputs.cartography.colours import UNASSIGNED
from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.printing.fonts import Fonts
from geockm.outputs.printing.listing import LONGEST_NAME, Column, Listing
from geockm.outputs.printing.page_layout import GUTTER, LEFT, QUIET, Document, frame_width, saved_document
from geockm.outputs.printing.static_map import StaticMap
from geockm.outputs.printing.territory_map import print_overview

_MAP_HEIGHT = 250


def write_comparison_pages(comparison: ComparisonData, path: Path) -> list[str]:
    """Print the report, and return the notices."""
    totals, postmen = wording.totals_table(comparison), wording.postmen_table(comparison)
    changes = list(wording.changes_by_territory(comparison))
    titles = [captions.title(plan) * bool(plan.sources) for plan in (comparison.old, comparison.new)]
    texts = [*titles, *dict(postmen), *postmen[0][1], *comparison.transfers["where"], *comparison.notices]
    fonts = Fonts(texts)
    with saved_document(path, fonts, " to ".join(filter(None, titles))) as document:
        document.begin("What changes")
        first, *rest = wording.opening(comparison)
        document.paragraph(first, 12, bold=True)
        for line in rest:
            document.paragraph(line, 10)
        for notice in comparison.notices:
            document.paragraph(notice, 8.5, QUIET)
        _print_maps(document, comparison, titles)
        for heading, table in (("In all", totals), ("For each territory", postmen)):
            _print_heading(document, heading, 12)
            columns = [Column(title, cells, at > 0) for at, (title, cells) in enumerate(table)]
            Listing(columns, fonts).print_in(document)
        for name, lines in changes:
            _print_heading(document, fonts.clean(name, 2 * LONGEST_NAME), 10)
            for line in lines:
                document.paragraph(line, 8.5, indent=10)
                document.y += 2
    return fonts.notices


def _print_heading(document: Document, text: str, size: float) -> None:
    document.make_room(9 * size if size > 10 else 4 * size)  # so that some of what follows stays with it
    document.y += size / 2
    document.paragraph(text, size, bold=True)


def _print_maps(document: Document, comparison: ComparisonData, titles: list[str]) -> None:
    """Both plans side by side, with a territory in one colour on both."""
    old, new = (
        MapLayers(plan, Plane.fit(plan.territories.geometry).project)
        for plan in (comparison.old, comparison.new)
    )
    colours = pd.Series(new.colours).set_axis(
        comparison.territories["territory_before"][: len(new.colours)].map(str)
    )
    old.colours = [colours.get(name, UNASSIGNED) for name in old.names]
    document.y += 20
    for at, (word, title) in enumerate(zip(("Before", "After"), titles, strict=True)):
        text = document.fonts.clean(f"{word}: {title}" if title else word, frame_width(2) / 9)
        document.write(LEFT + at * (frame_width(2) + GUTTER), document.y + 2, text, 9)
    for layers, ax in zip((old, new), document.frames(_MAP_HEIGHT, 2), strict=True):
        print_overview(StaticMap(layers, document.fonts, paper=True), ax)
    document.y += 12
