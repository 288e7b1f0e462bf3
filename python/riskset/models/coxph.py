"""The unpenalised Cox model."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from riskset import _core
from riskset._follow_up import FollowUp, Ties
from riskset._inference import chi_square_test, wald_columns
from riskset._matrix import Floats, GeneMatrix
from riskset._messages import count, name_some
from riskset._runtime import core_job
from riskset.models.base import LinearCoxModel, TrainingData
from riskset.models.proportional_hazards import TimeScale, score_time_trends
from riskset.outcome import Outcome

# Each costs a refit. With more, the model is beyond saving, and their p-values stay missing.
_MAX_MONOTONE_TESTS = 20


class CoxPH(LinearCoxModel):
    """Cox's proportional-hazards model, by maximum partial likelihood.

    Attributes
    ----------
    se_, covariance_, status_
        For the genes and then the covariates. A `constant` or `collinear` column is set aside
        with a coefficient of 0. A `monotone` one has an infinite estimate: `coef_` holds a value
        at which the likelihood has gone flat, which serves for ranking patients only.
    loglik_, loglik_null_
        The log partial likelihood at the estimate, and with all coefficients 0.
    tests_
        The `likelihood_ratio`, `wald` and `score` tests of the whole model.
    """

    def __init__(self, *, ties: Ties = "efron") -> None:
        self.ties = ties

    def fit(
        self,
        X: Any,
        y: Outcome,
        *,
        covariates: Any = None,
        strata: Any = None,
        sample_weight: Any = None,
        offset: Any = None,
    ) -> Self:
        """Fit the model. Weights count as numbers of patients in the standard errors."""
        data = TrainingData.of(
            X, y, covariates, strata=strata, sample_weight=sample_weight, offset=offset
        )
        design = _side_by_side(data.matrix, data.covariates, data.coding.names)
        n_terms = len(design.genes)
        data.follow_up.require_events(
            n_terms + 1,
            f"an unpenalised model with {count(n_terms, 'coefficient')}",
            "Select fewer genes, or use CoxNet." if data.follow_up.n_events > 3 else "",
        )
        fit = self._maximise(design, data.follow_up)
        self._keep(data, fit["coef"])
        self._terms = design.genes
        self.status_ = fit["status"]
        self.loglik_, self.loglik_null_ = fit["log_likelihood"], fit["null_log_likelihood"]
        self.n_iter_ = fit["iterations"]
        self._score_statistic = fit["score_statistic"]

        is_ok = self.status_ == "ok"
        self.covariance_ = np.where(np.outer(is_ok, is_ok), fit["covariance"], np.nan)
        self.se_ = np.sqrt(np.diag(self.covariance_))
        self._z = fit["coef"] / self.se_
        for term in np.flatnonzero(self.status_ == "monotone")[:_MAX_MONOTONE_TESTS]:
            self._z[term] = np.sign(fit["coef"][term]) * self._ratio_root(
                design, data.follow_up, term
            )
        if (unsettled := np.isin(self.status_, ["monotone", "not_converged"])).any():
            warnings.warn(
                f"The likelihood has no finite maximum in {name_some(self._terms[unsettled])}, as "
                "when a variable orders the events perfectly or a level has no events. Their "
                "coefficients mean nothing: merge levels, drop them, or use CoxNet.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def summary(self, *, confidence: float = 0.95) -> pd.DataFrame:
        """Each term's coefficient, hazard ratio with its interval, test and status.

        The test is Wald's, except for a `monotone` term, which has the likelihood ratio's.
        """
        check_is_fitted(self)
        coef = np.where(self.status_ == "ok", self._all_coefs(), np.nan)
        columns = wald_columns(coef, self.se_, self._z, confidence)
        return pd.DataFrame({**columns, "status": self.status_}, self._terms.rename("term"))

    @property
    def tests_(self) -> pd.DataFrame:
        estimated = self._estimated()
        wald = np.nan
        if (self.status_[estimated] == "ok").all():
            z = self._z[estimated]
            correlation = (self.covariance_ / np.outer(self.se_, self.se_))[
                np.ix_(estimated, estimated)
            ]
            wald = z @ np.linalg.solve(correlation, z)
        statistics = {
            "likelihood_ratio": 2 * (self.loglik_ - self.loglik_null_),
            "wald": wald,
            "score": self._score_statistic,
        }
        rows = [chi_square_test(statistic, len(estimated)) for statistic in statistics.values()]
        return pd.DataFrame(rows, pd.Index(list(statistics), name="test"))

    def proportional_hazards_test(
        self,
        X: Any,
        y: Outcome,
        *,
        time_scale: TimeScale = "km",
        covariates: Any = None,
        strata: Any = None,
        sample_weight: Any = None,
        offset: Any = None,
    ) -> pd.DataFrame:
        """Test each term, and all together (`GLOBAL`), for an effect that drifts with time.

        This is the score test of R's `cox.zph`. Pass the data of the fit, which the model does
        not keep. `time_scale` is `km` (one minus Kaplan-Meier), `rank`, `identity` or `log`.
        """
        check_is_fitted(self)
        matrix = GeneMatrix.of(X)
        columns = self._genes.locate(matrix, np.arange(self.n_features_in_))
        genes = replace(matrix, values=matrix.values[:, columns], genes=matrix.genes[columns])
        design = _side_by_side(genes, self._code(covariates, matrix), self.covariate_coding_.names)
        follow_up = FollowUp.of(
            y, matrix, strata=strata, sample_weight=sample_weight, offset=offset
        )
        tested = np.flatnonzero(self.status_ == "ok")
        tests = score_time_trends(
            design, follow_up, self.ties, self._all_coefs(), self.loglik_, tested, time_scale
        )
        return pd.DataFrame(tests, pd.Index([*self._terms[tested], "GLOBAL"], name="term"))

    def _maximise(self, design: GeneMatrix, follow_up: FollowUp) -> "_core._CoxFit":
        with core_job("Cox model") as job, design.naming_bad_cells():
            return _core.cox_fit(design.values, follow_up.sorted, self.ties, job)

    def _ratio_root(self, design: GeneMatrix, follow_up: FollowUp, term: int) -> float:
        """The root of the likelihood-ratio statistic for dropping one term."""
        others = np.setdiff1d(self._estimated(), term)
        reduced = replace(design, values=design.values[:, others], genes=design.genes[others])
        loss = self.loglik_ - self._maximise(reduced, follow_up)["log_likelihood"]
        return np.sqrt(2 * max(loss, 0.0))

    def _all_coefs(self) -> Floats:
        return np.append(self.coef_, self._covariate_coef)

    def _estimated(self) -> NDArray[np.intp]:
        return np.flatnonzero(~np.isin(self.status_, ["constant", "collinear"]))


def _side_by_side(matrix: GeneMatrix, covariates: Floats, names: list[str]) -> GeneMatrix:
    if not names:
        return matrix
    values = np.hstack([matrix.values, covariates])
    return GeneMatrix(values, matrix.genes.append(pd.Index(names)), matrix.samples, matrix.is_named)
