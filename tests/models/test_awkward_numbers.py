"""Input that people really bring, and input that nobody should."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

import riskset as rs
from support import TIES, assert_close, simulate

STUDY = simulate(100, 5)
X, y = STUDY.X, STUDY.y
FITS = {
    "CoxPH": lambda X, y, **options: rs.CoxPH(**options).fit(X, y).coef_,
    "CoxNet": lambda X, y, **options: rs.CoxNet(random_state=0, **options).fit(X, y).coef_,
    "cox_path": lambda X, y, **options: rs.cox_path(X, y, **options).coefs[:, -1],
    "cox_scan": lambda X, y, **options: rs.cox_scan(X, y, **options)["coef"].to_numpy(),
}
MODELS = ["CoxPH", "CoxNet", "cox_path"]


@pytest.mark.parametrize("gene", [-y["time"], ~y["event"] * 2.0], ids=["ordering", "censored_only"])
def test_an_infinite_coefficient_has_a_likelihood_ratio_test(gene):
    with pytest.warns(ConvergenceWarning, match="'odd'"):
        model = rs.CoxPH().fit(X.assign(odd=gene), y)
    row = model.summary().loc["odd"]
    assert row["status"] == "monotone"
    assert row[["coef", "se", "hazard_ratio", "ci_low", "ci_high"]].isna().all()
    assert_close(row["z"] ** 2, 2 * (model.loglik_ - rs.CoxPH().fit(X, y).loglik_))
    assert np.isfinite(model.predict_survival(X.assign(odd=gene), 5)).all(axis=None)


def test_a_level_without_events_leaves_the_other_estimates_alone():
    spared = ~y["event"] & (np.arange(100) % 2 == 0)
    with pytest.warns(ConvergenceWarning, match="covariate_0"):
        model = rs.CoxPH().fit(X, y, covariates=spared)
    without = rs.CoxPH().fit(X[~spared], y[~spared])
    assert list(model.status_) == ["ok"] * 5 + ["monotone"]
    assert_close([model.coef_, model.se_[:5]], [without.coef_, without.se_], 1e-6)
    net = rs.CoxNet(random_state=0).fit(X, y, covariates=spared)
    assert (net.path_end_ != "not_converged", *np.sign(net.coef_[:2])) == (True, 1, -1)


@pytest.mark.parametrize("gene", [0.0, 7.1, 7.1 + 1e-13 * y["event"]], ids=["0", "7.1", "rounding"])
@pytest.mark.parametrize("name", MODELS)
def test_a_constant_gene_is_set_aside(name, gene):
    coef = FITS[name](X.assign(flat=gene), y)
    assert coef[-1] == 0
    assert_close(coef[:-1], FITS[name](X, y))


def test_terms_that_add_nothing_have_a_reason():
    padded = X.assign(flat=1.0, total=X["g0"] - 2 * X["g1"], site=STUDY.strata)
    model, plain = (rs.CoxPH().fit(x, y, strata=STUDY.strata) for x in (padded, X))
    assert list(model.status_[5:]) == ["constant", "collinear", "collinear"]
    assert_close(model.se_[:5], plain.se_)
    assert_close(model.tests_, plain.tests_)


@pytest.mark.parametrize("name", FITS)
def test_adding_100_to_a_gene_keeps_the_coefficients(name):
    assert_close(FITS[name](X.assign(g0=X["g0"] + 100), y), FITS[name](X, y))


@pytest.mark.parametrize("name", FITS)
def test_efron_is_the_default_and_matters_with_four_distinct_times(name):
    coarse = rs.surv(np.digitize(y["time"], [3, 6, 12]), y["event"])
    efron, breslow = (FITS[name](X, coarse, ties=ties) for ties in TIES)
    assert np.array_equal(FITS[name](X, coarse), efron)
    assert efron[0] > breslow[0] > 0


@pytest.mark.parametrize("name", FITS)
def test_time_zero_is_kept(name):
    earlier = rs.surv(y["time"] - 1, y["event"])
    assert (earlier["event"] & (earlier["time"] == 0)).any()
    assert np.array_equal(FITS[name](X, earlier), FITS[name](X, y))


@pytest.mark.parametrize("name", FITS)
def test_times_that_differ_by_rounding_are_tied(name):
    blurred = rs.surv(y["time"] * np.resize([1, 1 + 2**-51], 100), y["event"])
    assert_close(FITS[name](X, blurred), FITS[name](X, y))


@pytest.mark.parametrize("name", FITS)
def test_a_negative_time_names_the_patient(name):
    wrong = y.copy()
    wrong["time"][3] = -1
    with pytest.raises(ValueError, match=r"negative.*'s3'"):
        FITS[name](X, wrong)


@pytest.mark.parametrize("events", [0, 3])
@pytest.mark.parametrize("name", FITS)
def test_too_few_events_are_counted(name, events):
    with pytest.raises(ValueError, match=rf"Found {events} events.*needs at least \d"):
        FITS[name](X, rs.surv(y["time"], np.arange(100) < events))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("name", [*MODELS, "predict", "cox_likelihood"])
def test_a_bad_cell_is_named(name, value):
    calls = {
        **FITS,
        "predict": lambda x, y: rs.CoxPH().fit(X, y).predict(x),
        "cox_likelihood": lambda x, y: rs.cox_likelihood(x, y, np.ones(5)),
    }
    broken = X.copy()
    broken.loc["s17", "g2"] = value
    with pytest.raises(ValueError, match=r"'g2' is .* for sample 's17'"):
        calls[name](broken, y)


@pytest.mark.parametrize("name", MODELS)
def test_a_value_too_large_to_square_is_named(name):
    with pytest.raises(ValueError, match=r"'huge' is 1e\+300 for sample 's0'"):
        FITS[name](X.assign(huge=np.append(1e300, np.zeros(99))), y)


def test_a_missing_offset_is_named_in_prediction():
    model = rs.CoxPH().fit(X, y, offset=STUDY.offset)
    with pytest.raises(ValueError, match=r"offset.*'s0'"):
        model.predict_survival(X, 5, offset=np.append(np.nan, STUDY.offset[1:]))


@pytest.mark.parametrize("name", FITS)
def test_one_gene_or_none(name):
    assert FITS[name](X[["g0"]], y) > 0
    assert FITS[name](X[[]], y).shape == (0,)


@pytest.mark.parametrize(("genes", "alphas"), [([], None), (["g0"], [10])])
def test_a_model_without_genes_is_valid(genes, alphas):
    model = rs.CoxNet(alphas=alphas, ties="breslow").fit(X[genes], y)
    assert not model.predict(X).any()
    assert model.score(X, y) == 0.5
    table = rs.kaplan_meier(y).table
    nelson_aalen = (table["events"] / table["at_risk"]).cumsum()
    assert_close(model.predict_survival(X, table.index).iloc[0], np.exp(-nelson_aalen))


def test_survival_is_missing_beyond_each_stratum_s_follow_up():
    short = y["time"] <= 10
    curves = rs.CoxPH().fit(X, y, strata=short).predict_survival(X, [10, 11, 99], strata=short)
    assert np.array_equal(curves.isna().T, [np.zeros(100), short, np.ones(100)])


@st.composite
def small_inputs(draw):
    """Mostly usable, so that the core is reached, with extremes in one part or another."""
    n, p = draw(st.sampled_from([9, 14, 6, 5, 2, 1, 0])), draw(st.sampled_from([1, 2, 3, 20, 0]))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    extremes = [0.0, 1e-300, 1e-12, 1e9, 1e14, 1e99, -1e99, 1e308, -1.0, np.inf, np.nan]

    def spoil(values):
        share = draw(st.sampled_from([0, 0, 0, 0.15, 0.5, 1]))
        return np.where(rng.random(values.shape) < share, draw(st.sampled_from(extremes)), values)

    optional = {
        "sample_weight": spoil(rng.uniform(0.5, 2, n)),
        "offset": spoil(rng.normal(size=n)),
        "strata": rng.integers(0, 3, n),
        "covariates": spoil(rng.normal(size=(n, 1))),
    }
    return (
        spoil(rng.normal(size=(n, p)).round(draw(st.sampled_from([0, 6])))),
        spoil(rng.integers(0, draw(st.sampled_from([100, 3, 1])), n).astype(float)),
        rng.random(n) < draw(st.sampled_from([0.8, 1, 0.3, 0])),
        {name: optional[name] for name in draw(st.sets(st.sampled_from(list(optional))))},
    )


def only(options, *names):
    return {name: options[name] for name in names if name in options}


def use_model(model, x, y, options):
    model.fit(x, y, **options)
    assert np.isfinite(model.predict(x, **only(options, "covariates"))).all()
    curves = model.predict_survival(x, 0, **only(options, "covariates", "strata", "offset"))
    assert ((curves >= 0) & (curves <= 1)).all(axis=None)
    assert (model.baseline_hazard_["cumulative_hazard"] >= 0).all()
    return model


def use_coxph(x, y, options):
    model = use_model(rs.CoxPH(), x, y, options)
    assert model.summary().query("status == 'ok'")["p"].between(0, 1).all()
    assert model.tests_["p"].dropna().between(0, 1).all()
    assert model.proportional_hazards_test(x, y, **options)["p"].dropna().between(0, 1).all()


def use_coxnet(x, y, options):
    assert np.isfinite(use_model(rs.CoxNet(cv=2, random_state=0), x, y, options).tuning_).all(
        axis=None
    )


def use_path(x, y, options):
    assert np.isfinite(rs.cox_path(x, y, n_alphas=5, l1_ratio=0.9, **options).coefs).all()


def use_scan(x, y, options):
    tested = rs.cox_scan(x, y, **options).query("status in ['ok', 'monotone']")
    assert tested["q"].between(0, 1).all()


def use_likelihood(x, y, options):
    options = only(options, "sample_weight", "strata", "offset")
    parts = rs.cox_likelihood(x, y, np.ones(x.shape[1]), **options)
    assert all(np.isfinite(part).all() for part in parts)


def use_kaplan_meier(x, y, options):
    curve = rs.kaplan_meier(y, **only(options, "sample_weight"))
    assert curve.table["survival"].between(0, 1).all()
    assert curve.at([0, 1])["at_risk"].ge(0).all()


def use_logrank(x, y, options):
    assert 0 <= rs.logrank_test(y, np.arange(len(y)) % 3, **only(options, "strata")).p <= 1


def use_concordance(x, y, options):
    risk = x[:, :1].sum(axis=1)
    assert 0 <= rs.concordance_index(y, risk, **only(options, "strata", "sample_weight")) <= 1


@pytest.mark.parametrize(
    "use",
    [
        use_coxph,
        use_coxnet,
        use_path,
        use_scan,
        use_likelihood,
        use_kaplan_meier,
        use_logrank,
        use_concordance,
    ],
)
@settings(max_examples=150)
@given(small_inputs())
def test_any_input_gives_a_result_or_a_plain_error(use, inputs):
    x, time, event, options = inputs
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            use(x, rs.surv(time, event), options)
        except np.linalg.LinAlgError:
            raise  # A ValueError too, but it tells the user nothing.
        except ValueError:
            pass
