"""Figures of finished results. Each function takes `ax` and returns it."""

from riskset.plot.genome import plot_qq, plot_volcano
from riskset.plot.groups import plot_group_values, plot_membership
from riskset.plot.null import plot_null_distribution
from riskset.plot.survival import plot_kaplan_meier

__all__ = [
    "plot_group_values",
    "plot_kaplan_meier",
    "plot_membership",
    "plot_null_distribution",
    "plot_qq",
    "plot_volcano",
]
