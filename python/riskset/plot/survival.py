"""Kaplan-Meier curves."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from riskset.metrics import KaplanMeier
from riskset.plot.style import GROUP_COLOURS, PALETTE, literal, prepare


def plot_kaplan_meier(
    curves: Mapping[str, KaplanMeier],
    *,
    time_unit: str | None = None,
    quantity: str = "risk",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw named curves with their intervals, censoring marks and numbers at risk.

    `quantity` says what groups named low, intermediate and high are low or high in.
    """
    ax = prepare(ax, title)
    end = max(curve.table.index[-1] for curve in curves.values()) or 1.0
    ticks = [
        tick for tick in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, end) if tick <= end
    ]
    are_risk_groups = set(curves) <= set(GROUP_COLOURS)
    lines = []
    _write_below(ax, 0, 0, "At risk", "black", is_heading=True)
    for row, (name, curve) in enumerate(curves.items()):
        colour = GROUP_COLOURS[name] if are_risk_groups else PALETTE[row % len(PALETTE)]
        table = curve.table
        times = np.append(0.0, table.index)
        survival, low, high = (np.append(1.0, table[k]) for k in ("survival", "ci_low", "ci_high"))
        lines += ax.step(times, survival, where="post", color=colour, linewidth=1.8)
        ax.fill_between(times, low, high, step="post", color=colour, alpha=0.14, linewidth=0)
        censored = table["survival"][table["censored"] > 0]
        ax.plot(censored.index, censored, "|", color=colour, markersize=5, markeredgewidth=0.7)
        _write_below(ax, 0, row + 1, literal(name), colour, is_heading=True)
        for tick, at_risk in curve.at(ticks)["at_risk"].items():
            _write_below(ax, tick, row + 1, f"{at_risk:.0f}", colour)
    labels = [literal(f"{name} {quantity}" if are_risk_groups else name) for name in curves]
    ax.legend(lines, labels, frameon=False, loc="best")
    ax.set(xticks=ticks, xlim=(0, end * 1.02), ylim=(0, 1.02), ylabel="Event-free share")
    ax.set_xlabel(f"Time ({literal(time_unit)})" if time_unit else "Time")
    return ax


def _write_below(
    ax: Axes, time: float, row: int, text: str, colour: str, is_heading: bool = False
) -> None:
    ax.annotate(
        text,
        (time, 0),
        xycoords=ax.get_xaxis_transform(),
        xytext=(-20 if is_heading else 0, -38 - 13 * row),
        textcoords="offset points",
        ha="right" if is_heading else "center",
        color=colour,
        fontsize="small",
        annotation_clip=False,
    )
