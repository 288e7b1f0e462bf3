"""A second oracle. lifelines knows only Efron's ties."""

import numpy as np
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import concordance_index

import riskset as rs
from support import assert_close, simulate

STUDY = simulate(150, 4)
X, y = STUDY.X, STUDY.y
time, event = y["time"], y["event"]


def fit_lifelines(table, time=time, **options):
    strict = {"precision": 1e-12, "r_precision": 1e-16}
    table = table.assign(time=time, event=event)
    return CoxPHFitter().fit(table, "time", "event", fit_options=strict, **options)


@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_cox_model(weighted, stratified):
    table, ours, theirs = X.join(STUDY.covariates), {}, {}
    if weighted:
        table["w"] = ours["sample_weight"] = np.ceil(STUDY.sample_weight)
        theirs["weights_col"] = "w"
    if stratified:
        table["s"] = ours["strata"] = STUDY.strata
        theirs["strata"] = "s"
    model = rs.CoxPH().fit(X, y, covariates=STUDY.covariates, **ours)
    oracle = fit_lifelines(table, **theirs)
    np.testing.assert_allclose(
        model.summary()[["coef", "se", "z"]], oracle.summary[["coef", "se(coef)", "z"]], rtol=1e-6
    )
    assert_close(model.loglik_, oracle.log_likelihood_)


def test_survival_curves_without_ties():
    untied = time + np.linspace(0, 0.5, len(time))
    ours = rs.CoxPH().fit(X, rs.surv(untied, event))
    times = ours.unique_times_
    theirs = fit_lifelines(X, untied).predict_survival_function(X, times)
    assert_close(ours.predict_survival(X, times), theirs.T, 1e-6)


@pytest.mark.parametrize("adjusted", [False, True])
def test_scan(adjusted):
    covariates = STUDY.covariates if adjusted else STUDY.covariates[[]]
    theirs = [fit_lifelines(X[[g]].join(covariates)).summary.loc[g, ["coef", "z"]] for g in X]
    ours = rs.cox_scan(X, y, covariates=covariates)[["coef", "z"]]
    np.testing.assert_allclose(ours, np.array(theirs, dtype=float), rtol=1e-6)


def test_kaplan_meier():
    ours, theirs = rs.kaplan_meier(y, confidence=0.9), KaplanMeierFitter(alpha=0.1).fit(time, event)
    table = ours.at(theirs.timeline)
    assert_close(table["at_risk"], theirs.event_table["at_risk"])
    assert_close(table[["survival"]], theirs.survival_function_)
    assert_close(table[["ci_low", "ci_high"]], theirs.confidence_interval_)


def test_logrank():
    ours = rs.logrank_test(y, STUDY.strata)
    theirs = multivariate_logrank_test(time, STUDY.strata, event)
    assert_close([ours.statistic, ours.p], [theirs.test_statistic, theirs.p_value])


def test_concordance():
    risk = X["g0"].round()
    assert_close(rs.concordance_index(y, risk), concordance_index(time, -risk, event))
