"""A finished analysis, as files and words."""

from riskset.report.files import write_results
from riskset.report.gene import summarise_gene, write_gene
from riskset.report.scan import check_scan_output, summarise_scan, write_scan
from riskset.report.wording import summarise

__all__ = [
    "check_scan_output",
    "summarise",
    "summarise_gene",
    "summarise_scan",
    "write_gene",
    "write_results",
    "write_scan",
]
