"""The lasso and elastic-net path."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from riskset import _core
from riskset._follow_up import MIN_EVENTS, Ties
from riskset._matrix import Floats
from riskset._messages import require_count
from riskset._runtime import core_job
from riskset.models.base import TrainingData
from riskset.outcome import Outcome

N_ALPHAS = 100
MIN_RATIO = 0.05


@dataclass(frozen=True, eq=False)
class CoxPath:
    alphas: Floats
    coefs: Floats
    """Genes x alphas, on the input scale."""
    genes: pd.Index
    covariate_coefs: pd.DataFrame
    """Covariate terms x alphas."""


def cox_path(
    X: Any,
    y: Outcome,
    *,
    alphas: ArrayLike | None = None,
    n_alphas: int = N_ALPHAS,
    min_ratio: float = MIN_RATIO,
    l1_ratio: float = 1.0,
    penalty_factor: Any = None,
    covariates: Any = None,
    strata: Any = None,
    sample_weight: Any = None,
    offset: Any = None,
    ties: Ties = "efron",
    tol: float = 1e-4,
    n_jobs: int | None = None,
) -> CoxPath:
    """Fit the penalised Cox model for a sequence of penalties.

    Minimises `-loglik / n + alpha * sum(v * (l1_ratio * |b| + (1 - l1_ratio) / 2 * b**2))`,
    where `b` are the coefficients of the standardised genes and `n` is the total weight.

    Parameters
    ----------
    alphas
        The penalties, in any order, which the result keeps. By default `n_alphas` of them, from
        the smallest that selects no gene down to `min_ratio` times that.
    penalty_factor
        `v` for each gene, used as given; 0 leaves a gene unpenalised, like the covariates.
    tol
        The largest violation of the optimality conditions, over alpha and over all genes.
    """
    data = TrainingData.of(
        X, y, covariates, strata=strata, sample_weight=sample_weight, offset=offset
    )
    problem = pose_problem(data, alphas, n_alphas, min_ratio, l1_ratio, penalty_factor, tol, n_jobs)
    with core_job("Cox path", "penalty", n_jobs) as job:
        grid, solutions = _core.cox_path(problem, data.follow_up.sorted, ties, job)
    if len(solutions) < len(grid):
        warnings.warn(
            f"The fit did not converge at alpha = {grid[len(solutions)]:.3g}, so the path stops "
            f"after {len(solutions)} of {len(grid)} penalties. Use larger alphas or a larger tol.",
            ConvergenceWarning,
            stacklevel=2,
        )
    order = np.arange(len(grid))
    if alphas is not None:
        order[np.argsort(-np.ravel(alphas), kind="stable")] = order.copy()
    order = order[order < len(solutions)]
    coefs = spread_out(data, [solutions[k] for k in order])
    n_genes = len(data.matrix.genes)
    clinical = pd.DataFrame(coefs[n_genes:], data.coding.names, grid[order])
    return CoxPath(grid[order], coefs[:n_genes], data.matrix.genes, clinical)


def pose_problem(
    data: TrainingData,
    alphas: ArrayLike | None,
    n_alphas: int,
    min_ratio: float,
    l1_ratio: float,
    penalty_factor: Any,
    tol: float,
    n_jobs: int | None,
) -> "_core._Problem":
    matrix = data.matrix
    data.follow_up.require_events(MIN_EVENTS, "a penalised Cox model")
    if penalty_factor is None:
        factors = np.ones(len(matrix.genes))
    else:
        factors = matrix.per_gene(penalty_factor, "penalty_factor")
    if n_free := np.count_nonzero(factors == 0) + data.covariates.shape[1]:
        data.follow_up.require_events(
            int(n_free) + 1, f"a model with {n_free} unpenalised terms", "Use fewer covariates."
        )
    return {
        "genes": matrix.values,
        "sketch": matrix.sketch(n_jobs),
        "penalty_factors": factors,
        "covariates": data.covariates,
        "alphas": None if alphas is None else sorted(map(float, np.ravel(alphas)), reverse=True),
        "n_alphas": require_count(n_alphas, "n_alphas", 1, 10_000),
        "min_ratio": float(min_ratio),
        "l1_ratio": float(l1_ratio),
        "tol": float(tol),
    }


def spread_out(data: TrainingData, solutions: "_core._Solutions") -> Floats:
    """Sparse solutions as a matrix: genes and then covariates, x penalties."""
    coefs = np.zeros((len(solutions), len(data.matrix.genes) + data.covariates.shape[1]))
    for row, (indices, values) in zip(coefs, solutions, strict=True):
        row[indices] = values
    return coefs.T
