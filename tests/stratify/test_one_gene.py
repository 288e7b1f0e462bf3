from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import riskset as rs
from riskset.scan.cutpoint import bootstrap_cuts

HARMFUL, PROTECTIVE = "G01", "G21"


@pytest.fixture
def cohort():
    return rs.simulate_cohort(120, 40, n_true=8, random_state=0)


def analyse(cohort, gene=HARMFUL, **options):
    return rs.analyse_gene(cohort, gene, **{"n_bootstrap": 100, "random_state": 0, **options})


def test_groups_are_the_vote_of_the_resamples(cohort):
    x, result = cohort.X[HARMFUL].to_numpy(), analyse(cohort)
    cuts = bootstrap_cuts(x, cohort.y, min_fraction=0.2, n_bootstrap=100, seed=0)
    share = (x[:, None] > cuts).mean(axis=1)
    assert list(result.patients["group"]) == list(np.where(share > 0.5, "high", "low"))
    np.testing.assert_allclose(result.patients["probability"], np.maximum(share, 1 - share))
    assert np.array_equal(x > result.summary["cutpoint"], share > 0.5)


def test_numbers_describe_those_groups(cohort):
    result = analyse(cohort)
    found, high = result.summary, result.patients["group"] == "high"
    fit = rs.CoxPH().fit(high.to_frame(), cohort.y).summary().iloc[0]
    assert [found[key] for key in ("hazard_ratio_apparent", "ci_low", "ci_high")] == pytest.approx(
        fit[["hazard_ratio", "ci_low", "ci_high"]].tolist()
    )
    assert found["p_uncorrected"] == rs.logrank_test(cohort.y, high).p
    scan = rs.cutpoint_scan(cohort.X[[HARMFUL]], cohort.y, n_bootstrap=100, random_state=0).iloc[0]
    assert (found["p"], found["hazard_ratio_oob"]) == (scan["p"], scan["hazard_ratio_oob"])
    assert found["p"] > found["p_uncorrected"]
    pairs = found["n_low"] * found["n_high"]
    z = (pairs / 2 - 0.5) / np.sqrt(pairs * 121 / 12)
    assert found["p_wilcoxon"] == pytest.approx(2 * norm.sf(z), rel=1e-9, abs=0)
    assert result.curves["high"].table["at_risk"].iloc[0] == high.sum() == found["n_high"]


@pytest.mark.parametrize(("gene", "sign"), [(HARMFUL, 1), (PROTECTIVE, -1)])
def test_high_risk_is_the_worse_side(cohort, gene, sign):
    result = analyse(cohort, gene, by="risk")
    score = rs.CoxPH().fit(cohort.X[[gene]], cohort.y).predict(cohort.X[[gene]])
    np.testing.assert_allclose(
        result.patients["risk"], 100 * (score - score.min()) / np.ptp(score), atol=1e-9
    )
    assert np.sign(result.summary["cox_coef"]) == sign
    assert result.summary["hazard_ratio_apparent"] > 1
    assert result.summary["p"] == pytest.approx(analyse(cohort, gene).summary["p"])


def test_cut_time_censors_later_events_only(cohort):
    time, event = cohort.y["time"], cohort.y["event"]
    limit = np.sort(time[event])[30]
    result = analyse(cohort, cut_time=limit)
    assert result.summary["n_events"] == 31
    by_hand = rs.surv(np.where(time > limit, limit, time), np.where(time > limit, 0, event))
    expected = analyse(replace(cohort, y=by_hand))
    pd.testing.assert_frame_equal(result.patients, expected.patients)
    assert len(result.notes[-1].items) == event.sum() - 31


def test_patients_with_a_gap_are_left_out(cohort):
    expected = analyse(replace(cohort, X=cohort.X.iloc[2:].copy(), y=cohort.y[2:]))
    cohort.X.iloc[:2, 0] = [np.nan, np.inf]
    result = analyse(cohort)
    pd.testing.assert_frame_equal(result.patients, expected.patients)
    assert (result.summary["n_missing"], result.notes[-1].items) == (2, ("P001", "P002"))


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (1.0, {}, "does not vary"),
        (1.0, {"by": "risk"}, "does not vary"),
        (np.nan, {}, "no value for any patient"),
        (np.r_[np.zeros(110), 1:11], {}, "no cut .* 110 of 120 patients have the value 0"),
        (np.r_[1:4, [np.nan] * 117], {}, "fewer gaps"),
        (np.r_[:120], {"cut_time": 1}, "Raise cut_time"),
        (np.r_[:120], {"cut_time": np.nan}, "--cut-time"),
        (np.r_[:120], {"n_bootstrap": 0}, "--bootstrap"),
        (np.r_[:120], {"min_fraction": 0.7}, "min_fraction"),
        (np.r_[:120], {"by": "exprs"}, "'expression', 'risk'"),
    ],
)
def test_bad_input(cohort, values, options, message):
    with pytest.raises(ValueError, match=message):
        analyse(replace(cohort, X=cohort.X.assign(odd=values)), "odd", **options)


def test_an_unknown_gene_gets_suggestions(cohort):
    with pytest.raises(ValueError, match=r"no gene 'g21'. The closest names are 'G21'"):
        analyse(cohort, "g21")
    with pytest.raises(ValueError, match="look like 'G01'"):
        analyse(cohort, "ESR")


@pytest.mark.parametrize("seed", range(5))
def test_esr1_is_close_to_the_published_groups(cohorts, seed):
    folder = cohorts / "brca_asuri"
    cohort = rs.read_cohort(folder / "expression.tsv.gz", folder / "clinical.tsv")
    path = cohorts.parent.parent / "expected" / "asuri_esr1_groups.tsv"
    published = pd.read_csv(path, sep="\t", index_col=0).loc[cohort.X.index]
    result = rs.analyse_gene(cohort, "ESR1", cut_time=10, min_fraction=0.25, random_state=seed)
    agrees = result.patients["group"].astype(str) == published["group"]
    # The published vote is itself random: only its confident patients must agree.
    assert agrees[published["probability"] >= 0.8].all()
    assert agrees.mean() >= 0.98
    assert np.corrcoef(result.patients["probability"], published["probability"])[0, 1] > 0.9
    # From R's coxph, survdiff and wilcox.test on the groups of 88 and 112.
    keys = "hazard_ratio_apparent", "ci_low", "ci_high", "chi2", "p_wilcoxon"
    np.testing.assert_allclose(
        [result.summary[key] for key in keys],
        [0.5666515, 0.3375839, 0.951153, 4.741576, 7.558178e-34],
        rtol=1e-6,
    )
