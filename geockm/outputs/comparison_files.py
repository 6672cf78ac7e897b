"""Saving a comparison, as a workbook or a PDF."""

from pathlib import Path

import pandas as pd

from geockm.comparison import ComparisonData, wording
from geockm.outputs.formats.sheets import write_xlsx
from geockm.outputs.saving.safety import COMPARISON, staged
lazy from geockm.outputs.printing.comparison_pages import write_comparison_pages


def write_comparison(comparison: ComparisonData, path: Path, *, force: bool = False) -> list[str]:
    """Write the whole report, and return the notices."""
    COMPARISON.check(path, sources=comparison.old.sources + comparison.new.sources, force=force)
    if path.suffix.lower() == ".pdf":
        return write_comparison_pages(comparison, path)
    sheets = {
        "summary": pd.DataFrame({"What changes": [*wording.opening(comparison), *comparison.notices]}),
        "totals": comparison.totals.reset_index(),
        "territories": comparison.territories,
        "transfers": comparison.transfers,
        "areas": comparison.areas,
    }
    with staged(path) as draft:
        return write_xlsx(sheets, draft)
