"""The lasso or elastic-net Cox model, tuned by cross-validation."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from riskset import _core
from riskset._follow_up import Ties, code_labels
from riskset._resampling import Rows, make_splits, resolve_seed
from riskset._runtime import core_job
from riskset.models.base import LinearCoxModel, TrainingData, diagnose_covariates
from riskset.models.path import MIN_RATIO, N_ALPHAS, pose_problem, spread_out
from riskset.outcome import Outcome

# Every second penalty of `cox_path`, and as far again for a curve that is still rising at its end.
_MIN_RATIO = MIN_RATIO**2


class CoxNet(LinearCoxModel):
    """The model of `cox_path`, at the penalty with the best cross-validated partial likelihood.

    Parameters
    ----------
    l1_ratio
        1 is the lasso; less mixes in a ridge penalty, which keeps correlated genes together.
    alphas
        The penalties to choose from; a single one is used without tuning. By default 100, from
        the smallest that selects no gene down to 1/400 of that.
    penalty_factor
        Each gene's share of the penalty; 0 leaves it unpenalised, like the covariates.
    cv, n_repeats
        The number of event-stratified folds, and how often they are drawn. `cv` may also be a
        scikit-learn splitter or a list of (train, test) rows.
    rule
        `best`, or `one_se` for the largest penalty within one standard error of it.
    stop_early
        Try no smaller penalties once the curve has clearly turned.

    Attributes
    ----------
    alpha_
        The chosen penalty. A model without genes is a valid choice.
    tuning_
        For each penalty tried, the held-out `loglik` per event and its `se`.
    covariate_status_
        For each covariate term, its status in a `CoxPH` model of the covariates alone.
    path_end_
        Why no smaller one was tried: `curve_turned`, `grid_ended` or `not_converged`.
    """

    def __init__(
        self,
        *,
        l1_ratio: float = 1.0,
        alphas: ArrayLike | None = None,
        penalty_factor: Any = None,
        cv: Any = 5,
        n_repeats: int = 1,
        rule: Literal["best", "one_se"] = "best",
        stop_early: bool = True,
        ties: Ties = "efron",
        tol: float = 1e-4,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.alphas = alphas
        self.penalty_factor = penalty_factor
        self.cv = cv
        self.n_repeats = n_repeats
        self.rule = rule
        self.stop_early = stop_early
        self.ties = ties
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Outcome,
        *,
        covariates: Any = None,
        strata: Any = None,
        sample_weight: Any = None,
        offset: Any = None,
        groups: Any = None,
    ) -> Self:
        """Tune and fit. Rows of one group, such as samples of one patient, share a fold."""
        if self.rule not in ("best", "one_se"):
            raise ValueError(f"rule must be 'best' or 'one_se', not {self.rule!r}.")
        data = TrainingData.of(
            X, y, covariates, strata=strata, sample_weight=sample_weight, offset=offset
        )
        is_fixed = self.alphas is not None and np.size(self.alphas) == 1
        folds = None if is_fixed else self._make_folds(data, groups)
        problem = pose_problem(
            data,
            self.alphas,
            N_ALPHAS,
            _MIN_RATIO,
            self.l1_ratio,
            self.penalty_factor,
            self.tol,
            self.n_jobs,
        )
        with core_job("Tuning", "penalty", self.n_jobs) as job:
            if folds is None:
                alphas, solutions = _core.cox_path(problem, data.follow_up.sorted, self.ties, job)
                unknown = np.full(1, np.nan)
                self._curve, self.path_end_ = (alphas, unknown, unknown), "grid_ended"
            else:
                tuned = _core.tune_cox_path(problem, data.follow_up.sorted, self.ties, folds, job)
                alphas, solutions = tuned["alphas"], tuned["solutions"]
                self._curve, self.path_end_ = (alphas, tuned["mean"], tuned["se"]), tuned["ending"]
        if not solutions:
            raise ValueError(
                f"The fit did not converge at alpha = {alphas[0]:.3g}. Use a larger one."
            )
        self.alpha_ = float(alphas[len(solutions) - 1])
        self.covariate_status_ = diagnose_covariates(data, self.ties)
        self._keep(data, spread_out(data, solutions[-1:])[:, 0])
        return self

    @property
    def tuning_(self) -> pd.DataFrame:
        alphas, loglik, se = self._curve
        return pd.DataFrame({"loglik": loglik, "se": se}, pd.Index(alphas, name="alpha"))

    def _make_folds(self, data: TrainingData, groups: Any) -> "_core._Folds":
        group = None if groups is None else code_labels(groups, data.matrix, "groups")[0]
        seed = resolve_seed(self.random_state)
        splits = make_splits(self.cv, self.n_repeats, data.follow_up, group, seed)

        def copies(rows: Rows) -> NDArray[np.uint32]:
            return np.bincount(rows, minlength=len(data.matrix.samples)).astype(np.uint32)

        return {
            "splits": [(copies(train), copies(test)) for train, test in splits],
            "one_se": self.rule == "one_se",
            "stop_early": bool(self.stop_early),
        }
