"""Changes to the input that must not change the answer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import riskset as rs
from support import SETTINGS, TIES, assert_close, folds, partial_likelihood, simulate

seeds, all_ties = st.integers(0, 10_000), st.sampled_from(TIES)
all_settings = st.sampled_from(list(SETTINGS))
few = settings(max_examples=15)


@given(seeds, st.integers(2, 40), all_ties, all_settings, st.sampled_from([0, 1, 30, 1000]))
def test_likelihood_equals_its_definition(seed, n, ties, setting, size):
    study = simulate(n, 3, seed)
    x, options = study.X.to_numpy(), study.options(setting)
    coef = size * np.random.default_rng(seed).normal(size=3)
    ours = rs.cox_likelihood(x, study.y, coef, ties=ties, **options)
    loglik, derivative = partial_likelihood(study.y, x @ coef, ties, **options)
    assert ours.loglik == pytest.approx(loglik, rel=1e-9, abs=1e-9)
    assert ours.gradient == pytest.approx(x.T @ derivative, rel=1e-8, abs=1e-8)
    assert np.linalg.eigvalsh(ours.hessian).max() < 1e-8


@given(seeds, all_ties, all_settings)
def test_derivatives_match_finite_differences(seed, ties, setting):
    study, step = simulate(40, 3, seed), 1e-5
    coef = np.random.default_rng(seed).normal(size=3)

    def at(coef):
        return rs.cox_likelihood(study.X, study.y, coef, ties=ties, **study.options(setting))

    pairs = [(at(coef + move), at(coef - move)) for move in step * np.eye(3)]
    assert_close(at(coef).gradient, [(a.loglik - b.loglik) / (2 * step) for a, b in pairs], 1e-7)
    assert_close(at(coef).hessian, [(a.gradient - b.gradient) / (2 * step) for a, b in pairs], 1e-7)


def answers(study, setting, ties, cv):
    """What each method says, in terms that do not depend on the genes' units."""
    X, y = study.X, study.y
    options = {"covariates": study.covariates, **study.options(setting)}
    plain = rs.CoxPH(ties=ties).fit(X.iloc[:, :4], y, **options)
    net = rs.CoxNet(l1_ratio=0.7, ties=ties, cv=cv, tol=1e-9).fit(X, y, **options)
    scan = rs.cox_scan(X, y, ties=ties, **options)
    risks = [model.predict(X, covariates=study.covariates) for model in (plain, net)]
    rest = [np.abs(plain.summary()["z"]), np.abs(scan["z"]), net.tuning_.reset_index()]
    return np.transpose(risks), [*rest, plain.baseline_hazard_["cumulative_hazard"]]


def assert_same_answers(actual, expected, rows=slice(None)):
    assert_close(actual[0], expected[0][rows], 1e-6)
    for a, b in zip(actual[1], expected[1], strict=True):
        assert_close(a, b, 1e-6)


@few
@given(seeds, all_ties, all_settings, st.sampled_from([0, 100, -1e5]), st.integers(-6, 12))
def test_shifting_and_scaling_genes(seed, ties, setting, shift, power):
    study = simulate(80, 20, seed)
    before = answers(study, setting, ties, folds(80))
    study.X = (study.X + shift) * np.resize([10.0**power, 1, -3], 20)
    assert_same_answers(answers(study, setting, ties, folds(80)), before)


@few
@given(seeds, all_ties, all_settings)
def test_reordering_patients(seed, ties, setting):
    study, rows = simulate(80, 20, seed), np.random.default_rng(seed).permutation(80)
    moved = [tuple(np.isin(rows, part) for part in split) for split in folds(80)]
    before = answers(study, setting, ties, folds(80))
    assert_same_answers(answers(study.take(rows), setting, ties, moved), before, rows)


@few
@given(seeds, st.sampled_from(["weights", "all"]))
def test_integer_weights_equal_repeated_rows(seed, setting):
    study, counts = simulate(90, 20, seed), np.random.default_rng(seed).integers(0, 4, 90)
    rows = np.repeat(np.arange(90), counts)
    study.sample_weight = counts.astype(float)
    repeated = study.take(rows)
    repeated.sample_weight = np.ones(len(rows))
    moved = [tuple(np.isin(rows, part) for part in split) for split in folds(90)]
    ours = answers(repeated, setting, "breslow", moved)
    theirs = answers(study, setting, "breslow", folds(90))
    # Where the curve counts as turned depends on the number of rows.
    reached = min(len(ours[1][2]), len(theirs[1][2]))
    ours[1][2], theirs[1][2] = ours[1][2].head(reached), theirs[1][2].head(reached)
    assert_same_answers(ours, theirs, rows)


@pytest.mark.parametrize("shift", [-1e4, 800])
def test_a_constant_added_to_the_offset(shift):
    study = simulate(80, 20)
    before = answers(study, "offset", "efron", folds(80))
    study.offset += shift
    options = {"offset": study.offset}
    assert_close(
        np.abs(rs.cox_scan(study.X, study.y, covariates=study.covariates, **options)["z"]),
        before[1][1],
    )
    model = rs.CoxPH().fit(study.X.iloc[:, :4], study.y, covariates=study.covariates, **options)
    assert_close(model.predict(study.X, covariates=study.covariates), before[0][:, 0])


WIDE = simulate(101, 2500)
VALUES = np.ascontiguousarray(WIDE.X, dtype=np.float32).astype(float)


def everything(x, n_jobs=1):
    y, covariates = WIDE.y, WIDE.covariates.to_numpy()
    net = rs.CoxNet(random_state=0, n_jobs=n_jobs).fit(x, y)
    narrow = np.asarray(x)[:, :5]
    return {
        "likelihood": rs.cox_likelihood(narrow, y, np.ones(5)).hessian,
        "plain": rs.CoxPH().fit(narrow, y).coef_,
        "scan": rs.cox_scan(x, y, n_jobs=n_jobs)[["coef", "se"]],
        "adjusted": rs.cox_scan(x, y, covariates=covariates, n_jobs=n_jobs)[["coef", "se"]],
        "path": rs.cox_path(x, y, l1_ratio=0.5, n_alphas=15, n_jobs=n_jobs).coefs,
        "tuning": net.tuning_,
        "risk": net.predict(x),
    }


LAYOUTS = {
    "fortran": np.asfortranarray,
    "float32": lambda x: x.astype(np.float32),
    "fortran_float32": lambda x: np.asfortranarray(x, np.float32),
    "strided": lambda x: x.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "big_endian": lambda x: x.astype(">f8"),
    "field_of_a_record": lambda x: np.rec.fromarrays([x, x > 0])["f0"],
    "read_only": lambda x: np.broadcast_to(x, x.shape),
    "unaligned": lambda x: np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape),
    "frame": lambda x: WIDE.X * 0 + x,
    "lists": np.ndarray.tolist,
}


@pytest.fixture(scope="module")
def expected():
    return everything(VALUES)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_changes_no_bit(expected, layout):
    for name, value in everything(LAYOUTS[layout](VALUES)).items():
        np.testing.assert_array_equal(value, expected[name], name)


@pytest.mark.parametrize("n_jobs", [2, 3, 7])
def test_thread_count_changes_no_bit(expected, n_jobs):
    for name, value in everything(VALUES, n_jobs).items():
        np.testing.assert_array_equal(value, expected[name], name)
