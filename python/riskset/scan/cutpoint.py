"""The best log-rank cut of each gene."""

import numbers
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from riskset import _core
from riskset._follow_up import MIN_EVENTS, FollowUp, Ties, per_patient
from riskset._inference import false_discovery_rate, two_sided_p
from riskset._matrix import Floats, GeneMatrix
from riskset._runtime import core_job
from riskset.outcome import Outcome
from riskset.scan.chunks import Arrays, Run
from riskset.scan.common import check_counts, family_wise_p, split_work, tabulate, warn_of_gaps


@dataclass(frozen=True, eq=False)
class _Data:
    """All that a worker needs."""

    values: NDArray[np.floating[Any]]
    time: Floats
    event: NDArray[np.bool_]
    min_fraction: float
    n_bootstrap: int
    seed: int


def cutpoint_scan(
    X: Any,
    y: Outcome,
    *,
    min_fraction: float = 0.2,
    n_bootstrap: int = 0,
    n_permutations: int = 0,
    ties: Ties = "efron",
    random_state: Any = None,
    n_jobs: int | None = None,
    checkpoint: str | Path | None = None,
) -> pd.DataFrame:
    """Find the cut of each gene that gives the largest log-rank statistic.

    Parameters
    ----------
    min_fraction
        The least share of the patients on each side. Cuts never split equal values.
    n_bootstrap
        Resamples of the patients, in each of which the search is repeated.
    n_permutations
        Permutations for family-wise p-values. `p` needs none.
    ties
        For the hazard ratio; the log-rank statistic is exact.
    checkpoint
        A folder in which the resampling is saved as it goes, and from which it resumes.

    Returns
    -------
    A table indexed by gene, in X's order:

    - `cutpoint`, `n_low`, `n_high`: the high group is `x > cutpoint`.
    - `hazard_ratio`: high against low. It is apparent, and inflated by the search.
    - `chi2`, `p`, `q`: the statistic, its p-value corrected for the search, and the FDR.
    - `p_uncorrected`: as if the cut had been chosen beforehand.
    - `status`: `ok`; `monotone` (the hazard ratio is 0 or infinite, but the test holds);
      `no_cut` (ties leave none); `constant`; or `missing` (it has a gap).
    - With bootstraps: `cutpoint_low`, `cutpoint_high` (the central 95% of the cuts);
      `same_direction`; `hazard_ratio_oob`, among the patients that each resample left out; and
      the `n_resamples` that had a cut.
    - With permutations: `p_family`, the chance that any gene is this strong by luck.
    """
    n_bootstrap, n_permutations = check_counts(n_bootstrap, n_permutations)
    min_fraction, matrix = _check_fraction(min_fraction), GeneMatrix.of(X)
    follow_up = _check_outcome(y, matrix)
    with core_job("Cut-point scan", "gene", n_jobs) as job:
        fits = _core.cutpoint_scan(matrix.values, follow_up.sorted, min_fraction, ties, job)
    chi2, has_cut = fits["chi2"], ~np.isnan(fits["chi2"])
    warn_of_gaps(matrix, fits["status"], ~has_cut, follow_up.counted)

    p_uncorrected = two_sided_p(np.sqrt(chi2))
    p = np.maximum(fits["p"], p_uncorrected)
    columns = {
        "cutpoint": fits["cutpoint"],
        "n_low": np.where(has_cut, fits["n_low"], 0).astype(np.int64),
        "n_high": np.where(has_cut, len(y) - fits["n_low"], 0).astype(np.int64),
        "hazard_ratio": np.exp(fits["log_hazard_ratio"]),
        "chi2": chi2,
        "p": p,
        "p_uncorrected": p_uncorrected,
        "q": false_discovery_rate(p),
    }
    if n_bootstrap or n_permutations:
        arrays = matrix.values, follow_up.time, follow_up.event
        settings = {
            "min_fraction": min_fraction,
            "n_bootstrap": n_bootstrap,
            "n_permutations": n_permutations,
        }
        run = Run(
            "cutpoint",
            arrays,
            settings,
            random_state=random_state,
            checkpoint=checkpoint,
            n_jobs=n_jobs,
        )
        data = _Data(*arrays, min_fraction, n_bootstrap, run.seed)
        if n_bootstrap:
            # The core draws the replicates once for every 256 genes.
            chunks = split_work(len(chi2), len(y) * n_bootstrap, least=256, most=4096) or [range(0)]
            found = list(run.map("bootstrap", _resample, data, chunks, "gene"))
            columns |= {name: np.concatenate([part[name] for part in found]) for name in _STABILITY}
        if n_permutations:
            chunks = split_work(n_permutations, matrix.values.size, least=16, most=256)
            maxima = run.map("permutations", _permute, data, chunks, "permutation")
            columns["p_family"] = family_wise_p(chi2, maxima)
    return tabulate(columns, fits["status"], matrix)


_STABILITY = "cutpoint_low", "cutpoint_high", "same_direction", "hazard_ratio_oob", "n_resamples"


def best_cut(values: ArrayLike, y: Outcome, *, min_fraction: float = 0.2) -> float:
    """The largest value of the low group at the best cut of one score; NaN if there is no cut."""
    score, follow_up = _check_score(values, y)
    found = _core.best_cut(score, follow_up.sorted, _check_fraction(min_fraction))
    return np.nan if found is None else found[0]


def bootstrap_cuts(
    values: ArrayLike, y: Outcome, *, min_fraction: float, n_bootstrap: int, seed: int
) -> Floats:
    """The best cut, or NaN, in each of the resamples that `cutpoint_scan` draws from this seed."""
    score, follow_up = _check_score(values, y)
    count, _ = check_counts(n_bootstrap, 0)
    with core_job("Bootstrap") as job:
        return _core.bootstrap_cuts(
            score, follow_up.sorted, _check_fraction(min_fraction), seed, count, job
        )


def _check_fraction(min_fraction: Any) -> float:
    if not isinstance(min_fraction, numbers.Real) or not 0 <= float(min_fraction) <= 0.5:
        raise ValueError(
            f"min_fraction (--min-fraction) must lie between 0 and 0.5, not {min_fraction!r}."
        )
    return float(min_fraction)


def _check_outcome(y: Outcome, patients: GeneMatrix | None) -> FollowUp:
    follow_up = FollowUp.of(y, patients)
    follow_up.require_events(MIN_EVENTS, "the search for a cut-point")
    return follow_up


def _check_score(values: ArrayLike, y: Outcome) -> tuple[Floats, FollowUp]:
    follow_up = _check_outcome(y, None)
    return per_patient(values, GeneMatrix.nameless(len(y)), "The score"), follow_up


def _resample(data: _Data, genes: range) -> Arrays:
    values, outcome = data.values[:, genes.start : genes.stop], _core.Outcome(data.time, data.event)
    with core_job("Bootstrap") as job:
        return _core.cutpoint_bootstrap(
            values, outcome, data.min_fraction, data.seed, data.n_bootstrap, job
        )


def _permute(data: _Data, chunk: range) -> Arrays:
    outcome, replicates = _core.Outcome(data.time, data.event), (chunk.start, chunk.stop)
    with core_job("Permutations") as job:
        return {
            "maxima": _core.cutpoint_maxima(
                data.values, outcome, data.min_fraction, data.seed, replicates, job
            )
        }
