import pickle

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.base import clone

import riskset as rs

CELLS = st.sampled_from([0.0, -0.0, np.nan, np.inf]) | st.floats(-9, 9, width=32)


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=40), elements=CELLS),
    st.sampled_from("CF"),
)
def test_equals_pandas(values, order):
    X = pd.DataFrame(values).replace(np.inf, np.nan)
    kept = (X.isna().mean() <= 0.2) & (X.gt(X.min()).sum() / X.count() > 0.2)
    result = rs.GeneFilter().fit_transform(np.asarray(values, order=order))
    np.testing.assert_array_equal(result, X.fillna(X.median()).loc[:, kept])


def test_new_patients_get_the_training_medians_by_name():
    X = pd.DataFrame(
        {
            "a": [1, 2, np.nan, 3, 9],
            "gaps": [np.nan, np.nan, 1, 2, 3],
            "off": [0, 0, 0, 0, 4],
            "b": range(5),
        }
    )
    fitted = pickle.loads(pickle.dumps(clone(rs.GeneFilter()).fit(X)))
    assert fitted.status_.tolist() == ["filled", "gaps", "unexpressed", "kept"]
    assert fitted.get_feature_names_out().tolist() == ["a", "b"]
    new = pd.DataFrame({"b": [np.nan, 7], "a": [100, np.nan]})
    assert fitted.transform(new).to_dict("list") == {"a": [100, 2.5], "b": [2, 7]}
    assert new.isna().sum().tolist() == [1, 1]
