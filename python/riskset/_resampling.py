"""Folds and permutations, drawn from the core's seeded streams."""

import numbers
import secrets
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riskset import _core
from riskset._follow_up import FollowUp
from riskset._messages import require_count

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]
"""Training rows and held-out rows."""


def resolve_seed(random_state: Any) -> int:
    """A seed from an integer, a NumPy generator, or None for a fresh one."""
    if random_state is None:
        return secrets.randbits(32)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    if not isinstance(random_state, numbers.Integral) or not 0 <= int(random_state) < 2**32:
        raise ValueError(
            "random_state (--seed) must be a whole number from 0 to 2**32 - 1, "
            f"not {random_state!r}."
        )
    return int(random_state)


def make_splits(
    cv: Any, n_repeats: int, follow_up: FollowUp, groups: NDArray[np.uint32] | None, seed: int
) -> list[Split]:
    """Turn a number of folds, a scikit-learn splitter or a list of splits into splits.

    Our own folds share out the events and strata evenly, and keep each group together.
    """
    n_patients = len(follow_up.time)
    if isinstance(cv, numbers.Real | str) or cv is None:
        n_folds = require_count(cv, "cv", 2)
        follow_up.require_events(n_folds, f"{n_folds}-fold cross-validation")
        repeats = range(require_count(n_repeats, "n_repeats", 1, 1000))
        folds = (_deal(n_folds, follow_up, groups, seed, repeat) for repeat in repeats)
        return [
            (np.flatnonzero(fold != k), np.flatnonzero(fold == k))
            for fold in folds
            for k in range(n_folds)
        ]
    if hasattr(cv, "split"):
        named = {"groups": groups} if groups is not None else {}
        cv = seeded_splitter(cv, seed).split(np.empty((n_patients, 1)), follow_up.event, **named)
    splits = [(_rows(train, n_patients), _rows(test, n_patients)) for train, test in cv]
    unit = np.arange(n_patients) if groups is None else groups
    if not splits or any(np.isin(unit[test], unit[train]).any() for train, test in splits):
        raise ValueError("cv must give (train, test) pairs that share no patient and no group.")
    return splits


def seeded_splitter(cv: Any, seed: int) -> Any:
    """A copy that shuffles by this seed, if `cv` is a splitter that has none of its own."""
    if getattr(cv, "random_state", 0) is None:
        cv = copy(cv)
        cv.random_state = seed
    return cv


def permute_within(
    cells: NDArray[np.integer[Any]], groups: NDArray[np.uint32] | None, seed: int, replicate: int
) -> Rows:
    """A permutation that keeps each row in its cell, and swaps only whole groups of one size."""
    unit = np.arange(len(cells)) if groups is None else groups
    # A group that spans cells moves in parts.
    _, part, sizes = np.unique(
        cells.astype(np.int64) * len(cells) + unit, return_inverse=True, return_counts=True
    )
    draw = _core.shuffled(len(sizes), seed, for_folds=False, replicate=replicate)
    permutation = np.empty(len(cells), dtype=np.intp)
    permutation[np.lexsort((part, sizes[part], cells))] = np.lexsort(
        (draw[part], sizes[part], cells)
    )
    return permutation


def _deal(
    n_folds: int, follow_up: FollowUp, groups: NDArray[np.uint32] | None, seed: int, repeat: int
) -> Rows:
    """Deal shuffled patients (or groups) to the folds like cards, those with an event first."""
    unit = np.arange(len(follow_up.time)) if groups is None else groups
    has_event = np.bincount(unit, follow_up.event & follow_up.counted) > 0
    if has_event.sum() < n_folds:
        raise ValueError(
            f"Only {has_event.sum()} groups have an event, but {n_folds}-fold cross-validation "
            f"needs at least {n_folds}. Use fewer folds."
        )
    stratum = np.zeros(len(has_event), np.uint32)
    if follow_up.stratum is not None:
        np.maximum.at(stratum, unit, follow_up.stratum)
    draw = _core.shuffled(len(has_event), seed, for_folds=True, replicate=repeat)
    order = np.lexsort((draw, stratum, ~has_event))
    fold = np.empty(len(order), dtype=np.intp)
    fold[order] = np.arange(len(order)) % n_folds
    return fold[unit]


def _rows(selection: Any, n_patients: int) -> Rows:
    try:
        rows = np.arange(n_patients)[np.asarray(selection)]
    except IndexError:
        rows = np.arange(0)
    if rows.ndim != 1 or not rows.size:
        raise ValueError(
            f"Each part of a split in cv must list some rows, from 0 to {n_patients - 1}."
        )
    return rows
