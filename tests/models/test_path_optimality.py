"""Every solution of a path meets the optimality conditions, as NumPy computes them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

import riskset as rs
from support import SETTINGS, TIES, assert_close, kkt_ratios, simulate

WIDE = simulate(90, 700)


def solve(X, y, *, alphas=None, n_alphas=100, min_ratio=0.05, tol=None, **problem):
    """A path that is checked to be whole and optimal; `tol` is left at its default if None."""
    grid = {"alphas": alphas, "n_alphas": n_alphas, "min_ratio": min_ratio}
    path = rs.cox_path(X, y, **grid, **problem, **({"tol": tol} if tol else {}))
    assert path.coefs.shape == (X.shape[1], n_alphas if alphas is None else len(alphas))
    assert kkt_ratios(path, X, y, **problem).max() <= (tol or 1e-4)
    return path


def test_the_check_notices_a_slightly_wrong_solution():
    path = solve(WIDE.X, WIDE.y, n_alphas=5)
    path.coefs[:] *= 1.001
    assert (kkt_ratios(path, WIDE.X, WIDE.y)[1:] > 1e-4).all()


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
def test_default_grid(l1_ratio, ties, setting):
    path = solve(WIDE.X, WIDE.y, l1_ratio=l1_ratio, ties=ties, **WIDE.options(setting))
    assert not path.coefs[:, 0].any()
    assert path.coefs[:, 1].any()
    assert_close(path.alphas, path.alphas[0] * np.geomspace(1, 0.05, 100))


@pytest.mark.parametrize("l1_ratio", [0.02, 0.001, 0.0])
def test_thousands_of_active_genes(l1_ratio):
    study = simulate(80, 5000)
    path = solve(study.X, study.y, l1_ratio=l1_ratio, n_alphas=20, min_ratio=0.005)
    assert np.count_nonzero(path.coefs[:, -1]) > 1000


@pytest.mark.parametrize("setting", ["plain", "all"])
@pytest.mark.parametrize("l1_ratio", [1.0, 0.3, 0.0])
def test_penalty_factors_and_covariates(l1_ratio, setting):
    factor = np.geomspace(0.1, 10, 700)[::-1].copy()
    factor[[5, 50]] = 0
    problem = {"penalty_factor": factor, "covariates": WIDE.covariates, **WIDE.options(setting)}
    path = solve(WIDE.X, WIDE.y, l1_ratio=l1_ratio, n_alphas=30, **problem)
    assert path.coefs[[5, 50]].all()
    assert path.covariate_coefs.to_numpy().all()


def with_outliers(x, rng):
    x[rng.integers(0, len(x), x.shape[1]), np.arange(x.shape[1])] = 1e6
    return x


AWKWARD = {
    "duplicated": lambda x, rng: np.hstack([x[:, :100], x[:, :100], 3 - 2 * x[:, :100]]),
    "nearly_duplicated": lambda x, rng: np.tile(x[:, :70], 10) + 1e-6 * rng.normal(size=x.shape),
    "low_rank": lambda x, rng: x[:, :4] @ rng.normal(size=(4, 300)),
    "mostly_zero": lambda x, rng: x * (rng.random(x.shape) < 0.03),
    "binary": lambda x, rng: (x > 9).astype(float),
    "outlying": with_outliers,
    "heavy_tailed": lambda x, rng: np.exp(2 * x),
    "far_from_zero": lambda x, rng: x + 1e7,
    "scales_apart": lambda x, rng: x * np.geomspace(1e-8, 1e40, x.shape[1]),
    "float32": lambda x, rng: x.astype(np.float32),
    "orders_the_deaths": lambda x, rng: np.column_stack([x, -WIDE.y["time"]]),
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
def test_awkward_genes(l1_ratio, kind):
    X = AWKWARD[kind](WIDE.X.to_numpy(copy=True), np.random.default_rng(0))
    assert solve(X, WIDE.y, l1_ratio=l1_ratio).coefs.any()


@pytest.mark.parametrize("kind", ["some_zero", "tiny", "huge", "far_apart"])
def test_awkward_weights(kind):
    rng = np.random.default_rng(0)
    weight = {
        "some_zero": rng.poisson(1, 90).astype(float),
        "tiny": WIDE.sample_weight * 1e-12,
        "huge": WIDE.sample_weight * 1e12,
        "far_apart": np.exp(rng.normal(0, 3, 90)),
    }[kind]
    assert solve(WIDE.X, WIDE.y, sample_weight=weight, n_alphas=30).coefs.any()


def test_outliers_of_weight_zero_hide_no_gene():
    X, weight = WIDE.X.to_numpy(copy=True), np.append(0.0, np.ones(89))
    X[0] = 1e7
    assert solve(X, WIDE.y, sample_weight=weight, n_alphas=30).coefs.any()


@pytest.mark.parametrize(("n", "p"), [(1500, 40), (300, 250), (60, 1), (12, 500)])
def test_shapes(n, p):
    study = simulate(n, p)
    assert solve(study.X, study.y, n_alphas=30, min_ratio=0.005).coefs.any()


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5, 0.0])
@pytest.mark.parametrize(
    "grid",
    [
        {"alphas": [0.01]},
        {"alphas": [0.001]},
        {"alphas": [0.0001]},
        {"alphas": [50, 0.2, 0.002]},
        {"n_alphas": 50, "min_ratio": 1e-3},
        {"n_alphas": 20, "tol": 1e-9},
    ],
    ids=str,
)
def test_long_jumps_deep_paths_and_tight_tolerances(grid, l1_ratio):
    assert solve(WIDE.X, WIDE.y, l1_ratio=l1_ratio, **grid).coefs.any()


@given(
    seed=st.integers(0, 10_000),
    n=st.integers(30, 70),
    p=st.integers(1, 150),
    l1_ratio=st.sampled_from([1.0, 0.9, 0.1, 0.0]),
    ties=st.sampled_from(TIES),
    setting=st.sampled_from(list(SETTINGS)),
)
def test_random_problems(seed, n, p, l1_ratio, ties, setting):
    study = simulate(n, p, seed)
    solve(study.X, study.y, n_alphas=8, l1_ratio=l1_ratio, ties=ties, **study.options(setting))


@pytest.mark.parametrize(
    ("name", "transform", "l1_ratio"),
    [
        ("luad_tcga", "log2", 1.0),
        ("luad_tcga", "none", 1.0),
        ("gbm_tcga", "none", 0.5),
        ("brca_gse1992", "none", 1.0),
        ("ov_tcga", "none", 1.0),
        ("luad_fsor", "none", 0.1),
    ],
)
def test_real_cohorts(cohorts, name, transform, l1_ratio):
    files = cohorts / name / "expression.tsv.gz", cohorts / name / "clinical.tsv"
    cohort = rs.read_cohort(*files, transform=transform)
    assert solve(cohort.X, cohort.y, l1_ratio=l1_ratio).coefs.any()


def test_alphas_keep_their_order():
    path = solve(WIDE.X, WIDE.y, alphas=[0.1, 0.3, 0.05, 0.3, 0.2])
    assert list(path.alphas) == [0.1, 0.3, 0.05, 0.3, 0.2]


def test_the_ends_of_a_path_are_unpenalised_models():
    study = simulate(150, 5)
    options = {"covariates": study.covariates, **study.options("all")}
    path = rs.cox_path(study.X, study.y, alphas=[10, 1e-9], **options)
    clinical = rs.CoxPH().fit(study.covariates, study.y, **study.options("all"))
    assert_close(path.covariate_coefs.iloc[:, 0], clinical.coef_, 1e-6)
    assert_close(path.coefs[:, 1], rs.CoxPH().fit(study.X, study.y, **options).coef_, 1e-6)


def test_a_penalty_out_of_reach_ends_the_path_with_a_warning():
    with pytest.warns(ConvergenceWarning, match="1 of 2 penalties"):
        path = rs.cox_path(WIDE.X.iloc[:, :5], WIDE.y, alphas=[1e-30, 0.1])
    assert list(path.alphas) == [0.1]
    assert kkt_ratios(path, WIDE.X.iloc[:, :5], WIDE.y).max() <= 1e-4
