"""Odd inputs, Ctrl-C and instruction sets for the resampling scans."""

import os
import pickle
import signal
import subprocess
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import riskset as rs
from support import simulate

both_scans = pytest.mark.parametrize("scan", [rs.cox_scan, rs.cutpoint_scan])
STUDY = simulate(40, 3)
RESAMPLING = {"n_bootstrap": 9, "n_permutations": 9, "random_state": 0}
VALUES = st.sampled_from([0, -0.0, 1, 2, 3, -7.5, 5e-324, 1e-200, 1e99, -1e308, np.inf, np.nan])


@both_scans
@settings(max_examples=120)
@given(st.data(), st.integers(1, 12), st.integers(0, 3))
def test_any_small_input_gives_a_table_or_a_value_error(scan, data, n, n_genes):
    X = data.draw(arrays(float, (n, n_genes), elements=VALUES | st.floats(-3, 3)))
    time = data.draw(arrays(float, n, elements=st.sampled_from([0, 1, 2, 3, 1e300])))
    censored = data.draw(arrays(bool, n, fill=st.just(False)))
    if scan is rs.cutpoint_scan:
        options = {"min_fraction": data.draw(st.floats(0, 0.5))}
    else:
        labels = st.none() | arrays(int, n, elements=st.integers(0, 2), fill=st.nothing())
        options = {name: data.draw(labels) for name in ["strata", "sample_weight", "covariates"]}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            table = scan(X, rs.surv(time, ~censored), **RESAMPLING, **options)
        except ValueError as error:
            # NumPy and pandas raise ValueError too, but their messages are no sentences.
            if not str(error).endswith("."):
                raise
            return
    assert len(table) == n_genes
    assert table["p"].isna().equals(table["p_family"].isna())
    assert table["p"].dropna().between(0, 1).all()
    assert table["p_family"].dropna().between(0.1, 1).all()
    assert table["n_resamples"].between(0, 9).all()


@both_scans
@pytest.mark.parametrize("n_genes", [0, 1])
@pytest.mark.parametrize("n", [4, 40])
@pytest.mark.parametrize("times", ["tied", "distinct"])
def test_the_smallest_scans(scan, n_genes, n, times):
    y = rs.surv(np.arange(n) * (times == "distinct") + 1, np.arange(n) < 20)
    table = scan(STUDY.X.iloc[:n, :n_genes], y, **RESAMPLING)
    assert len(table) == n_genes
    assert table.dtypes.equals(scan(STUDY.X, STUDY.y, **RESAMPLING).dtypes)


@both_scans
@pytest.mark.parametrize("name", ["n_bootstrap", "n_permutations", "random_state"])
@pytest.mark.parametrize("value", [-1, 1.5, np.nan, 10**30, "9"])
def test_bad_counts_are_named(scan, name, value):
    with pytest.raises(ValueError, match=name):
        scan(STUDY.X, STUDY.y, **RESAMPLING | {name: value})


@pytest.mark.parametrize(
    ("scan", "name", "value"),
    [
        *((rs.cutpoint_scan, "min_fraction", v) for v in [-0.1, 0.51, 20, np.nan, None, "a fifth"]),
        *((rs.cox_scan, "top_k", v) for v in [0, 2.5, None]),
        (rs.cutpoint_scan, "ties", "exact"),
        (rs.cutpoint_scan, "n_jobs", 0),
    ],
)
def test_bad_options_are_named(scan, name, value):
    with pytest.raises(ValueError, match=name):
        scan(STUDY.X, STUDY.y, **RESAMPLING, **{name: value})


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_long_resampling(python):
    # Each call would run for many times the fixture's limit.
    child = python("""
from itertools import product
from riskset.scan.chunks import Run
signal.signal(signal.SIGINT, signal.default_int_handler)
def announce(*arguments, map=Run.map):
    print("started")
    return map(*arguments)
Run.map, study = announce, simulate(400, 4000)
for scan, option, n_jobs in product(
    [rs.cox_scan, rs.cutpoint_scan], ["n_bootstrap", "n_permutations"], [1, 2]
):
    try:
        scan(study.X, study.y, n_jobs=n_jobs, **{option: 10**6})
    except KeyboardInterrupt:
        print("interrupted")
""")
    for _ in range(8):
        assert child.stdout.readline() == b"started\n"
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.1)
        child.send_signal(signal.SIGINT)
        assert child.stdout.readline() == b"interrupted\n"
    assert child.wait() == 0


def test_instruction_sets_agree_on_resampling(python):
    script = """
study = simulate(101, 70)
options = {"n_bootstrap": 37, "n_permutations": 19, "random_state": 0}
tables = [scan(study.X.round(1), study.y, **options) for scan in [rs.cox_scan, rs.cutpoint_scan]]
pickle.dump(tables, sys.stdout.buffer)
"""
    children = [python(script, RISKSET_SIMD=cap) for cap in ["", "avx2", "scalar"]]
    default, *capped = (pickle.loads(child.stdout.read()) for child in children)
    for tables in capped:
        for actual, expected in zip(tables, default, strict=True):
            pd.testing.assert_frame_equal(actual, expected, rtol=1e-9, atol=0)
