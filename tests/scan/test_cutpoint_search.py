"""The best cut against a log-rank test of every cut."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

import riskset as rs
from riskset import _core
from support import all_cuts, simulate

STUDY = simulate(90, 70)
X, y = STUDY.X.round(1), STUDY.y
RESAMPLING = {"n_bootstrap": 21, "n_permutations": 19, "random_state": 0}
FRACTIONS = st.sampled_from([0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.5])


@st.composite
def tied_cohorts(draw):
    """Three genes, an outcome and counts, from all tied to hardly tied."""
    rng, n = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(4, 140))
    n_values, n_times = (draw(st.sampled_from([1, 2, 3, 10, 40, 10**6])) for _ in range(2))
    event = rng.random(n) < draw(st.sampled_from([0, 0.3, 0.7, 1]))
    event[:4] = True
    weight = rng.integers(0, draw(st.sampled_from([2, 4, 1000])), n)
    weight[0] += 1
    outcome = rs.surv(1 + rng.integers(0, n_times, n), event)
    return rng.integers(-1, n_values, (n, 3)) / 4, outcome, weight


def assert_is_best(found, cuts, chi2):
    """Of equally good cuts, it must be the lowest."""
    if not len(cuts):
        assert np.isnan(found).all()
        return
    best = pytest.approx(chi2.max(), rel=1e-9, abs=1e-18)
    assert tuple(found) == (next(c for c, s in zip(cuts, chi2, strict=True) if s == best), best)


@settings(max_examples=60)
@given(tied_cohorts(), FRACTIONS)
def test_the_scan_equals_brute_force(cohort, min_fraction):
    genes, outcome, _ = cohort
    table = rs.cutpoint_scan(genes, outcome, min_fraction=min_fraction)
    for x, row in zip(genes.T, table.itertuples(), strict=True):
        cuts, _, chi2 = all_cuts(x, outcome, min_fraction)
        assert_is_best((row.cutpoint, row.chi2), cuts, chi2)
        assert (row.n_low, row.n_high) == (sum(x <= row.cutpoint), sum(x > row.cutpoint))
        assert (row.status in ["ok", "monotone"]) == (0 < row.p_uncorrected <= row.p <= 1)


@settings(max_examples=400)
@given(tied_cohorts(), FRACTIONS)
def test_weights_count_as_patients(cohort, min_fraction):
    genes, outcome, weight = cohort
    weighted = _core.Outcome(outcome["time"].copy(), outcome["event"].copy(), weight * 1.0)
    for x in genes.T.copy():
        cuts, _, chi2 = all_cuts(x, outcome, min_fraction, weight)
        assert_is_best(_core.best_cut(x, weighted, min_fraction) or np.nan, cuts, chi2)


def test_a_real_cohort_equals_brute_force(cohorts):
    folder = cohorts / "luad_fsor"
    cohort = rs.io.read_cohort(folder / "expression.tsv.gz", folder / "clinical.tsv")
    genes = cohort.X.iloc[:, ::50]
    for row in rs.cutpoint_scan(genes, cohort.y).itertuples():
        cuts, _, chi2 = all_cuts(genes[row.Index].to_numpy(), cohort.y)
        assert_is_best((row.cutpoint, row.chi2), cuts, chi2)


@pytest.mark.parametrize(
    ("n", "min_fraction", "least"),
    [(100, 0, 1), (100, 1e-12, 1), (100, 0.07, 7), (100, 0.0701, 8), (100, 0.5, 50), (99, 0.2, 20)],
)
def test_groups_may_be_as_small_as_min_fraction_and_no_smaller(n, min_fraction, least):
    sizes = np.arange(1, n)
    steps = 1.0 * (np.arange(n)[:, None] >= sizes)
    table = rs.cutpoint_scan(steps, simulate(n, 3).y, min_fraction=min_fraction)
    has_cut = table["status"] != "no_cut"
    assert list(table["n_low"][has_cut]) == list(range(least, n - least + 1))


def test_an_odd_cohort_cannot_be_halved():
    table = rs.cutpoint_scan(X[1:], y[1:], min_fraction=0.5, **RESAMPLING)
    assert set(table["status"]) == {"no_cut"}


def test_statuses():
    gene, order = X["g0"].to_numpy(), np.arange(90)
    genes = {
        "ordinary": (gene, "ok"),
        "constant": (3.3, "constant"),
        "rounding": (3.3 + 1e-13 * np.sin(order), "constant"),
        "tiny": (gene * 1e-9, "ok"),
        "17 above zero": (gene * (order < 17), "no_cut"),
        "18 above zero": (gene * (order < 18), "ok"),
        "gap": (np.where(order == 5, np.nan, gene), "missing"),
        "infinite": (np.where(order == 5, np.inf, gene), "missing"),
        "censored": (1.0 * ~y["event"], "monotone"),
        "dead": (1.0 * y["event"], "monotone"),
    }
    frame = pd.DataFrame({name: values for name, (values, _) in genes.items()})
    with pytest.warns(UserWarning, match="Gaps leave 2 genes untested"):
        table = rs.cutpoint_scan(frame, y, **RESAMPLING)
    assert dict(table["status"]) == {name: status for name, (_, status) in genes.items()}

    is_tested, counts = table["status"].isin(["ok", "monotone"]), ["n_low", "n_high", "n_resamples"]
    assert not table.loc[~is_tested, counts].any(axis=None)
    assert table[~is_tested].drop(columns=[*counts, "status"]).isna().all(axis=None)
    assert table[table["status"] == "ok"].notna().all(axis=None)
    assert (table.loc[["censored", "dead"], "p"] < 1e-4).all()
    assert table.loc[["censored", "dead"], "hazard_ratio"].isna().all()
    tested = table[is_tested]
    np.testing.assert_allclose(tested["q"], false_discovery_control(tested["p"]), rtol=1e-12)


@pytest.fixture(scope="module")
def table():
    return rs.cutpoint_scan(X, y, **RESAMPLING, n_jobs=2)


@pytest.mark.parametrize(
    "change",
    [
        np.ascontiguousarray,
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x.astype(np.float32),
        lambda x: np.rint(10 * x).astype(int),
        np.exp,
        lambda x: x - 1e6,
    ],
    ids=["rows", "columns", "strided", "float32", "integers", "exp", "shifted"],
)
def test_only_the_order_of_values_matters(table, change):
    expected, cuts = table.copy(), ["cutpoint", "cutpoint_low", "cutpoint_high"]
    expected[cuts] = change(table[cuts].to_numpy()).astype(float)
    actual = rs.cutpoint_scan(change(X.to_numpy()), y, **RESAMPLING)
    pd.testing.assert_frame_equal(actual.set_axis(table.index), expected, check_exact=True)


def test_negating_a_gene_swaps_its_groups(table):
    mirrored = rs.cutpoint_scan(-X, y)
    assert mirrored["n_low"].equals(table["n_high"])
    np.testing.assert_allclose(mirrored["chi2"], table["chi2"], rtol=1e-9)
    np.testing.assert_allclose(mirrored["hazard_ratio"], 1 / table["hazard_ratio"], rtol=1e-6)


def test_signed_zeros_are_one_value():
    zeros = np.where(y["event"], -0.0, 0.0)
    x = np.where(np.arange(90) < 5, 1.0, zeros)
    assert rs.cutpoint_scan(x[:, None], y)["status"].item() == "no_cut"


def test_a_gene_depends_on_neither_its_place_nor_the_threads(table):
    # Enough genes for several blocks.
    genes = X.columns[np.random.default_rng(0).permutation(700) % 70]
    for n_jobs in [1, 2]:
        actual = rs.cutpoint_scan(X[genes].to_numpy(), y, **RESAMPLING, n_jobs=n_jobs)
        expected = table.loc[genes].set_axis(actual.index)
        np.testing.assert_allclose(actual.pop("q"), expected.pop("q"), rtol=1e-12)
        pd.testing.assert_frame_equal(actual, expected, check_exact=True)
