"""Which status values mean that the event happened."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from riskset._messages import name_some
from riskset.io.cells import MISSING_NUMBER, is_number

EventValue = str | float | Iterable[str | float]

# These say nothing by themselves: in a column called 'censored', 1 may be either.
_FLAGS = dict.fromkeys(["1", "true", "t", "yes", "y"], True) | dict.fromkeys(
    ["0", "false", "f", "no", "n"], False
)
_WORDS = dict.fromkeys(["dead", "deceased", "died", "death", "event"], True) | dict.fromkeys(
    ["alive", "living", "censored"], False
)
_REVERSED_NAME = re.compile("cens|alive|living", re.I)
_CODE_AND_LABEL = re.compile(r"(\d+)\s*:\s*(.+)")


def read_status(cells: pd.Series, event_value: EventValue | None) -> pd.Series:
    """Return 1 for an event, 0 for censoring and NaN for a gap."""
    values = sorted(cell for cell in set(cells) if cell.lower() not in MISSING_NUMBER)
    if event_value is None:
        meanings = _usual_meanings(values, cells.name)
    else:
        meanings = _given_meanings(values, cells.name, event_value)
    return pd.Series([meanings.get(cell, np.nan) for cell in cells], cells.index, dtype=float)


def _usual_meanings(values: list[str], column: str) -> dict[str, bool]:
    known = _WORDS if _REVERSED_NAME.search(column) else _WORDS | _FLAGS
    meanings = {}
    for value in values:
        readings = {known[form] for form in _forms(value) if form in known}
        if len(readings) != 1:
            raise ValueError(
                f"The status column {column!r} has the values {name_some(values, 10)}, and it is "
                f"not clear whether {value!r} is an event. Say which values are with "
                "`event_value` (--event-value), or name another column with `event` (--event)."
            )
        meanings[value] = readings.pop()
    return meanings


def _given_meanings(values: list[str], column: str, given: EventValue) -> dict[str, bool]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    wanted = {_plain(str(value)) for value in listed}
    absent = wanted.difference(*map(_forms, values))
    if absent or not wanted:
        raise ValueError(
            f"`event_value` (--event-value) gives {name_some(sorted(absent)) or 'nothing'}, but "
            f"the status column {column!r} has {name_some(values, 10)}. Choose among those."
        )
    return {value: not wanted.isdisjoint(_forms(value)) for value in values}


def _forms(value: str) -> set[str]:
    """'1:DECEASED' also answers to '1' and to 'deceased'."""
    match = _CODE_AND_LABEL.fullmatch(value)
    return set(map(_plain, (value, *match.groups()) if match else [value]))


def _plain(value: str) -> str:
    value = value.strip().lower()
    return f"{float(value.replace(',', '.')):.15g}" if is_number(value) else value
