"""Both bootstraps against plain loops over the same resamples."""

from functools import partial

import numpy as np
import pytest

import riskset as rs
from riskset import _core
from riskset.scan.cutpoint import bootstrap_cuts
from support import TIES, all_cuts, risk_table, simulate

SEED, TAILS = 7, [0.025, 0.975]
# Replicates run in single precision, so they may take a cut that is this close to the best.
SINGLE = 3e-5


def resamples(y, count, strata=None):
    """Replicates x patients: how often each was drawn."""
    strata = None if strata is None else strata.astype(np.uint32)
    outcome = _core.Outcome(y["time"].copy(), y["event"].copy(), None, strata)
    return np.array([_core.bootstrap_copies(outcome, SEED, k) for k in range(count)])


def percentiles(values):
    return np.quantile(values, TAILS, axis=0, method="inverted_cdf")


def test_resamples_are_uniform_within_strata():
    study = simulate(50, 3)
    copies = resamples(study.y, 2000, study.strata)
    for members in study.strata == np.arange(3)[:, None]:
        assert (copies[:, members].sum(axis=1) == members.sum()).all()
    np.testing.assert_allclose(copies.mean(axis=0), 1, atol=0.1)
    np.testing.assert_allclose(copies.var(axis=0), 1 - 3 / 50, atol=0.2)


@pytest.mark.parametrize(
    ("n", "min_fraction", "count"),
    [(14, 0, 70), (30, 0.5, 40), (61, 0.2, 83), (200, 0.1, 17), (1500, 0.2, 3), (1500, 0, 3)],
)
def test_cut_bootstrap_equals_a_loop(n, min_fraction, count):
    study = simulate(n, 6)
    X, y = study.X.to_numpy().copy(), study.y
    X[:, 1], X[:, 4] = X[:, 1].round(), np.maximum(X[:, 4], np.quantile(X[:, 4], 0.75))
    options = {"min_fraction": min_fraction, "n_bootstrap": count}
    table = rs.cutpoint_scan(X, y, **options, random_state=SEED).dropna(subset="chi2")
    assert len(table) >= 4
    for gene, row in table.iterrows():
        x = X[:, int(str(gene).lstrip("x"))]
        taken = bootstrap_cuts(x, y, **options, seed=SEED)
        scores, out_of_bag = [], np.zeros(2)
        for cut, copies in zip(taken, resamples(y, count), strict=True):
            cuts, score, chi2 = all_cuts(x, y, min_fraction, copies)
            assert np.isnan(cut) == (not len(cuts))
            if len(cuts):
                assert chi2[cuts == cut].item() >= chi2.max() * (1 - SINGLE)
                scores.append(score[cuts == cut].item())
                at_risk, deaths = risk_table(y, np.array([x > cut, x <= cut]) * (copies == 0))
                out_of_bag += (deaths * at_risk[::-1] / np.maximum(sum(at_risk), 1)).sum(axis=1)

        cuts, score, _ = all_cuts(x, y, min_fraction)
        assert row.n_resamples == len(scores)
        assert [row.cutpoint_low, row.cutpoint_high] == list(percentiles(taken[~np.isnan(taken)]))
        assert row.same_direction == np.mean(np.array(scores) * score[cuts == row.cutpoint] > 0)
        assert row.hazard_ratio_oob == pytest.approx(out_of_bag[0] / out_of_bag[1], rel=1e-5)


def test_the_out_of_bag_ratio_is_less_inflated_on_noise():
    genes = np.random.default_rng(1).normal(size=(200, 1000))
    table = rs.cutpoint_scan(genes, simulate(200, 3).y, n_bootstrap=64, random_state=0)
    apparent, out_of_bag = np.log(table["hazard_ratio"]), np.log(table["hazard_ratio_oob"])
    assert abs((out_of_bag * np.sign(apparent)).mean()) < apparent.abs().mean() / 3


def test_a_real_step_is_recovered():
    rng = np.random.default_rng(0)
    x = rng.random(4000)
    death, last_seen = rng.exponential(np.where(x > 0.6, 1 / 3, 1)), rng.exponential(2, 4000)
    y = rs.surv(np.minimum(death, last_seen), death <= last_seen)
    table = rs.cutpoint_scan(np.column_stack([x, -x]), y, n_bootstrap=200, random_state=0)
    np.testing.assert_allclose(table["hazard_ratio_oob"], [3, 1 / 3], rtol=0.12)
    np.testing.assert_allclose(table["cutpoint_low"], [0.6, -0.6], atol=0.03)
    np.testing.assert_allclose(table["cutpoint_high"], [0.6, -0.6], atol=0.03)
    assert (table["same_direction"] == 1).all()


@pytest.mark.parametrize("setting", ["plain", "strata", "all"])
@pytest.mark.parametrize("ties", TIES)
def test_cox_bootstrap_equals_a_loop(ties, setting):
    study, count = simulate(90, 600), 61
    options = study.options(setting)
    covariates = study.covariates if setting == "all" else None
    scan = partial(rs.cox_scan, study.X, study.y, covariates=covariates, ties=ties, **options)
    table = scan(n_bootstrap=count, top_k=20, random_state=SEED)
    # Copies are weights, so Efron's method does not take one patient for several tied deaths.
    weights = resamples(study.y, count, options.get("strata")) * options.get("sample_weight", 1)
    fits = [scan(sample_weight=weight) for weight in weights]
    ranks = np.array([fit["p"].rank() for fit in fits])

    assert (table["n_resamples"] == count).all()
    assert table["rank"].equals(table["p"].rank())
    assert np.array_equal(table["top_frequency"], (ranks <= 20).mean(axis=0))
    error = table[["coef_low", "coef_high"]].T - percentiles([fit["coef"] for fit in fits])
    assert (error / table["se"]).abs().max(axis=None) < 0.15
    low, high = percentiles(ranks)
    assert table["rank_low"].between(np.ceil(0.95 * low), low).all()
    assert table["rank_high"].between(high, np.floor(1.05 * high)).all()


def test_cox_bootstrap_counts_past_a_byte_and_skips_untested_genes():
    study = simulate(60, 4)
    carriers = np.flatnonzero(study.y["event"] & (study.y["time"] > 3))[:2]
    X = study.X.assign(flat=1.0, rare=1.0 * np.isin(np.arange(60), carriers))
    table = rs.cox_scan(X, study.y, n_bootstrap=300, top_k=10, random_state=SEED)
    has_rare = resamples(study.y, 300)[:, carriers].any(axis=1).sum()
    assert list(table["n_resamples"]) == [300] * 4 + [0, has_rare]
    assert list(table["top_frequency"].dropna()) == [1] * 4 + [has_rare / 300]
    assert table.loc["flat"].filter(regex="coef|rank").isna().all()
