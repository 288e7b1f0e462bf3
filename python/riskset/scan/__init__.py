"""Genome-wide scans: one small model for each gene."""

from riskset.scan.cox import cox_scan

__all__ = ["cox_scan"]
