"""The log partial likelihood and its derivatives."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskset import _core
from riskset._follow_up import FollowUp, Ties
from riskset._matrix import GeneMatrix
from riskset._runtime import core_job
from riskset.outcome import Outcome


class Likelihood(NamedTuple):
    loglik: float
    gradient: NDArray[np.float64]
    hessian: NDArray[np.float64]


def cox_likelihood(
    X: Any,
    y: Outcome,
    coef: Any,
    *,
    ties: Ties = "efron",
    sample_weight: Any = None,
    strata: Any = None,
    offset: Any = None,
) -> Likelihood:
    """The log partial likelihood at `coef`, with its own gradient and Hessian."""
    matrix = GeneMatrix.of(X)
    follow_up = FollowUp.of(y, matrix, sample_weight=sample_weight, strata=strata, offset=offset)
    return differentiate(matrix, follow_up, ties, matrix.per_gene(coef, "coef"))


def differentiate(
    matrix: GeneMatrix,
    follow_up: FollowUp,
    ties: Ties,
    coef: NDArray[np.float64],
    time_factor: NDArray[np.float64] | None = None,
) -> Likelihood:
    with core_job("Cox likelihood") as job, matrix.naming_bad_cells():
        return Likelihood(
            *_core.cox_derivatives(matrix.values, follow_up.sorted, ties, coef, time_factor, job)
        )
