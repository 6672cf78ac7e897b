"""The chart of a sweep: what each capacity, or each number of territories, leads to."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.ticker import FuncFormatter, MaxNLocator

from geockm.outputs.captions import number
from geockm.outputs.colours import INK, STREET
from geockm.outputs.maps import PICTURES, check_suffix
from geockm.outputs.printing.figures import saved_figure
from geockm.outputs.safety import check_target

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_BLUE = "#0072b2"
_MOST_NAMED_ROWS = 12


def write_chart(table: pd.DataFrame, path: Path, *, force: bool = False) -> None:
    """Chart the postmen, loads, distance and silhouette of a sweep's table."""
    check_suffix(path, "a chart", PICTURES)
    check_target(path, sources=(), force=force)
    swept = "capacity" if table["capacity"].nunique() == len(table) else "territories"
    table = table.sort_values(swept)
    x = table[swept].to_numpy(float)

    def line(ax: Axes, values: pd.Series, label: str, colour: str = _BLUE, style: str = "o-") -> None:
        ax.plot(x, values.astype(float), style, color=colour, label=label, markersize=4)

    with saved_figure(path, (10, 7)) as figure:
        figure.set_layout_engine("constrained", h_pad=0.15, w_pad=0.15)
        postmen, loads, distance, silhouette = figure.subplots(2, 2).flat
        line(postmen, table["lower_bound"], "Lower bound", STREET, "_--")
        line(postmen, table["postmen"], "Postmen")
        line(loads, table["capacity"], "Capacity", STREET, "_--")
        line(loads, table["max_load"], "Heaviest")
        line(loads, table["min_load"], "Lightest", "#e69f00")
        line(distance, table["distance"] / 1000, "")
        line(silhouette, table["silhouette"], "")
        postmen.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        postmen.margins(y=0.15)
        postmen.legend(frameon=False)
        loads.legend(handles=loads.lines[int(table["capacity"].isna().all()) :], frameon=False)
        titles = ("Postmen", "Loads", "Distance in km (less is more compact)", "Silhouette (more is better)")
        for ax, title in zip(figure.axes, titles, strict=True):
            _dress(ax, title, swept.capitalize())
            if len(x) <= _MOST_NAMED_ROWS:
                ax.set_xticks(x)
        for at, count in zip(x, table["postmen"], strict=True) if len(x) <= _MOST_NAMED_ROWS else ():
            postmen.annotate(
                number(count), (at, count), (0, 7), textcoords="offset points", ha="center", color=_BLUE
            )


def _dress(ax: Axes, title: str, swept: str) -> None:
    ax.set_title(title, loc="left", size=11, weight="bold", color=INK)
    ax.set_xlabel(swept, color=INK)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color="#e3e7eb")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
