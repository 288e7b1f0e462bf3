"""From scores to groups of patients."""

from riskset.stratify.majority import majority_groups
from riskset.stratify.risk_groups import RiskGroups

__all__ = ["RiskGroups", "majority_groups"]
