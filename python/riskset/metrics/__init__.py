"""Describing and comparing survival."""

from riskset.metrics.concordance import concordance_index
from riskset.metrics.curves import KaplanMeier, kaplan_meier
from riskset.metrics.logrank import LogRank, logrank_test

__all__ = ["KaplanMeier", "LogRank", "concordance_index", "kaplan_meier", "logrank_test"]
