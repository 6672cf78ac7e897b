"""A plan's figures: as data for programs, and in words for people."""

from geockm.report.json_figures import as_dict, figures, records
from geockm.report.summary import as_html, as_text, change_lines, conditions, headline, length, tabulate

__all__ = [
    "as_dict",
    "as_html",
    "as_text",
    "change_lines",
    "conditions",
    "figures",
    "headline",
    "length",
    "records",
    "tabulate",
]
