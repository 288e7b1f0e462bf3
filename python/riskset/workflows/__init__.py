"""Whole analyses, composed from the estimators."""

from riskset.workflows.analysis import METHODS, Analysis, analyse
from riskset.workflows.gene import GeneAnalysis, analyse_gene
from riskset.workflows.scan import CohortScan, scan_cohort

__all__ = [
    "METHODS",
    "Analysis",
    "CohortScan",
    "GeneAnalysis",
    "analyse",
    "analyse_gene",
    "scan_cohort",
]
