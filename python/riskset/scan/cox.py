"""One Cox model for each gene."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from riskset import _core
from riskset._covariates import code_covariates
from riskset._follow_up import FollowUp, Ties
from riskset._inference import false_discovery_rate, two_sided_p, wald_columns
from riskset._matrix import GeneMatrix
from riskset._messages import count
from riskset._runtime import core_job
from riskset.outcome import Outcome


def cox_scan(
    X: Any,
    y: Outcome,
    *,
    covariates: Any = None,
    strata: Any = None,
    sample_weight: Any = None,
    offset: Any = None,
    ties: Ties = "efron",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Fit one Cox model for each gene, together with the covariates.

    Returns
    -------
    A table indexed by gene, in X's order:

    - `coef`, `se`: the log hazard ratio for one unit of the gene.
    - `hazard_ratio`, `ci_low`, `ci_high`: its exponential, with a 95% Wald interval.
    - `z`, `p`: the Wald test; for a `monotone` gene, the likelihood-ratio test.
    - `q`: the Benjamini-Hochberg false discovery rate, over the genes that have a `p`.
    - `p_score`: the score test.
    - `status`: `ok`; `monotone` (the estimate is infinite); `constant`; `collinear` (the
      covariates or strata explain the gene); `missing` (it has a gap); or `not_converged`.
      Only `ok` genes have a coefficient.
    """
    matrix = GeneMatrix.of(X)
    follow_up = FollowUp.of(y, matrix, sample_weight=sample_weight, strata=strata, offset=offset)
    _, coded = code_covariates(covariates, matrix)
    follow_up.require_events(coded.shape[1] + 2, "a Cox model for each gene")
    with core_job("Cox scan", "gene", n_jobs) as job:
        fits = _core.cox_scan(matrix.values, coded, follow_up.sorted, ties, job)

    unfitted = np.flatnonzero(np.isnan(fits["z"]))
    if (with_gaps := unfitted[fits["status"][unfitted] == "missing"]).size:
        is_bad = ~(np.abs(matrix.values[:, with_gaps[0]], dtype=float) <= 1e100)
        warnings.warn(
            f"{matrix.describe_cell(int(np.argmax(is_bad & follow_up.counted)), with_gaps[0])}. "
            f"Gaps leave {count(len(with_gaps), 'gene')} untested, with the status 'missing'. "
            "riskset.GeneFilter fills gaps.",
            stacklevel=2,
        )
    columns = wald_columns(fits["coef"], fits["se"], fits["z"])
    columns["q"] = false_discovery_rate(columns["p"])
    columns["p_score"] = two_sided_p(fits["z_score"])
    columns["status"] = fits["status"]
    return pd.DataFrame(columns, index=matrix.genes.rename("gene"), copy=False)
