"""Simulated cohorts, and slow but plain NumPy twins of the core."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

import numpy as np
import pandas as pd

import riskset as rs

TIES = ["efron", "breslow"]
SETTINGS = {
    "plain": [],
    "weights": ["sample_weight"],
    "strata": ["strata"],
    "offset": ["offset"],
    "all": ["sample_weight", "strata", "offset"],
}


@dataclass
class Study:
    X: pd.DataFrame
    y: np.ndarray
    covariates: pd.DataFrame
    sample_weight: np.ndarray
    strata: np.ndarray
    offset: np.ndarray

    def options(self, setting):
        """The keyword arguments of one of `SETTINGS`."""
        return {name: getattr(self, name) for name in SETTINGS[setting]}

    def take(self, rows):
        """These rows, which may repeat, under new ids."""
        X, covariates = (t.iloc[rows].reset_index(drop=True) for t in (self.X, self.covariates))
        parts = (part[rows] for part in (self.sample_weight, self.strata, self.offset))
        return Study(X, self.y[rows], covariates, *parts)


def simulate(n=100, p=30, seed=0, effect=0.8):
    """Correlated genes on unequal scales, of which the first three act, and tied times."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, p)) + 0.7 * rng.normal(size=(n, 5))[:, np.arange(p) % 5]
    age = rng.normal(size=n)
    risk = effect * z[:, :3] @ np.array([1, -1, 0.5])[:p] + 0.3 * age
    death, last_seen = rng.exponential(10 * np.exp(-risk)), rng.uniform(0, 30, n)
    ids = pd.Index([f"s{i}" for i in range(n)])
    return Study(
        pd.DataFrame(8 + z * rng.uniform(0.3, 3, p), ids, [f"g{j}" for j in range(p)]),
        rs.surv(np.ceil(np.minimum(death, last_seen)), death <= last_seen),
        pd.DataFrame({"age": 60 + 10 * age, "male": rng.integers(0, 2, n)}, ids),
        rng.uniform(0.3, 3, n),
        rng.integers(0, 3, n),
        rng.normal(0.5, 0.4, n),
    )


def folds(n, k=4):
    fold = np.arange(n) % k
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(k)]


def partial_likelihood(y, risk, ties="efron", sample_weight=None, strata=None, offset=None):
    """The log partial likelihood and its derivative in each risk, one event time at a time."""
    time, n = y["time"], len(y)
    weight = np.ones(n) if sample_weight is None else sample_weight
    strata = np.zeros(n) if strata is None else strata
    risk = risk if offset is None else risk + offset
    event = y["event"] & (weight > 0)
    loglik, derivative = (weight * risk)[event].sum(), weight * event
    for stratum, moment in set(zip(strata[event], time[event], strict=True)):
        at_risk = np.flatnonzero((strata == stratum) & (time >= moment) & (weight > 0))
        dies = event[at_risk] & (time[at_risk] == moment)
        top, deaths = risk[at_risk].max(), dies.sum()
        gone = np.arange(deaths) / deaths * (ties == "efron")
        terms = weight[at_risk] * np.exp(risk[at_risk] - top) * (1 - np.outer(gone, dies))
        totals, mean_weight = terms.sum(axis=1), weight[at_risk][dies].mean()
        loglik -= mean_weight * (np.log(totals) + top).sum()
        derivative[at_risk] -= mean_weight * (1 / totals) @ terms
    return loglik, derivative


def risk_table(y, groups):
    """For groups x patients of weights: those at risk and the deaths, groups x event times."""
    time, event = y["time"][:, None], y["event"][:, None]
    moments = np.unique(time[event])
    return groups @ (1.0 * (time >= moments)), groups @ (1.0 * (event & (time == moments)))


def logrank_scores(y, groups, weight):
    """Each group's observed minus expected deaths, and its chi-square; NaN without variance."""
    (n, d), (n_in, d_in) = risk_table(y, weight), risk_table(y, groups * weight)
    share = n_in / np.maximum(n, 1)
    score = (d_in - d * share).sum(axis=-1)
    variance = (share * (1 - share) * d * (n - d) / np.maximum(n - 1, 1)).sum(axis=-1)
    return score, score**2 / np.where(variance > 0, variance, np.nan)


def all_cuts(x, y, min_fraction=0.2, weight=None):
    """Every allowed cut from the lowest up, with the high group's score and chi-square."""
    weight = np.ones(len(y)) if weight is None else weight.astype(float)
    cuts = np.unique(x[weight > 0])[:-1]
    is_high = x > cuts[:, None]
    score, chi2 = logrank_scores(y, is_high, weight)
    smaller = np.minimum(is_high @ weight, ~is_high @ weight)
    allowed = (smaller >= ceil(Fraction(str(min_fraction)) * int(weight.sum()))) & ~np.isnan(chi2)
    return cuts[allowed], score[allowed], chi2[allowed]


def kkt_ratios(path, X, y, l1_ratio=1.0, penalty_factor=None, covariates=None, **options):
    """For each penalty, the worst violation of the optimality conditions over alpha."""
    x, coefs = np.asarray(X, dtype=float), path.coefs
    factor = np.ones(x.shape[1]) if penalty_factor is None else penalty_factor
    if covariates is not None:
        x, coefs = np.hstack([x, covariates]), np.vstack([coefs, path.covariate_coefs])
        factor = np.append(factor, np.zeros(covariates.shape[1]))
    weight = options.get("sample_weight", np.ones(len(y)))
    varies = np.ptp(x[weight > 0], axis=0) > 0
    assert not coefs[~varies].any()
    x, coefs, factor = x[:, varies], coefs[varies], factor[varies, None]
    x = x - np.average(x, axis=0, weights=weight)
    sd = np.sqrt(np.average(x**2, axis=0, weights=weight))[:, None]

    derivatives = [partial_likelihood(y, risk, **options)[1] for risk in (x @ coefs).T]
    slope = -(x.T @ np.transpose(derivatives)) / sd / weight.sum()
    slope += path.alphas * (1 - l1_ratio) * factor * coefs * sd
    kink = path.alphas * l1_ratio * factor
    violation = np.where(coefs == 0, np.abs(slope) - kink, np.abs(slope + kink * np.sign(coefs)))
    return violation.max(axis=0, initial=0) / path.alphas


def assert_close(actual, expected, tolerance=1e-9):
    """Equal within a tolerance that is relative to the largest expected value."""
    expected = np.asarray(expected, dtype=float)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    assert np.shape(actual) == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)
