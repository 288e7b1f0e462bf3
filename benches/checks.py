"""Measured agreement between answers."""

from dataclasses import dataclass

import numpy as np

from simulate import Arrays


@dataclass(frozen=True)
class Check:
    """A measured discrepancy and its limit. Without a limit it is only reported."""

    what: str
    value: float
    limit: float | None = None

    @property
    def passed(self) -> bool:
        return self.limit is None or self.value <= self.limit

    def __str__(self) -> str:
        verdict = "" if self.passed else f" **FAILS** (limit {self.limit:g})"
        shown = f"{self.value:.1e}" if 0 < self.value < 0.01 else f"{self.value:.3g}"
        return f"{self.what} {shown}{verdict}"


def agree(ours: Arrays, theirs: Arrays, limit: float) -> Check:
    """The largest difference in any part of two answers. A missing value fails."""
    shapes = [{name: part.shape for name, part in answer.items()} for answer in (ours, theirs)]
    gap = np.inf
    if shapes[0] == shapes[1]:
        gap = np.max([np.abs(ours[name] - theirs[name]).max() for name in ours])
    return Check(f"{', '.join(ours)} within", float(gap), limit)
