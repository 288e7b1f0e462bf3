import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import riskset as rs
from riskset.stratify import majority_groups
from support import simulate

RULES = ["median", "best_quantile", "best_cut", "extremes"]


def strongest(scores, y, candidates):
    splits = [cut for cut in candidates if (scores > cut).any()]
    return max(splits, key=lambda cut: rs.logrank_test(y, scores > cut).statistic)


@pytest.fixture
def study():
    return simulate(90, 6)


def test_fixed_rules_and_a_score_on_the_cutoff():
    median = rs.RiskGroups().fit([4, 1, 3, 2])
    assert median.cutoffs_ == (2.5,)
    assert list(median.predict([2.5, 2.51, -9])) == ["low", "high", "low"]
    extremes = rs.RiskGroups("extremes").fit(np.arange(11))
    assert extremes.cutoffs_ == (4, 6)
    groups = extremes.predict([4, 4.1, 6, 6.1])
    assert list(groups) == ["low", "intermediate", "intermediate", "high"]
    assert groups.ordered
    assert list(groups.categories) == ["low", "intermediate", "high"]
    sizes = rs.RiskGroups("extremes").fit_predict(np.arange(100)).value_counts()
    assert sizes.tolist() == [40, 20, 40]


@pytest.mark.parametrize("gene", range(6))
@pytest.mark.parametrize("decimals", [0, 9])
def test_searches_equal_brute_force(study, gene, decimals):
    scores, y = study.X.iloc[:, gene].round(decimals).to_numpy(), study.y
    quantiles = np.quantile(scores, np.linspace(0.25, 0.8, 12))
    (cutoff,) = rs.RiskGroups("best_quantile").fit(scores, y).cutoffs_
    assert cutoff == pytest.approx(strongest(scores, y, quantiles), rel=1e-12)
    allowed = [cut for cut in np.unique(scores) if 27 <= (scores <= cut).sum() <= 63]
    model = rs.RiskGroups("best_cut", min_fraction=0.3).fit(scores, y)
    assert model.cutoffs_ == (strongest(scores, y, allowed) if allowed else np.median(scores),)
    assert model.rule_ == ("best_cut" if allowed else "median")


@pytest.mark.parametrize("rule", RULES)
def test_constant_scores_are_all_low(study, rule):
    model = rs.RiskGroups(rule).fit(np.full(90, 0.1), study.y)
    assert set(model.predict(np.full(3, 0.1))) == {"low"}
    assert model.rule_ == ("extremes" if rule == "extremes" else "median")


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("n_high", [5, 45, 85])
def test_two_values_make_two_groups(study, rule, n_high):
    scores = np.arange(90) < n_high
    groups = rs.RiskGroups(rule).fit_predict(scores, study.y)
    assert list(groups) == list(np.where(scores, "high", "low"))


@pytest.mark.parametrize("rule", RULES)
def test_any_shape_clone_and_pickle_agree(study, rule):
    scores = study.X["g0"]
    model = rs.RiskGroups(rule=rule).fit(scores, study.y)
    expected = model.predict(scores)
    assert expected.index.equals(scores.index)
    for same in scores.to_frame(), scores.to_numpy(), scores.to_numpy()[:, None], scores.tolist():
        copy = pickle.loads(pickle.dumps(clone(model).fit(same, study.y)))
        assert list(copy.predict(same)) == list(expected)
    pipeline = make_pipeline(StandardScaler(), clone(model)).fit(scores.to_frame(), study.y)
    assert list(pipeline.predict(scores.to_frame())) == list(expected)
    assert set(model.predict(scores + 100)) == {"high"}


@pytest.mark.parametrize(
    ("rule", "scores", "message"),
    [
        ("mean", [1, 2], "rule must be one of 'median'"),
        ("best_cut", [1, 2], "needs the outcome"),
        ("median", pd.Series([1, np.nan], ["a", "b"]), "missing, infinite for 'b'"),
        ("median", np.ones((3, 2)), r"shape \(3, 2\)"),
        ("median", [], "no scores"),
        ("median", ["a", "b"], "not numbers"),
    ],
)
def test_bad_input(rule, scores, message):
    with pytest.raises(ValueError, match=message):
        rs.RiskGroups(rule).fit(scores)


def test_misuse(study):
    with pytest.raises(NotFittedError):
        rs.RiskGroups().predict([1.0])
    with pytest.raises(ValueError, match="90 patients"):
        rs.RiskGroups("best_quantile").fit(np.arange(5), study.y)


def test_a_tied_vote_is_low():
    cutoff, table = majority_groups(pd.Series([1.0, 2, 3, 4, 5]), np.array([4.0, 1, 3, 2]))
    assert cutoff == 3
    assert list(table["group"]) == ["low", "low", "low", "high", "high"]
    assert list(table["probability"]) == [1, 0.75, 0.5, 0.75, 1]
