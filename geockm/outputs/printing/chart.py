"""The chart of a sweep: what each capacity, day, scale or number of territories leads to."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from geockm.outputs.cartography.colours import INK, PALETTE, STREET
from geockm.outputs.printing.figure_files import saved_figure
from geockm.outputs.saving.safety import CHART
from geockm.phrases import figure

_BLUE, _ORANGE = PALETTE[5], PALETTE[1]
_TITLES = ("Postmen", "Loads", "Distance in km (less is more compact)", "Silhouette (more is better)")
_TIMED_TITLES = (_TITLES[0], "Days in minutes", "Walking in km", _TITLES[3])
_MOST_NAMED_ROWS = 12


def write_chart(table: pd.DataFrame, path: Path, *, force: bool = False) -> None:
    """Chart the postmen, loads, distance and silhouette of a sweep's table."""
    CHART.check(path, force=force)
    swept = table.attrs["swept"]
    timed = "max_minutes" in table
    table = table.sort_values(swept)
    x = table[swept].to_numpy(float)

    def line(ax: Axes, values: pd.Series, label: str = "", colour: str = _BLUE) -> None:
        ax.plot(x, values.astype(float), "o-", color=colour, label=label, markersize=4)

    def limit(ax: Axes, values: pd.Series, label: str) -> None:
        # Rings, which still show where a plan meets its limit.
        if values.notna().any():
            ax.plot(x, values.astype(float), "o:", color=STREET, label=label, markersize=9, fillstyle="none")

    with saved_figure(path, (10, 7)) as chart:
        chart.set_layout_engine("constrained", h_pad=0.15, w_pad=0.15)
        postmen, loads, distance, silhouette = chart.subplots(2, 2, sharex=True).flat
        line(postmen, table["postmen"], "Postmen")
        if table.filter(["capacity", "day"]).notna().any(axis=None):
            limit(postmen, table["lower_bound"], "Lower bound")
        work, most, (top, bottom) = (
            ("minutes", "day", ("Longest", "Shortest"))
            if timed
            else ("load", "capacity", ("Heaviest", "Lightest"))
        )
        if most in table:
            limit(loads, table[most], most.capitalize())
        line(loads, table[f"max_{work}"], top)
        line(loads, table[f"min_{work}"], bottom, _ORANGE)
        line(distance, table["walk_m" if timed else "distance"] / 1000)
        line(silhouette, table["silhouette"])
        postmen.yaxis.set_major_locator(MaxNLocator(integer=True))
        postmen.legend(frameon=False)
        loads.legend(frameon=False)
        for ax, title in zip(chart.axes, _TIMED_TITLES if timed else _TITLES, strict=True):
            _dress(ax, title, swept.capitalize())
        if len(x) <= _MOST_NAMED_ROWS:
            postmen.set_xticks(x)
            for at, count in zip(x, table["postmen"], strict=True):
                postmen.annotate(figure(count), (at, count), (0, 9), textcoords="offset points", ha="center")


def _dress(ax: Axes, title: str, swept: str) -> None:
    ax.set_title(title, loc="left", size=11, weight="bold", color=INK)
    ax.set_xlabel(swept, color=INK)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.tick_params(labelbottom=True)
    # From zero, or a trifling difference would look like a large one.
    low, high = ax.get_ylim()
    ax.set_ylim(min(low, 0), max(high, 0) * 1.1)
    ax.grid(axis="y", color="#e3e7eb")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: figure(value)))
