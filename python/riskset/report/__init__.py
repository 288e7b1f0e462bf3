"""A finished analysis, as files and words."""

from riskset.report.files import write_results
from riskset.report.wording import summarise

__all__ = ["summarise", "write_results"]
