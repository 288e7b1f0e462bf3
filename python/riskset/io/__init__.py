"""Files in, files out: cohorts from delimited text, and results written safely."""

from riskset.io.audit import Audit, Note
from riskset.io.cohort import Cohort, read_clinical, read_cohort, read_expression
from riskset.io.output import check_output, staged_folder, write_table, write_text
from riskset.io.transform import Transform, apply_transform, detect_transform

__all__ = [
    "Audit",
    "Cohort",
    "Note",
    "Transform",
    "apply_transform",
    "check_output",
    "detect_transform",
    "read_clinical",
    "read_cohort",
    "read_expression",
    "staged_folder",
    "write_table",
    "write_text",
]
