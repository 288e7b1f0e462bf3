import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from riskset.io import apply_transform, detect_transform

rng = np.random.default_rng(0)
SHAPE = (40, 300)
UNLOGGED = rng.lognormal(3, 2, SHAPE)


def with_cell(values, cell):
    changed = values.copy()
    changed[0, 0] = cell
    return changed


SCALES = {
    "fpkm": (UNLOGGED, "log2"),
    "fpkm with a gap": (with_cell(UNLOGGED, np.nan), "log2"),
    "one unlogged patient": (UNLOGGED[:1], "log2"),
    "slightly negative": (with_cell(UNLOGGED, -0.2), "log2"),
    "negative background": (with_cell(UNLOGGED, -30), "none"),
    "counts": (UNLOGGED.round(), "log2_cpm"),
    "counts with an averaged repeat": (with_cell(UNLOGGED.round(), 2.5), "log2_cpm"),
    "small panel of counts": (UNLOGGED[:, :20].round(), "log2"),
    "logs": (np.log2(UNLOGGED + 1), "none"),
    "logged protein intensities": (rng.uniform(18, 36, SHAPE), "none"),
    "z-scores with an outlier": (with_cell(rng.normal(size=SHAPE), 5000), "none"),
    "betas": (rng.beta(0.5, 0.5, SHAPE), "none"),
    "copy numbers": (rng.integers(0, 6, SHAPE), "none"),
    "all gaps": (np.full(SHAPE, np.nan), "none"),
}


@pytest.mark.parametrize(("values", "expected"), SCALES.values(), ids=SCALES)
def test_detection(values, expected):
    assert detect_transform(pd.DataFrame(values)) == expected


def test_unlogged_values_that_cannot_be_logged_are_pointed_out(read):
    cohort = read("gene,A,B,C\nMYC,900.5,-12,4000\n")
    assert "look unlogged but were left as they are because of 1 value" in str(cohort.audit)


def test_the_option_overrides_detection(read):
    text = "gene,A,B\nMYC,1023,3\n"
    assert read(text).X["MYC"].tolist() == [10, 2]
    assert read(text, transform="none").X["MYC"].tolist() == [1023, 3]


def test_counts_per_million_skip_gaps():
    result = apply_transform(pd.DataFrame([[6, 2e6 - 6, np.nan]]), "log2_cpm")
    np.testing.assert_allclose(result, [[2, np.log2(1e6 - 2), np.nan]])


@pytest.mark.parametrize(
    ("row", "transform", "message"),
    [
        ([5, -1], "log2", "-1 for 'EGFR' in 'A'"),
        ([5, -0.5], "log2_cpm", "-0.5 for 'EGFR' in 'A'"),
        ([0, np.nan], "log2_cpm", "1 sample without any counts: 'A'"),
        ([1, 2], "auto", "must be one of"),
    ],
)
def test_values_that_cannot_be_transformed(row, transform, message):
    with pytest.raises(ValueError, match=message):
        apply_transform(pd.DataFrame([row], ["A"], ["MYC", "EGFR"]), transform)


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=20), elements=st.floats(0.1, 1e6)),
    st.sampled_from(["none", "log2", "log2_cpm"]),
)
def test_each_sample_is_transformed_alone_and_the_input_is_kept(values, transform):
    X = pd.DataFrame(values.copy())
    together = apply_transform(X, transform)
    assert apply_transform(X.iloc[-1:], transform).equals(together.iloc[-1:])
    assert (together.attrs["transform"], X.attrs) == (transform, {})
    np.testing.assert_array_equal(X, values)
