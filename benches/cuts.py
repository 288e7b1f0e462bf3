"""Giving maxstat a sample of riskset's own resamples, and comparing the cuts."""

import numpy as np

from checks import Check
from race import Result
from riskset import _core, surv
from riskset.scan.cutpoint import bootstrap_cuts
from simulate import Arrays, simulate

_N_GENES, _N_RESAMPLES, _SEED = 30, 100, 0
# maxstat's permutation variance moves the best cut now and then. Unrelated cuts nearly all differ.
_MAX_DIFFERENT = 0.3


def maxstat_problem(n_patients: int, n_genes: int) -> Arrays:
    """With `rows`, resamples x patients, and the `sampled_genes` that maxstat is to cut."""
    data = simulate(n_patients, n_genes)
    outcome = _core.Outcome(data["time"], data["event"])
    copies = (_core.bootstrap_copies(outcome, _SEED, k) for k in range(_N_RESAMPLES))
    rows = np.array([np.repeat(np.arange(n_patients), drawn) for drawn in copies])
    genes = np.linspace(0, n_genes - 1, _N_GENES, dtype=int)
    return data | {"rows": rows, "sampled_genes": data["X"][:, genes].T}


def maxstat_checks(data: Arrays, peer: Result) -> list[Check]:
    y = surv(data["time"], data["event"])
    ours = [
        bootstrap_cuts(gene, y, min_fraction=0.2, n_bootstrap=_N_RESAMPLES, seed=_SEED)
        for gene in data["sampled_genes"]
    ]
    return [
        Check("share of cuts that differ", np.mean(peer.answer["cuts"] != ours), _MAX_DIFFERENT)
    ]
