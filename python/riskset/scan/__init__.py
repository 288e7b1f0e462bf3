"""Genome-wide scans: one small model for each gene."""

from riskset.scan.cox import cox_scan
from riskset.scan.cutpoint import cutpoint_scan

__all__ = ["cox_scan", "cutpoint_scan"]
