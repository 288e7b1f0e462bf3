import numpy as np
import pandas as pd
import pytest

import riskset as rs

TIME = pd.Series([5.0, 0.0, 2.5], ["a", "b", "c"])
EVENT = pd.Series([1, 0, 1], ["a", "b", "c"])


@pytest.mark.parametrize("dtype", [int, float, bool, object, "Int64", "boolean", "category"])
def test_layout_is_event_then_time(dtype):
    y = rs.surv(TIME, EVENT.astype(dtype))
    assert y.dtype == np.dtype([("event", bool), ("time", float)])
    assert y.tolist() == [(True, 5.0), (False, 0.0), (True, 2.5)]


def test_index_aligns_series_by_name():
    assert rs.surv(TIME, EVENT[::-1], index=["c", "b"]).tolist() == [(True, 2.5), (False, 0.0)]


@pytest.mark.parametrize(
    ("time", "event", "index", "message"),
    [
        (TIME, EVENT[::-1], None, "different indexes"),
        (TIME, EVENT, ["a", "z"], "lacks 1 sample: 'z'"),
        (pd.concat([TIME, TIME[:1]]), EVENT, TIME.index, "repeats the ids 'a'"),
        (TIME - 1, EVENT, None, "negative follow-up time for 1 patient: 'b'"),
        (TIME.replace(2.5, np.nan), EVENT, None, "missing or infinite.*'c'"),
        (TIME.replace(2.5, np.inf), EVENT, None, "missing or infinite.*'c'"),
        (TIME, EVENT + 1, None, "neither 0 nor 1 for 2 patients: 'a', 'c'"),
        (TIME, pd.array([1, None, 0], "Int64"), None, "neither 0 nor 1.*'b'"),
        (TIME, ["Dead", "Alive", "Dead"], None, "'Dead', 'Alive'"),
        (pd.to_timedelta([1, 2, 3], "D"), EVENT, None, "dates or durations"),
        ([1, 2], [1, 0, 1], None, "2 values but event has 3"),
        ([1, 2], [1, 0], ["a"], "index has 1 id"),
        ([[1, 2]], [1, 0], None, "one-dimensional"),
    ],
)
def test_mistakes_are_named(time, event, index, message):
    with pytest.raises(ValueError, match=message):
        rs.surv(time, event, index)


def test_fields_are_read_by_position():
    theirs = np.array([(True, 5), (False, 0), (True, 2)], [("status", "?"), ("days", "i4")])
    assert rs.kaplan_meier(theirs).table.equals(rs.kaplan_meier(rs.surv([5, 0, 2], EVENT)).table)


@pytest.mark.parametrize(
    "y", [None, TIME, np.ones((3, 2)), np.ones(3, [("time", float), ("event", bool)])]
)
def test_other_outcomes_point_to_surv(y):
    with pytest.raises(ValueError, match=r"riskset\.surv"):
        rs.kaplan_meier(y)


def test_a_transposed_matrix_is_noticed():
    with pytest.raises(ValueError, match="patients x genes"):
        rs.cox_scan(np.ones((10, 3)), rs.surv(TIME, EVENT))
