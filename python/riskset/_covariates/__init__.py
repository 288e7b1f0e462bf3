"""Clinical covariates: filling their gaps, and coding them as numeric columns."""

from riskset._covariates.coding import CovariateCoding, code_covariates
from riskset._covariates.columns import covariate_table
from riskset._covariates.filling import CovariateFilling

__all__ = ["CovariateCoding", "CovariateFilling", "code_covariates", "covariate_table"]
