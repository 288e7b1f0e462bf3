"""Cox models, as scikit-learn estimators and as functions."""

from riskset.models.coxnet import CoxNet
from riskset.models.coxph import CoxPH
from riskset.models.likelihood import Likelihood, cox_likelihood
from riskset.models.path import CoxPath, cox_path

__all__ = ["CoxNet", "CoxPH", "CoxPath", "Likelihood", "cox_likelihood", "cox_path"]
