import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import riskset as rs
from support import assert_close, folds, simulate

STUDY = simulate(100, 6)
X, y = STUDY.X, STUDY.y
CLINICAL = STUDY.covariates.assign(grade=np.resize(["I", "II", "III"], 100))
either_input = pytest.mark.parametrize("x", [X, X.to_numpy()], ids=["frame", "array"])


@pytest.fixture(params=[rs.CoxPH(), rs.CoxNet(tol=1e-9, random_state=0)], ids=["CoxPH", "CoxNet"])
def model(request):
    return clone(request.param)


@either_input
def test_clone_and_pickle(model, x):
    parameters = model.set_params(ties="breslow").get_params()
    risk = model.fit(x, y).predict(x)
    assert model.get_params() == clone(model).get_params() == parameters
    with pytest.raises(NotFittedError):
        clone(model).predict(x)
    assert np.array_equal(clone(model).fit(x, y).predict(x), risk)
    restored = pickle.loads(pickle.dumps(model))
    assert np.array_equal(restored.predict(x), risk)
    assert restored.predict_survival(x, [2, 5]).equals(model.predict_survival(x, [2, 5]))


@either_input
def test_pipeline(model, x):
    pipeline = Pipeline([("scale", StandardScaler()), ("cox", clone(model))])
    pipeline.fit(x, y, cox__strata=STUDY.strata)
    assert_close(pipeline.predict(x), model.fit(x, y, strata=STUDY.strata).predict(x), 1e-6)
    assert pipeline.score(x, y) == rs.concordance_index(y, model.predict(x)) > 0.7


@either_input
def test_grid_search(model, x):
    grid = {"ties": ["breslow", "efron"]}
    search = GridSearchCV(model, grid, cv=folds(100), error_score="raise").fit(x, y)
    by_hand = [model.fit(X.iloc[a], y[a]).score(X.iloc[b], y[b]) for a, b in folds(100)]
    assert_close(search.cv_results_["mean_test_score"][1], np.mean(by_hand))


def test_refitting_forgets_the_first_fit(model):
    fresh = clone(model).fit(X.to_numpy()[:, :3], y)
    assert list(model.fit(X, y, covariates=CLINICAL, strata=STUDY.strata).feature_names_in_) == [*X]
    model.fit(X.to_numpy()[:, :3], y)
    assert not hasattr(model, "feature_names_in_")
    assert model.predict_survival(X.iloc[:, :3], 5).equals(fresh.predict_survival(X.iloc[:, :3], 5))


def test_risk_is_centred_and_linear(model):
    risk = model.fit(X, y).predict(X)
    assert_close(risk, (X - X.mean()) @ model.coef_)
    assert np.array_equal(model.predict(X.iloc[[7]]), risk[[7]])


def test_genes_are_matched_by_name(model):
    risk = model.fit(X, y).predict(X)
    assert np.array_equal(model.predict(X.iloc[:, ::-1].assign(other=np.nan)), risk)
    with pytest.raises(ValueError, match="lacks 1 gene: 'g0'"):
        model.predict(X.drop(columns="g0"))
    with pytest.raises(ValueError, match="repeats the genes 'g0'"):
        model.predict(X[[*X, "g0"]])
    with pytest.raises(ValueError, match="repeats the genes 'g0'"):
        model.fit(X[[*X, "g0"]], y)
    with pytest.raises(ValueError, match="5 columns"):
        model.fit(X, y).predict(X.to_numpy()[:, :5])


def test_values_for_each_gene_are_matched_by_name():
    values = pd.Series(np.linspace(0, 2, 6), X.columns)
    by_name, by_position = values[::-1], values.to_numpy()
    a, b = (rs.cox_path(X, y, penalty_factor=v).coefs for v in (by_name, by_position))
    assert np.array_equal(a, b)
    assert rs.cox_likelihood(X, y, by_name).loglik == rs.cox_likelihood(X, y, by_position).loglik


def test_samples_are_matched_by_name(model):
    arrays = STUDY.options("all")
    named = {name: pd.Series(values, X.index)[::-1] for name, values in arrays.items()}
    results = []
    for options, covariates in [(arrays, CLINICAL), (named, CLINICAL.iloc[::-1, ::-1])]:
        model.fit(X, y, covariates=covariates[[*CLINICAL]], **options)
        weight, strata, offset = options.values()
        curves = model.predict_survival(X, 5, covariates=covariates, strata=strata, offset=offset)
        score = model.score(X, y, covariates=covariates, strata=strata, sample_weight=weight)
        results.append([*curves[5], score])
    assert results[0] == results[1]
    with pytest.raises(ValueError, match="covariates lacks 1 sample: 's0'"):
        model.fit(X, y, covariates=CLINICAL[1:])


def test_categories_are_coded_as_in_training(model):
    clinical = CLINICAL.astype({"grade": pd.CategoricalDtype(["III", "IV", "I", "II"])})
    risk = model.fit(X, y, covariates=clinical).predict(X, covariates=clinical)
    assert list(model.covariate_coef_.index) == ["age", "male", "grade[I]", "grade[II]"]
    assert np.array_equal(model.predict(X[1:2], covariates=CLINICAL), risk[1:2])
    for wrong, message in [
        (CLINICAL.assign(grade="IV"), "has not seen: 'IV'"),
        (CLINICAL.assign(age=np.nan), "'age' is missing"),
        (None, "needs the covariates"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(X, covariates=wrong)


def test_step_functions_equal_the_table(model):
    model.fit(X, y)
    times = [0, 1, 2.5, y["time"].max(), 1000]
    assert_close(
        [f(times) for f in model.predict_survival_function(X)], model.predict_survival(X, times)
    )
    grid = model.predict_survival_function(X, return_array=True)
    assert_close(grid, model.predict_survival(X, model.unique_times_))
    assert (np.diff(grid, axis=1) <= 0).all()
    assert (np.diff(grid[np.argsort(model.predict(X))], axis=0) <= 0).all()


def test_crossed_strata_equal_one_label(model):
    crossed = CLINICAL[["male", "grade"]]
    label = crossed["male"].astype(str) + crossed["grade"]
    a, b = (model.fit(X, y, strata=s).predict_survival(X, 3, strata=s) for s in (crossed, label))
    assert_close(a, b)
    with pytest.raises(ValueError, match="not in the training data"):
        model.predict_survival(X, 3, strata=label + "?")


def test_the_hazards_test_refuses_other_data():
    model = rs.CoxPH().fit(X, y)
    table = model.proportional_hazards_test(X, y)
    assert model.proportional_hazards_test(X.iloc[:, ::-1], y).equals(table)
    with pytest.raises(ValueError, match="not the data"):
        model.proportional_hazards_test(X, y[::-1])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("l1_ratio", 1.5),
        ("l1_ratio", np.nan),
        ("alphas", []),
        ("alphas", [0.1, 0]),
        ("alphas", [0.1, np.nan]),
        ("penalty_factor", np.ones(5)),
        ("cv", 1),
        ("cv", [([0, 1], [1, 2])]),
        ("cv", [([0, 1], [100])]),
        ("n_repeats", 0),
        ("rule", "min"),
        ("ties", "exact"),
        ("tol", 0),
        ("random_state", -1),
        ("n_jobs", 0),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        rs.CoxNet(**{name: value}).fit(X, y)
