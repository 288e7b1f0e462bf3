"""Figures of finished results. Each function takes `ax` and returns it."""

from riskset.plot.null import plot_null_distribution
from riskset.plot.survival import plot_kaplan_meier

__all__ = ["plot_kaplan_meier", "plot_null_distribution"]
