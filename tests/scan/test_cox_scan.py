import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, false_discovery_control, kstest
from sklearn.exceptions import ConvergenceWarning

import riskset as rs
from support import SETTINGS, TIES, assert_close, partial_likelihood, simulate

STUDY = simulate(80, 70)
X, y = STUDY.X, STUDY.y


def awkward_genes():
    rng, time, event = np.random.default_rng(0), y["time"], y["event"]
    noise = rng.normal(size=80)
    genes = {
        "ordinary": X["g0"],
        "constant": 3.3,
        "rounding": 3.3 + 1e-13 * noise,
        "ordering": -time,
        "nearly_ordering": noise / 2 - time,
        "censored_only": ~event * np.exp(noise),
        "first_deaths_only": (event & (time == time.min())) * 1.0,
        "age_in_months": 12 * STUDY.covariates["age"],
        "nearly_age": STUDY.covariates["age"] + 1e-2 * noise,
        "stratum": STUDY.strata * 1.0,
        "far_from_zero": X["g1"] + 1e8,
        "tiny": X["g1"] * 1e-9,
        "huge": X["g1"] * 1e90,
    }
    for k in range(6):
        one = np.arange(80) == k
        genes[f"one_patient_{k}"] = one * 1.0
        genes[f"outlier_{k}"] = np.where(one, 1e5, X["g0"])
        genes[f"mostly_zero_{k}"] = rng.exponential(size=80) * (rng.random(80) < 0.05)
        genes[f"heavy_tail_{k}"] = np.exp(3 * rng.normal(size=80))
    return pd.DataFrame(genes, X.index)


AWKWARD = awkward_genes()


def assert_equals_separate_models(genes, y, ties="efron", covariates=None, **options):
    scan = rs.cox_scan(genes, y, covariates=covariates, ties=ties, **options)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # The gene comes last, so that it is the one set aside if it is collinear.
        designs = (pd.concat([covariates, genes[[gene]]], axis=1) for gene in genes)
        fits = pd.concat([rs.CoxPH(ties=ties).fit(x, y, **options).summary()[-1:] for x in designs])
    assert scan["status"].to_dict() == fits["status"].to_dict()
    for column in ["coef", "se", "z"]:
        np.testing.assert_allclose(scan[column], fits[column], rtol=1e-6, err_msg=column)


@pytest.mark.parametrize("adjusted", [False, True])
@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("ties", TIES)
def test_scan_equals_one_model_for_each_gene(ties, setting, adjusted):
    covariates = STUDY.covariates if adjusted else None
    assert_equals_separate_models(AWKWARD, y, ties, covariates, **STUDY.options(setting))


@pytest.mark.parametrize("kind", ["monotone", "collinear", "many"])
def test_awkward_covariates(kind):
    covariates = {
        "monotone": STUDY.covariates.assign(spared=~y["event"] & (np.arange(80) % 2 == 0)) * 1.0,
        "collinear": STUDY.covariates.assign(female=1 - STUDY.covariates["male"], flat=1),
        "many": X.iloc[:, 50:],
    }[kind]
    assert_equals_separate_models(X.iloc[:, :12], y, covariates=covariates)


def test_strata_whose_offsets_lie_far_apart():
    apart = rs.cox_scan(X, y, strata=STUDY.strata, offset=1000.0 * STUDY.strata)
    columns = ["coef", "se", "p", "p_score"]
    assert_close(apart[columns], rs.cox_scan(X, y, strata=STUDY.strata)[columns], 1e-6)


def test_estimates_are_maxima_of_the_likelihood():
    for gene, row in rs.cox_scan(AWKWARD, y).query("status == 'ok'").iterrows():
        x = (AWKWARD[gene] - AWKWARD[gene].median()).to_numpy()
        assert abs(x @ partial_likelihood(y, x * row["coef"])[1]) * row["se"] < 1e-6, gene


@pytest.mark.parametrize("ties", TIES)
def test_monotone_means_that_every_death_is_an_extreme_of_its_risk_set(ties):
    rng, small = np.random.default_rng(0), simulate(25, 1).y
    x = np.exp(2 * rng.normal(size=(25, 3000))) * (rng.random((25, 3000)) < 0.1)
    gaps = np.vstack(
        [x[i] - x[small["time"] >= small["time"][i]] for i in np.flatnonzero(small["event"])]
    )
    rises, falls = (gaps >= 0).all(axis=0), (gaps <= 0).all(axis=0)
    expected = np.select(
        [~x.any(axis=0), rises & falls, rises | falls], ["constant", "collinear", "monotone"], "ok"
    )
    assert {"ok", "monotone", "constant"} <= set(expected)
    np.testing.assert_array_equal(rs.cox_scan(x, small, ties=ties)["status"], expected)


def test_bad_genes_have_a_status_and_no_estimate():
    table = rs.cox_scan(AWKWARD, y, strata=STUDY.strata)
    expected = {"constant": "constant", "rounding": "constant", "stratum": "collinear"}
    expected |= {"censored_only": "monotone"}
    bad = table.loc[list(expected)]
    assert bad["status"].to_dict() == expected
    assert bad[["coef", "se", "hazard_ratio", "ci_low", "ci_high"]].isna().all(axis=None)
    assert list(bad["p"].notna()) == list(bad["p_score"].notna()) == [False, False, False, True]
    tested = table.dropna(subset="p")
    assert_close(tested["q"], false_discovery_control(tested["p"]))


def test_a_gene_that_orders_the_deaths_is_tested_against_a_likelihood_of_one():
    untied = rs.surv(np.arange(80), y["event"])
    row = rs.cox_scan(-untied["time"][:, None], untied).iloc[0]
    assert row["status"] == "monotone"
    assert_close(row["z"], np.sqrt(-2 * partial_likelihood(untied, np.zeros(80))[0]), 1e-6)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
@pytest.mark.parametrize("covariates", [None, STUDY.covariates], ids=["alone", "adjusted"])
def test_a_gap_affects_only_its_own_gene(covariates, value):
    broken = X.copy()
    broken.loc["s9", "g4"] = value
    with pytest.warns(UserWarning, match=r"'g4' is .* for sample 's9'"):
        table = rs.cox_scan(broken, y, covariates=covariates)
    assert table.loc["g4", "status"] == "missing"
    assert table.drop("g4").equals(rs.cox_scan(X.drop(columns="g4"), y, covariates=covariates))


@pytest.mark.parametrize("covariates", [None, STUDY.covariates], ids=["alone", "adjusted"])
def test_order_and_chunks_change_no_bit(covariates):
    genes = AWKWARD.join(X)
    whole = rs.cox_scan(genes, y, covariates=covariates).drop(columns=["q", "q_lr"])
    assert list(whole.index) == list(genes)
    for names in [genes.columns[::-1], *(genes.columns[k : 2 * k] for k in (1, 7, 9, 31, 33))]:
        part = rs.cox_scan(genes[names], y, covariates=covariates).drop(columns=["q", "q_lr"])
        assert part.equals(whole.loc[names])


def test_p_values_are_uniform_on_noise():
    noise = np.random.default_rng(0).normal(size=(500, 4000))
    table = rs.cox_scan(noise, simulate(500, 1).y)
    assert kstest(table["p"], "uniform").pvalue > 0.001


@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("is_adjusted", [False, True])
def test_likelihood_ratio_equals_two_fits(ties, is_adjusted):
    s = simulate(90, 12)
    options = {**s.options("all"), "covariates": s.covariates if is_adjusted else None}
    null, *fits = (
        rs.CoxPH(ties=ties).fit(s.X[genes], s.y, **options).loglik_
        for genes in [[], *([gene] for gene in s.X)]
    )
    table = rs.cox_scan(s.X, s.y, ties=ties, **options)
    np.testing.assert_allclose(table["p_lr"], chi2.sf(2 * (np.array(fits) - null), 1), rtol=1e-7)


def test_likelihood_ratio_finds_nothing_in_shuffled_rna_seq(cohorts):
    folder = cohorts / "luad_tcga"
    cohort = rs.read_cohort(folder / "expression.tsv.gz", folder / "clinical.tsv")
    rng = np.random.default_rng(0)
    smallest = [rs.cox_scan(cohort.X, rng.permutation(cohort.y))["q_lr"].min() for _ in range(40)]
    # At the nominal 5%, more than 7 of 40 has a chance under 0.001.
    assert np.sum(np.array(smallest) < 0.05) <= 7
