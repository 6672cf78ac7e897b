"""Saving a comparison, as a workbook or a PDF."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from geockm.outputs.saving.safety import check_suffix, check_target, staged

if TYPE_CHECKING:
    from geockm.comparison import ComparisonData


def check_comparison_target(path: Path, *, sources: Iterable[Path], force: bool) -> None:
    """Raise OutputError unless a comparison can be written to `path` with nothing lost."""
    check_suffix(path, "a comparison", (".xlsx", ".pdf"))
    check_target(path, sources=sources, force=force)


def write_comparison(comparison: ComparisonData, path: Path, *, force: bool = False) -> list[str]:
    """Write the whole report, and return the notices."""
    check_comparison_target(path, sources=comparison.old.sources + comparison.new.sources, force=force)
    if path.suffix.lower() == ".pdf":
        from geockm.outputs.printing.comparison_pages import write_comparison_pages

        return write_comparison_pages(comparison, path)

    import pandas as pd

    from geockm.comparison import wording
    from geockm.outputs.formats.sheets import write_xlsx

    sheets = {
        "summary": pd.DataFrame({"What changes": [*wording.opening(comparison), *comparison.notices]}),
        "totals": comparison.totals.reset_index(),
        "territories": comparison.territories,
        "transfers": comparison.transfers,
        "areas": comparison.areas,
    }
    with staged(path) as draft:
        return write_xlsx(sheets, draft)
