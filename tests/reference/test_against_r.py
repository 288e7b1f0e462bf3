"""The answers of R's survival and glmnet, as stored by make_reference.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import riskset as rs
from support import SETTINGS, TIES, Study, assert_close

HERE = Path(__file__).parent
R = json.loads((HERE / "results.json").read_text())
TABLE = pd.read_csv(HERE / "cohort.tsv", sep="\t")
STUDY = Study(
    TABLE.filter(regex=r"^g\d"),
    rs.surv(TABLE["time"], TABLE["event"]),
    TABLE[["age", "grade"]],
    *(TABLE[column].to_numpy() for column in ["weight", "site", "shift"]),
)
X, y, THREE_GENES = STUDY.X, STUDY.y, STUDY.X.iloc[:, :3]


def assert_equals_r(actual, expected):
    """Each value, however small, within one part in a million."""
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, np.array(expected, dtype=float), rtol=1e-6, atol=0)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("ties", TIES)
class TestCox:
    @pytest.fixture
    def r(self, ties, setting):
        return R[ties][setting]

    @pytest.fixture
    def options(self, setting):
        return STUDY.options(setting)

    @pytest.fixture
    def model(self, ties, options):
        return rs.CoxPH(ties=ties).fit(THREE_GENES, y, covariates=STUDY.covariates, **options)

    def test_estimates(self, model, r):
        summary = model.summary()
        assert list(summary.index) == ["g1", "g2", "g3", "age", "grade[II]", "grade[III]"]
        for column in ["coef", "se", "p"]:
            assert_equals_r(summary[column], r["model"][column])
        assert_equals_r(summary[["ci_low", "ci_high"]], r["model"]["interval"])
        assert_equals_r(model.covariance_, r["model"]["covariance"])

    def test_whole_model(self, model, r):
        assert_equals_r([model.loglik_null_, model.loglik_], r["model"]["loglik"])
        tests = model.tests_.loc[["likelihood_ratio", "wald", "score"]]
        assert_equals_r(tests["statistic"], r["model"]["tests"])
        assert_equals_r(tests["p"], r["model"]["tests_p"])

    @pytest.mark.parametrize("scale", ["km", "rank", "identity", "log"])
    def test_proportional_hazards(self, model, r, options, scale):
        table = model.proportional_hazards_test(
            THREE_GENES, y, time_scale=scale, covariates=STUDY.covariates, **options
        )
        assert_equals_r(table[["statistic", "df", "p"]], r["model"]["zph"][scale])

    def test_baseline_hazard(self, model, r):
        for column, expected in r["model"]["baseline"].items():
            assert_equals_r(model.baseline_hazard_[column], expected)

    def test_survival_curves(self, model, r, options):
        options.pop("sample_weight", None)
        curves = model.predict_survival(X, R["horizons"], covariates=STUDY.covariates, **options)
        assert_equals_r(curves[:5], r["model"]["curves"])

    def test_likelihood(self, r, ties, options):
        ours = rs.cox_likelihood(THREE_GENES, y, r["likelihood"]["coef"], ties=ties, **options)
        for name, value in ours._asdict().items():
            assert_equals_r(value, r["likelihood"][name])

    @pytest.mark.parametrize("kind", ["alone", "adjusted"])
    def test_scan(self, r, ties, options, kind):
        covariates = STUDY.covariates if kind == "adjusted" else None
        table = rs.cox_scan(X, y, covariates=covariates, ties=ties, **options)
        for column, expected in r["scan"][kind].items():
            assert_equals_r(table[column], expected)

    @pytest.mark.parametrize("l1_ratio", [1.0, 0.4])
    def test_path(self, r, ties, options, l1_ratio):
        glmnet = r["path"][str(l1_ratio)]
        path = rs.cox_path(
            X, y, alphas=glmnet["alphas"], l1_ratio=l1_ratio, ties=ties, tol=1e-9, **options
        )
        assert np.array_equal(path.coefs != 0, np.array(glmnet["coefs"]) != 0)
        assert_close(path.coefs, glmnet["coefs"], 1e-6)


@pytest.mark.parametrize("setting", R["kaplan_meier"])
def test_kaplan_meier(setting):
    curve, r = rs.kaplan_meier(y, **STUDY.options(setting)), R["kaplan_meier"][setting]
    assert list(curve.table.index) == r["time"]
    assert curve.median == r["median"]
    for column, expected in r["table"].items():
        assert_equals_r(curve.table[column], expected)


@pytest.mark.parametrize("setting", R["logrank"])
def test_logrank(setting):
    test, r = rs.logrank_test(y, TABLE["grade"], **STUDY.options(setting)), R["logrank"][setting]
    assert_equals_r([test.statistic, test.df, test.p], [r["statistic"], 2, r["p"]])
    assert_equals_r(test.table[["observed", "expected"]].T, [r["observed"], r["expected"]])


@pytest.mark.parametrize("min_fraction", R["cutpoints"])
@pytest.mark.parametrize("ties", TIES)
def test_cutpoints(ties, min_fraction):
    table = rs.cutpoint_scan(X, y, min_fraction=float(min_fraction), ties=ties)
    r = R["cutpoints"][min_fraction]
    for column in ["cutpoint", "n_low", "n_high", "chi2", "p_uncorrected"]:
        np.testing.assert_allclose(table[column], r[column], rtol=1e-9)
    assert_equals_r(table["hazard_ratio"], r[ties])


@pytest.mark.parametrize("setting", R["concordance"])
def test_concordance(setting):
    options = STUDY.options(setting)
    options.pop("offset", None)
    assert_equals_r(rs.concordance_index(y, X["g1"].round(), **options), R["concordance"][setting])


@pytest.mark.parametrize(
    ("ties", "coef", "null_loglik"),
    [("breslow", np.log((3 + 33**0.5) / 2), -np.log(96)), ("efron", 1.676857, -np.log(72))],
)
@pytest.mark.parametrize("rows", [[0, 1, 2, 3, 4, 5], [3, 5, 1, 2, 0, 4]])
def test_six_patients_solved_on_paper(ties, coef, null_loglik, rows):
    y = rs.surv([1, 1, 6, 6, 8, 9], [1, 0, 1, 1, 0, 1])[rows]
    x = np.array([[1], [1], [1], [0], [0], [0]])[rows]
    model = rs.CoxPH(ties=ties).fit(x, y)
    assert_equals_r([model.coef_[0], model.loglik_null_], [coef, null_loglik])
    assert_equals_r(rs.cox_scan(x, y, ties=ties)["coef"], [coef])
