"""Whole analyses, composed from the estimators."""

from riskset.workflows.analysis import METHODS, Analysis, analyse

__all__ = ["METHODS", "Analysis", "analyse"]
