"""How one quantity divides the patients."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from riskset.plot.style import GREY, GROUP_COLOURS, literal, prepare

CONFIDENT = 0.8
_MARKERS = {"low": "o", "intermediate": "s", "high": "^"}
# Steps of the golden ratio spread points evenly, with no random state.
_SPREAD = (5**0.5 - 1) / 2


def plot_membership(
    values: pd.Series,
    groups: pd.Series,
    probability: pd.Series,
    *,
    quantity: str = "risk",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw each patient's probability of belonging to their group, in order of `values`."""
    ax = prepare(ax, title)
    table = pd.DataFrame({"rank": values.rank(method="first"), "group": groups, "p": probability})
    for name, rows in table.groupby("group", observed=True):
        label = literal(f"{name} {quantity} ({len(rows):,})")
        colour, marker = GROUP_COLOURS[name], _MARKERS[name]
        ax.scatter(
            rows["rank"], rows["p"], s=14, color=colour, marker=marker, linewidths=0, label=label
        )
    ax.axhline(CONFIDENT, color=GREY, linestyle="--", linewidth=1, zorder=0)
    ax.legend(frameon=False, loc="lower center", ncols=2, markerscale=1.6)
    ax.set(ylim=(0.4, 1.02), yticks=np.linspace(0.5, 1, 6), ylabel="Membership probability")
    ax.set_xlabel(literal(f"Patients in order of {quantity}"))
    return ax


def plot_group_values(
    values: pd.Series,
    groups: pd.Series,
    *,
    quantity: str = "risk",
    label: str = "",
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw a box of `values`, which `label` names, for each group, with a point a patient."""
    ax = prepare(ax, title)
    names = []
    for place, (name, members) in enumerate(values.groupby(groups, observed=True)):
        ax.boxplot(
            members.to_numpy(),
            positions=[place],
            widths=0.55,
            showfliers=False,
            medianprops={"color": "black", "linewidth": 1.8},
        )
        across = place + 0.45 * (np.arange(len(members)) * _SPREAD % 1 - 0.5)
        ax.scatter(across, members, s=12, color=GROUP_COLOURS[name], alpha=0.6, linewidths=0)
        names.append(literal(f"{name} {quantity} ({len(members):,})"))
    ax.set_xticks(range(len(names)), names)
    ax.set_ylabel(literal(label))
    return ax
