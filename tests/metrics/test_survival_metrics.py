import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import riskset as rs
from support import assert_close, simulate


@st.composite
def patients(draw):
    """Outcome, a coarse score, strata and counts, with ties of every kind."""
    small = st.integers(0, 3)
    row = st.tuples(st.integers(0, 6), st.booleans(), small, st.integers(0, 1), small)
    time, event, *rest = np.array(draw(st.lists(row, min_size=4, max_size=40))).T
    return rs.surv(time, event), *rest


@given(patients())
def test_concordance_counts_every_pair(data):
    y, risk, strata, weight = data
    time, event = y["time"], y["event"]
    outlives = (time > time[:, None]) | ((time == time[:, None]) & ~event)
    pairs = event[:, None] * outlives * (strata == strata[:, None]) * np.outer(weight, weight)
    assume(pairs.any())
    expected = np.average((1 + np.sign(risk[:, None] - risk)) / 2, weights=pairs)
    assert_close(rs.concordance_index(y, risk, strata=strata, sample_weight=weight), expected)


def test_concordance_ranks_signed_and_extreme_scores():
    y = rs.surv(np.arange(6), np.ones(6))
    assert rs.concordance_index(y, [1e300, 1, 1e-300, -1e-300, -1, -1e300]) == 1
    assert rs.concordance_index(y, np.arange(6)) == 0
    assert rs.concordance_index(y, [0.0, -0.0] * 3) == 0.5


@pytest.mark.parametrize(
    ("event", "risk", "message"),
    [
        ([0, 0, 1], [1, 2, 3], "no comparable pair"),
        ([1, 1, 1], [1, 2], "3 patients"),
        ([1, 1, 1], [1, np.nan, 3], "(?i)risk"),
    ],
)
def test_concordance_errors(event, risk, message):
    with pytest.raises(ValueError, match=message):
        rs.concordance_index(rs.surv([1, 2, 3], event), risk)


@given(patients())
def test_logrank_sums_hypergeometric_tables(data):
    y, group, strata, _ = data
    assume(np.ptp(group) and y["event"].any())
    member = group[:, None] == np.unique(group)
    excess, variance = np.zeros(member.shape[1]), np.zeros((member.shape[1],) * 2)
    for stratum, time in set(zip(strata, y["time"], strict=True)):
        at_risk = (strata == stratum) & (y["time"] >= time)
        dies = at_risk & y["event"] & (y["time"] == time)
        n, d, share = at_risk.sum(), dies.sum(), member[at_risk].mean(axis=0)
        excess += member[dies].sum(axis=0) - d * share
        variance += d * (n - d) / max(n - 1, 1) * (np.diag(share) - np.outer(share, share))
    test = rs.logrank_test(y, group, strata=strata)
    assert test.statistic == pytest.approx(excess @ np.linalg.pinv(variance, 1e-10) @ excess)
    assert test.df == np.linalg.matrix_rank(variance, 1e-10)
    assert (test.table["observed"] - test.table["expected"]).to_numpy() == pytest.approx(excess)


def test_logrank_keeps_the_order_of_categories():
    study = simulate(60, 1)
    labels = pd.Categorical.from_codes(study.strata, ["low", "mid", "high", "unused"])
    table = rs.logrank_test(study.y, labels).table
    assert list(table.index) == ["low", "mid", "high"]
    assert list(table["patients"]) == list(np.bincount(study.strata))


@pytest.mark.parametrize(
    ("event", "groups", "message"),
    [
        ([1, 1, 1], ["a", "a", "a"], "1 group"),
        ([0, 0, 0], ["a", "b", "a"], "0 events"),
        ([1, 1, 1], ["a", None, "b"], "missing for 1 patient"),
        ([1, 1, 1], ["a", "b"], "each of 3 patients"),
    ],
)
def test_logrank_errors(event, groups, message):
    with pytest.raises(ValueError, match=message):
        rs.logrank_test(rs.surv([1, 2, 3], event), groups)


@given(patients())
def test_kaplan_meier_weights_equal_repeated_rows(data):
    y, _, _, counts = data
    assume(counts.any())
    assert_close(
        rs.kaplan_meier(y, sample_weight=counts).table, rs.kaplan_meier(y.repeat(counts)).table
    )


@given(patients())
def test_kaplan_meier_without_censoring_is_the_share_alive(data):
    time, horizons = data[0]["time"], np.arange(0, 8, 0.5)
    curve = rs.kaplan_meier(rs.surv(time, np.ones(len(time))))
    assert_close(curve.at(horizons)["survival"], (time > horizons[:, None]).mean(axis=1))
    assert list(curve.at(horizons)["at_risk"]) == list((time >= horizons[:, None]).sum(axis=1))
    assert curve.median == np.median(time)


def test_kaplan_meier_of_one_patient():
    assert rs.kaplan_meier(rs.surv([3], [1])).median == 3


def test_kaplan_meier_is_missing_beyond_follow_up():
    curve = rs.kaplan_meier(rs.surv([1, 2, 3, 4], [0, 1, 0, 0]))
    table = curve.at([0, 1, 2, 4, 4.5])
    assert list(table["at_risk"]) == [4, 4, 3, 1, 0]
    assert_close(table["survival"], [1, 1, 2 / 3, 2 / 3, np.nan])
    assert list(table.loc[1, ["se", "ci_low", "ci_high"]]) == [0, 1, 1]
    assert np.isnan(curve.median)
