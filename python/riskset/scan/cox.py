"""One Cox model for each gene."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskset import _core
from riskset._covariates import code_covariates
from riskset._follow_up import FollowUp, Ties
from riskset._inference import false_discovery_rate, two_sided_p, wald_columns
from riskset._matrix import GeneMatrix
from riskset._messages import require_count
from riskset._runtime import core_job
from riskset.outcome import Outcome
from riskset.scan.chunks import Arrays, Run
from riskset.scan.common import check_counts, family_wise_p, split_work, tabulate, warn_of_gaps
from riskset.scan.cox_bootstrap import CoxScanData, bootstrap_columns


def cox_scan(
    X: Any,
    y: Outcome,
    *,
    covariates: Any = None,
    strata: Any = None,
    sample_weight: Any = None,
    offset: Any = None,
    ties: Ties = "efron",
    n_bootstrap: int = 0,
    top_k: int = 50,
    n_permutations: int = 0,
    random_state: Any = None,
    n_jobs: int | None = None,
    checkpoint: str | Path | None = None,
) -> pd.DataFrame:
    """Fit one Cox model for each gene, together with the covariates.

    Parameters
    ----------
    n_bootstrap, top_k
        Resamples of the patients, within strata; and the rank that counts as the top.
    n_permutations
        Permutations for family-wise p-values.
    checkpoint
        A folder in which the resampling is saved as it goes, and from which it resumes.

    Returns
    -------
    A table indexed by gene, in X's order:

    - `coef`, `se`: the log hazard ratio for one unit of the gene.
    - `hazard_ratio`, `ci_low`, `ci_high`: its exponential, with a 95% Wald interval.
    - `z`, `p`: the Wald test; for a `monotone` gene, the likelihood-ratio test.
    - `q`: the Benjamini-Hochberg false discovery rate, over the genes that have a `p`.
    - `p_lr`, `q_lr`: the same by the likelihood-ratio test. Call genes by these: Wald's far tail
      is much too small for skewed genes.
    - `p_score`: the score test.
    - `status`: `ok`; `monotone` (the estimate is infinite); `constant`; `collinear` (the
      covariates or strata explain the gene); `missing` (it has a gap); or `not_converged`.
      Only `ok` genes have a coefficient.
    - With bootstraps: `coef_low`, `coef_high` (a 95% percentile interval); `rank` by `p`, with
      `rank_low` and `rank_high`; `top_frequency`; and the `n_resamples` that had an estimate.
    - With permutations: `p_family`, the chance that any gene is this strong by luck.
    """
    n_bootstrap, n_permutations = check_counts(n_bootstrap, n_permutations)
    top_k = require_count(top_k, "top_k (--top-k)", 1)
    matrix = GeneMatrix.of(X)
    follow_up = FollowUp.of(y, matrix, sample_weight=sample_weight, strata=strata, offset=offset)
    _, coded = code_covariates(covariates, matrix)
    follow_up.require_events(coded.shape[1] + 2, "a Cox model for each gene")
    with core_job("Cox scan", "gene", n_jobs) as job:
        fits = _core.cox_scan(matrix.values, coded, follow_up.sorted, ties, job)

    warn_of_gaps(matrix, fits["status"], np.isnan(fits["z"]), follow_up.counted)
    columns = wald_columns(fits["coef"], fits["se"], fits["z"])
    columns["q"] = false_discovery_rate(columns["p"])
    columns["p_lr"] = two_sided_p(np.sqrt(np.maximum(fits["ratio"], 0)))
    columns["q_lr"] = false_discovery_rate(columns["p_lr"])
    columns["p_score"] = two_sided_p(fits["z_score"])
    if n_bootstrap or n_permutations:
        parts = (
            follow_up.time,
            follow_up.event,
            follow_up.weight,
            follow_up.stratum,
            follow_up.offset,
        )
        settings = {
            "ties": ties,
            "n_bootstrap": n_bootstrap,
            "top_k": top_k if n_bootstrap else None,
            "n_permutations": n_permutations,
        }
        run = Run(
            "cox",
            [matrix.values, coded, *parts],
            settings,
            random_state=random_state,
            checkpoint=checkpoint,
            n_jobs=n_jobs,
        )
        data = CoxScanData(
            matrix.values, coded, parts, ties, fits["coef"], fits["se"], fits["z"], top_k, run.seed
        )
        if n_bootstrap:
            columns |= bootstrap_columns(run, data, n_bootstrap)
        if n_permutations:
            chunks = split_work(n_permutations, matrix.values.size, least=8, most=64)
            found = run.map("permutations", _permute, data, chunks, "permutation")
            columns["p_family"] = family_wise_p(np.abs(fits["z"]), found)
    return tabulate(columns, fits["status"], matrix)


def _permute(data: CoxScanData, chunk: range) -> Arrays:
    with core_job("Permutations") as job:
        return {"maxima": _core.cox_maxima(data.replicates(chunk), job)}
