import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, StratifiedKFold

import riskset as rs
from riskset._follow_up import FollowUp
from riskset._resampling import make_splits
from support import SETTINGS, TIES, assert_close, folds, partial_likelihood, simulate

STUDY = simulate(120, 150)
X, y, FOLDS = STUDY.X, STUDY.y, folds(120)
ALPHAS = np.geomspace(0.5, 0.03, 10)


def curve_by_hand(study, splits, setting="plain", ties="efron", adjusted=False, **penalty):
    """The mean over folds, and its standard error, of the likelihood a held-out event adds."""
    options, gains, sizes = study.options(setting), [], []
    for train, test in splits:
        part = study.take(train)
        path = rs.cox_path(
            part.X,
            part.y,
            alphas=ALPHAS,
            covariates=part.covariates if adjusted else None,
            ties=ties,
            tol=1e-9,
            **penalty,
            **part.options(setting),
        )
        risks = study.X.to_numpy() @ path.coefs
        if adjusted:
            risks += study.covariates.to_numpy() @ path.covariate_coefs.to_numpy()
        gains.append(
            [
                partial_likelihood(study.y, risk, ties, **options)[0]
                - partial_likelihood(part.y, risk[train], ties, **part.options(setting))[0]
                for risk in risks.T
            ]
        )
        sizes.append((study.y["event"] * options.get("sample_weight", 1))[test].sum())
    per_event = np.array(gains) / np.array(sizes)[:, None]
    mean = np.average(per_event, axis=0, weights=sizes)
    variance = np.average((per_event - mean) ** 2, axis=0, weights=sizes)
    return np.column_stack([mean, np.sqrt(variance / (len(splits) - 1))])


def tune(X=X, cv=FOLDS, fit=None, **parameters):
    model = rs.CoxNet(alphas=ALPHAS, cv=cv, stop_early=False, tol=1e-9, **parameters)
    return model.fit(X, y, **(fit or {}))


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("ties", TIES)
def test_curve_equals_refitting_each_fold(ties, setting):
    model = tune(ties=ties, fit=STUDY.options(setting))
    expected = curve_by_hand(STUDY, FOLDS, setting, ties)
    assert_close(model.tuning_, expected, 1e-7)
    assert model.alpha_ == ALPHAS[expected[:, 0].argmax()]
    assert model.path_end_ == "grid_ended"
    refit = rs.cox_path(X, y, alphas=[model.alpha_], ties=ties, tol=1e-9, **STUDY.options(setting))
    assert_close(model.coef_, refit.coefs[:, 0], 1e-6)


@pytest.mark.parametrize("l1_ratio", [0.5, 0.0])
def test_curve_with_covariates_and_penalty_factors(l1_ratio):
    penalty = {"l1_ratio": l1_ratio, "penalty_factor": np.linspace(0, 2, 150)}
    model = tune(fit={"covariates": STUDY.covariates}, **penalty)
    assert_close(model.tuning_, curve_by_hand(STUDY, FOLDS, adjusted=True, **penalty), 1e-7)


def test_genes_that_vary_in_one_fold_only_are_set_aside_in_the_others():
    study = STUDY.take(np.arange(120))
    held_out = FOLDS[0][1]
    study.X["rare"], study.X["rounding"] = 0.0, 5 + 1e-13 * y["time"]
    study.X.loc[held_out, ["rare", "rounding"]] += y["event"][held_out, None]
    assert_close(tune(study.X).tuning_, curve_by_hand(study, FOLDS), 1e-7)


def test_one_standard_error_rule():
    mean, se = curve_by_hand(STUDY, FOLDS).T
    model = tune(rule="one_se")
    assert model.alpha_ == ALPHAS[mean >= mean.max() - se[mean.argmax()]].max()
    assert model.alpha_ > ALPHAS[mean.argmax()]
    assert_close(model.coef_, rs.CoxNet(alphas=[model.alpha_], tol=1e-9).fit(X, y).coef_, 1e-6)


def test_repeats_average_the_curves_of_different_folds():
    splits = make_splits(4, 3, FollowUp.of(y), None, seed=7)
    curves = [curve_by_hand(STUDY, splits[k : k + 4])[:, 0] for k in (0, 4, 8)]
    assert not np.allclose(curves[0], curves[1])
    model = tune(cv=4, n_repeats=3, random_state=7)
    assert_close(model.tuning_["loglik"], np.mean(curves, axis=0), 1e-7)


def test_repeating_the_same_folds_does_not_shrink_the_error():
    assert_close(tune(cv=FOLDS * 3).tuning_, tune().tuning_)


@pytest.mark.parametrize("effect", [0.0, 0.4, 1.5])
@pytest.mark.parametrize("seed", range(4))
def test_stopping_early_chooses_as_the_full_curve_does(seed, effect):
    study = simulate(100, 300, seed, effect)
    early, full = (
        rs.CoxNet(stop_early=stop, random_state=0).fit(study.X, study.y) for stop in (True, False)
    )
    assert early.path_end_ == "curve_turned"
    assert len(early.tuning_) < len(full.tuning_)
    assert_close(early.tuning_, full.tuning_.head(len(early.tuning_)))
    assert early.alpha_ == full.alpha_
    assert_close(early.coef_, full.coef_)


def test_true_genes_are_found_with_their_signs():
    coef = rs.CoxNet(random_state=0).fit(X, y).coef_
    assert list(np.sign(coef[:3])) == [1, -1, 1]


def test_the_seed_decides_the_folds():
    a, b, c = (rs.CoxNet(random_state=seed).fit(X, y).tuning_ for seed in (1, 1, 2))
    assert a.equals(b)
    assert not a.equals(c)


@pytest.mark.parametrize(
    ("splitter", "groups"), [(StratifiedKFold(3), None), (GroupKFold(3), np.arange(120) // 2)]
)
def test_splitters_equal_their_splits(splitter, groups):
    splits = list(splitter.split(X, y["event"], groups))
    assert tune(cv=splitter, fit={"groups": groups}).tuning_.equals(tune(cv=splits).tuning_)


def test_rows_outside_a_split_do_not_count_as_held_out():
    study, splits = STUDY.take(np.arange(120)), [(np.arange(60), np.arange(60, 90))]
    study.X.iloc[90:] = study.X.iloc[90:].to_numpy()[::-1]
    assert_close(
        tune(study.X, cv=splits).tuning_["loglik"], tune(cv=splits).tuning_["loglik"], 1e-7
    )


def test_folds_share_out_events_and_keep_groups_together():
    follow_up, groups = FollowUp.of(y), np.arange(120, dtype=np.uint32) // 3
    tests = [test for _, test in make_splits(5, 1, follow_up, None, seed=0)]
    assert sorted(np.concatenate(tests)) == list(range(120))
    assert np.ptp([y["event"][test].sum() for test in tests]) <= 1
    for train, test in make_splits(5, 1, follow_up, groups, seed=0):
        assert not set(groups[train]) & set(groups[test])


def test_tuning_uses_the_penalties_that_every_fold_reached():
    model = rs.CoxNet(alphas=[0.3, 0.05, 1e-30], cv=FOLDS, stop_early=False).fit(X.iloc[:, :5], y)
    assert (model.path_end_, model.alpha_) == ("not_converged", 0.05)
    assert list(model.tuning_.index) == [0.3, 0.05]
