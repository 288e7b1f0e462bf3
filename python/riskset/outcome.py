"""The survival outcome: an event flag and a follow-up time for each patient."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from riskset._messages import count, name_some

Outcome = NDArray[np.void]
"""A structured array with the fields `event` (bool) and `time` (float)."""

_FIELDS = np.dtype([("event", np.bool_), ("time", np.float64)])


def surv(time: ArrayLike, event: ArrayLike, index: ArrayLike | None = None) -> Outcome:
    """Build the outcome `y` that every model takes.

    Parameters
    ----------
    time
        Follow-up time, zero or more, in any unit.
    event
        1 or True where the event was seen, 0 or False where the patient was censored.
    index
        Sample ids, usually `X.index`. The outcome carries no ids, so this puts Series in
        the order of X by name.

    Returns
    -------
    A structured array `(event, time)`, as in scikit-survival.
    """
    ids = None if index is None else pd.Index(index)
    if ids is None:
        ids = _shared_index(time, event)
    times = _as_numbers(align(time, ids, "time"), "time", "Give follow-up times as numbers.")
    events = _as_numbers(align(event, ids, "event"), "event", "Use 1 for an event, 0 if censored.")
    if len(times) != len(events):
        raise ValueError(f"time has {len(times)} values but event has {len(events)}.")
    if ids is not None and len(ids) != len(times):
        raise ValueError(f"index has {len(ids)} ids but time has {len(times)} values.")
    check_follow_up(times, events, ids)
    y = np.empty(len(times), dtype=_FIELDS)
    y["event"], y["time"] = events, times
    return y


def split_outcome(
    y: Any, samples: pd.Index | None = None
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the checked times and events of `y`, whose two fields are read by position."""
    fields = y.dtype.names if isinstance(y, np.ndarray) and y.ndim == 1 else None
    if fields is None or len(fields) != 2 or y.dtype[0] != np.bool_:
        raise ValueError(
            "y must be a structured array of (event, time) with a boolean event. "
            "Build it with riskset.surv(time, event)."
        )
    if samples is not None and len(y) != len(samples):
        raise ValueError(
            f"X has {count(len(samples), 'row')} but y has {count(len(y), 'patient')}. "
            "X must be patients x genes."
        )
    time = y[fields[1]].astype(np.float64)
    event = y[fields[0]].copy()
    check_follow_up(time, event, samples)
    return time, event


def check_follow_up(time: NDArray[np.float64], event: NDArray[Any], ids: pd.Index | None) -> None:
    """Refuse missing or negative times and unknown statuses, naming the patients."""
    for bad, problem in [
        (~np.isfinite(time), "a missing or infinite follow-up time"),
        (time < 0, "a negative follow-up time"),
        (event.astype(bool) != event, "an event that is neither 0 nor 1"),
    ]:
        if bad.any():
            rows = np.flatnonzero(bad)
            where = f"rows {name_some(rows)}" if ids is None else name_some(ids[rows])
            raise ValueError(
                f"Found {problem} for {count(len(rows), 'patient')}: {where}. "
                "Correct or drop these rows."
            )


def as_horizons(times: ArrayLike) -> NDArray[np.float64]:
    """One time or several, at which survival is wanted."""
    horizons = np.atleast_1d(np.asarray(times, dtype=np.float64))
    if horizons.ndim != 1 or not (horizons >= 0).all():
        raise ValueError("times must be a number or a list of numbers, none negative or missing.")
    return horizons


def align(values: Any, ids: pd.Index | None, what: str) -> Any:
    """Put a Series or DataFrame in the order of `ids`; anything else is taken by position."""
    if ids is None or not isinstance(values, pd.Series | pd.DataFrame) or values.index.equals(ids):
        return values
    if values.index.has_duplicates:
        repeated = values.index[values.index.duplicated()].unique()
        raise ValueError(f"{what} repeats the ids {name_some(repeated)}. Keep one row for each.")
    absent = ids.difference(values.index, sort=False)
    if len(absent):
        raise ValueError(
            f"{what} lacks {count(len(absent), 'sample')}: {name_some(absent)}. Samples are "
            f"matched by name, and its ids look like {name_some(values.index[:2])}."
        )
    return values.loc[ids]


def _shared_index(time: Any, event: Any) -> pd.Index | None:
    indexes = [values.index for values in (time, event) if isinstance(values, pd.Series)]
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
        raise ValueError(
            "time and event are Series with different indexes. "
            "Pass index=X.index to match them by name."
        )
    return indexes[0] if indexes else None


def _as_numbers(values: Any, what: str, remedy: str) -> NDArray[np.float64]:
    if np.ndim(values) != 1:
        raise ValueError(f"{what} must be one-dimensional, with one value for each patient.")
    series = pd.Series(values)
    if series.dtype.kind in "mM":
        raise ValueError(f"{what} holds dates or durations. {remedy}")
    try:
        return series.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise ValueError(f"{what} has the values {name_some(series.unique())}. {remedy}") from None
