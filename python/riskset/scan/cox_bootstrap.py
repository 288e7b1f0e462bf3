"""Bootstrap intervals for the Cox scan's coefficients and ranks.

A replicate is kept as two bytes a gene, which are added to histograms. So memory does not grow
with the replicates, and the result does not depend on how they were shared out.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riskset import _core
from riskset._follow_up import Ties
from riskset._matrix import Floats
from riskset._runtime import core_job
from riskset.scan.chunks import Arrays, Run
from riskset.scan.common import split_work

_BINS = 256
_NO_ESTIMATE = _BINS - 1
# In standard errors from the cohort's coefficient: a tenth of one apart where intervals end.
_COEF_EDGES = 2 * np.sinh(np.linspace(-1, 1, _BINS - 2) * np.arcsinh(100))
_TAILS = 0.025, 0.975


@dataclass(frozen=True, eq=False)
class CoxScanData:
    """All that a worker needs: the scan's arguments, and its result on the cohort as it is."""

    values: NDArray[np.floating[Any]]
    covariates: Floats
    follow_up: tuple[Any, ...]
    ties: Ties
    coef: Floats
    se: Floats
    z: Floats
    top_k: int
    seed: int

    def replicates(self, chunk: range) -> "_core._ScanReplicates":
        return {
            "x": self.values,
            "covariates": self.covariates,
            "outcome": _core.Outcome(*self.follow_up),
            "ties": self.ties,
            "tested": ~np.isnan(self.z),
            "seed": self.seed,
            "start": chunk.start,
            "stop": chunk.stop,
        }


def bootstrap_columns(run: Run, data: CoxScanData, n_bootstrap: int) -> dict[str, Any]:
    genes = np.arange(len(data.z))
    coefs, ranks = np.zeros((2, len(genes), _BINS), np.min_scalar_type(n_bootstrap))
    in_top = np.zeros(len(genes), np.int64)
    chunks = split_work(n_bootstrap, data.values.size, least=8, most=64)
    for found in run.map("bootstrap", _resample, data, chunks, "resample"):
        in_top += found["in_top"]
        for coef_bins, rank_bins in zip(found["coef_bins"], found["rank_bins"], strict=True):
            coefs[genes, coef_bins] += 1
            ranks[genes, rank_bins] += 1

    coefs = coefs[:, :_NO_ESTIMATE]
    n_resamples = coefs.sum(axis=1, dtype=np.int64)
    coef_low, coef_high = (data.coef + data.se * _coef_quantile(coefs, share) for share in _TAILS)
    # A bin's ranks lie above the edge before it and up to its own, so intervals round outwards.
    edges = np.append(0, _rank_edges(len(genes)))
    low, high = (_find_quantile(ranks, share)[0] for share in _TAILS)
    by_rank = {
        "rank": _rank(data.z),
        "rank_low": edges[low] + 1,
        "rank_high": edges[high + 1],
        "top_frequency": in_top / n_bootstrap,
    }
    return {
        "coef_low": np.where(n_resamples > 0, coef_low, np.nan),
        "coef_high": np.where(n_resamples > 0, coef_high, np.nan),
        **{name: np.where(np.isnan(data.z), np.nan, values) for name, values in by_rank.items()},
        "n_resamples": n_resamples,
    }


def _resample(data: CoxScanData, chunk: range) -> Arrays:
    with core_job("Bootstrap") as job:
        coef, z = _core.cox_bootstrap(data.replicates(chunk), job)
    distance = (coef - data.coef) / data.se
    coef_bins = np.where(np.isnan(distance), _NO_ESTIMATE, np.searchsorted(_COEF_EDGES, distance))
    rank = _rank(z)
    # Each rank's bin, looked up rather than searched for.
    bin_of_rank = np.searchsorted(_rank_edges(z.shape[1]), np.arange(z.shape[1] + 1))
    return {
        "coef_bins": coef_bins.astype(np.uint8),
        "rank_bins": bin_of_rank.astype(np.uint8)[rank],
        "in_top": ((rank <= data.top_k) & ~np.isnan(z)).sum(axis=0, dtype=np.uint8),
    }


def _rank(z: Floats) -> NDArray[np.intp]:
    """From 1 for the largest |z|, along the last axis. Ties go by position, and NaN is last."""
    order = np.argsort(-np.abs(z), kind="stable")
    rank = np.empty_like(order)
    np.put_along_axis(rank, order, np.arange(1, z.shape[-1] + 1), axis=-1)
    return rank


def _rank_edges(n_genes: int) -> NDArray[np.int64]:
    """Every rank at first, and then a few percent apart."""
    spaced = np.rint(np.geomspace(1, max(n_genes, 1), _BINS)).astype(np.int64)
    return np.minimum(np.maximum(spaced, np.arange(1, _BINS + 1)), n_genes)


def _find_quantile(histograms: NDArray[Any], share: float) -> tuple[NDArray[np.intp], Floats]:
    """Each histogram's bin that holds a quantile, and how far into that bin it lies."""
    cumulative = histograms.cumsum(axis=1, dtype=histograms.dtype)
    target = share * cumulative[:, -1]
    bins = np.argmax(cumulative >= np.ceil(target - 1e-9).astype(histograms.dtype)[:, None], axis=1)
    at = np.arange(len(bins)), bins
    return bins, 1 - (cumulative[at] - target) / np.maximum(histograms[at], 1)


def _coef_quantile(histograms: NDArray[Any], share: float) -> Floats:
    """In standard errors; infinite beyond the outer edges."""
    bins, within = _find_quantile(histograms, share)
    position, edges = bins - 1 + within, np.arange(len(_COEF_EDGES))
    inside = np.interp(position, edges, _COEF_EDGES)
    return np.select([bins == 0, bins == len(edges)], [-np.inf, np.inf], inside)
