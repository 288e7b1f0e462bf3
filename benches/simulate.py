"""The data that riskset and the peers share."""

import numpy as np

Arrays = dict[str, np.ndarray]

_BLOCK_SIZE = 50
_BLOCK_CORRELATION = 0.5
_N_FACTORS = 5
_FACTOR_LOADING = 0.2
_N_TRUE_GENES = 20
_TRUE_EFFECT = 0.25
_CENSORED = 0.6
_BASELINE_DAYS = 1000


def simulate(n_patients: int, n_genes: int) -> Arrays:
    """Genes `X` in correlated blocks, their true `risk`, `time` in whole days, and `event`."""
    rng = np.random.default_rng(0)
    block = np.arange(n_genes) // _BLOCK_SIZE
    X = np.sqrt(1 - _BLOCK_CORRELATION) * rng.standard_normal((n_patients, n_genes))
    X += np.sqrt(_BLOCK_CORRELATION) * rng.standard_normal((n_patients, block[-1] + 1))[:, block]
    factors = rng.standard_normal((n_patients, _N_FACTORS))
    X += factors @ rng.normal(0, _FACTOR_LOADING, (_N_FACTORS, n_genes))

    true_genes = rng.choice(n_genes, _N_TRUE_GENES, replace=False)
    risk = X[:, true_genes] @ rng.choice([-_TRUE_EFFECT, _TRUE_EFFECT], _N_TRUE_GENES)
    death = rng.exponential(_BASELINE_DAYS / np.exp(risk))
    censoring = rng.exponential(1, n_patients)
    censoring *= np.quantile(death / censoring, 1 - _CENSORED)
    return {
        "X": np.asfortranarray(X),
        "risk": risk,
        "time": np.ceil(np.minimum(death, censoring)),
        "event": death <= censoring,
    }


def training_masks(event: np.ndarray, n_folds: int) -> np.ndarray:
    """Folds x patients: who trains in each fold, with the events shared out evenly."""
    fold = np.empty(len(event), dtype=int)
    fold[np.argsort(event, kind="stable")] = np.arange(len(event)) % n_folds
    return fold != np.arange(n_folds)[:, None]
