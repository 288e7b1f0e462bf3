"""How often noise passes. Each band is several standard errors of its own sample wide."""

from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binom

import riskset as rs
from support import logrank_scores, simulate

NOISE = {
    "continuous": lambda rng, shape: rng.random(shape, np.float32),
    "three values": lambda rng, shape: rng.binomial(2, 0.3, shape).astype(np.float32),
    "ten values": lambda rng, shape: rng.integers(0, 10, shape).astype(np.float32),
    "mostly zero": lambda rng, shape: np.maximum(rng.random(shape, np.float32) - 0.72, 0),
}


def noise_p(kind, y, n_genes):
    genes = NOISE[kind](np.random.default_rng(0), (n_genes, len(y))).T
    return rs.cutpoint_scan(genes, y)["p"].dropna()


def assert_plausible(hits, trials, low, high):
    """The count fits some rate between these two, but for one chance in a thousand."""
    assert binom.ppf(0.0005, trials, low) <= hits <= binom.ppf(0.9995, trials, high)


@pytest.mark.parametrize("n", [60, 200])
@pytest.mark.parametrize("kind", NOISE)
def test_one_noise_gene_in_twenty_passes(kind, n):
    share = (noise_p(kind, simulate(n, 3).y, 20_000) < 0.05).mean()
    assert (0.04 if kind == "continuous" else 0.025) <= share <= 0.06


@pytest.mark.parametrize("kind", ["continuous", "mostly zero"])
def test_the_tail_holds_with_26_events(kind):
    rng = np.random.default_rng(1)
    y = rs.surv(np.ceil(rng.exponential(30, 124)), np.arange(124) < 26)
    p = noise_p(kind, y, 250_000)
    for level in [1e-2, 1e-3, 1e-4]:
        assert_plausible(sum(p < level), len(p), 0.7 * level, 1.1 * level)


@pytest.mark.parametrize(
    "values", [range(8), [0, 0, 0, 0, 0, 1, 2, 3], [0, 0, 1, 1, 1, 1, 2, 2]], ids=str
)
def test_p_equals_an_enumeration_of_eight_patients(values):
    y = rs.surv([1, 2, 2, 3, 4, 5, 6, 7], [1, 1, 1, 0, 1, 0, 1, 0])
    genes = np.array(sorted(set(permutations(values))), dtype=float)
    cuts = np.unique(np.sort(values)[1:6])
    is_high = genes[:, None] > cuts[:, None]
    best = np.nanmax(logrank_scores(y, is_high, np.ones(8))[1], axis=1)
    exact = 1 - np.searchsorted(np.sort(best), best * (1 - 1e-9)) / len(best)

    table = rs.cutpoint_scan(genes.T, y)
    np.testing.assert_allclose(table["chi2"], best, rtol=1e-9, atol=1e-18)
    np.testing.assert_allclose(table["p"], np.maximum(exact, table["p_uncorrected"]), rtol=0.1)


@pytest.mark.parametrize("kind", ["continuous", "tied"])
def test_very_strong_genes_keep_their_order(kind):
    rng = np.random.default_rng(0)
    y = rs.surv(np.arange(1, 401), rng.random(400) < 0.7)
    genes = y["time"][:, None] + rng.normal(size=(400, 600)) * np.geomspace(10, 3000, 600)
    if kind == "tied":
        genes = genes.argsort(axis=0).argsort(axis=0) // 40
    table = rs.cutpoint_scan(genes, y).query("chi2 > 8").sort_values("chi2")
    assert table["chi2"].max() > 300
    assert table["p"].min() > 0
    is_stronger = np.diff(table["chi2"]) > 1e-6
    assert (np.diff(table["p"])[is_stronger] < 0).all()


def confounded(rng, n=60):
    """Genes that say nothing beyond a strong covariate and the strata, and follow both closely."""
    site, stage = np.arange(n) % 3, rng.normal(size=n)
    genes = rng.normal(size=(n, 16)) * (1 + site[:, None]) + 10 * (stage + 2 * site)[:, None]
    death, last_seen = rng.exponential(np.exp(-stage - site)), rng.exponential(1, n)
    y = rs.surv(np.minimum(death, last_seen), death <= last_seen)
    return genes, y, {"covariates": stage[:, None], "strata": site}


def unrelated(rng, n=60):
    """Correlated genes, half of them tied, and an outcome that ignores them."""
    genes = rng.normal(size=(n, 16)) + rng.normal(size=(n, 1))
    genes[:, ::2] = genes[:, ::2].round()
    return genes, rs.surv(rng.integers(1, 30, n), rng.random(n) < 0.5), {}


def adjusted(rng):
    """As `confounded`, with the sites as a second covariate."""
    genes, y, options = confounded(rng)
    return genes, y, {"covariates": np.column_stack([*options.values()])}


@pytest.mark.parametrize("make", [unrelated, confounded, adjusted])
def test_one_noise_cohort_in_twenty_has_a_cox_finding(make):
    rng, hits = np.random.default_rng(0), 0
    for seed in range(600):
        genes, y, options = make(rng)
        table = rs.cox_scan(genes, y, n_permutations=19, random_state=seed, n_jobs=1, **options)
        hits += table["p_family"].min() <= 0.05
    assert_plausible(hits, 600, 0.05, 0.05)


def test_one_noise_cohort_in_twenty_has_a_cut_finding():
    rng, hits = np.random.default_rng(0), 0
    for seed in range(200):
        genes, y, _ = unrelated(rng, 24)
        table = rs.cutpoint_scan(genes, y, n_permutations=19, random_state=seed)
        hits += table["p_family"].min() <= 0.05
    assert_plausible(hits, 200, 0.05, 0.05)


@pytest.mark.parametrize(("scan", "column"), [(rs.cox_scan, "z"), (rs.cutpoint_scan, "chi2")])
def test_family_wise_p_equals_shuffling_the_outcome(scan, column):
    genes, y, _ = unrelated(rng := np.random.default_rng(0))
    table = scan(genes, y, n_permutations=4000, random_state=0)
    shuffled = np.hstack([rng.permutation(genes) for _ in range(4000)])
    maxima = scan(shuffled, y)[column].abs().to_numpy().reshape(4000, -1).max(axis=1)
    expected = (maxima[:, None] >= table[column].abs().to_numpy()).mean(axis=0)
    np.testing.assert_allclose(table["p_family"], expected, atol=0.04)


@pytest.mark.parametrize("scan", [rs.cox_scan, rs.cutpoint_scan])
def test_a_true_gene_is_found(scan):
    study = simulate(300, 3)
    genes = np.column_stack([study.X["g0"], np.random.default_rng(1).normal(size=(300, 200))])
    p = scan(genes, study.y, n_permutations=199, random_state=0)["p_family"].to_numpy()
    assert p[0] == 1 / 200
    assert np.median(p) > 0.9


def test_a_true_gene_is_found_among_confounded_ones():
    rng = np.random.default_rng(0)
    genes, y, options = confounded(rng, 300)
    genes[:, 0] += 2 * np.log(y["time"])
    p = rs.cox_scan(genes, y, n_permutations=199, random_state=0, **options)["p_family"]
    assert p.iloc[0] == 1 / 200
    assert p.median() > 0.5
    assert rs.cox_scan(genes, y, n_permutations=199, random_state=0)["p_family"].median() < 0.01
