"""The outcome as the core takes it: with weights, strata and offsets, checked and sorted."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskset import _core
from riskset._matrix import GeneMatrix
from riskset._messages import count, name_some
from riskset.outcome import split_outcome

Ties = Literal["efron", "breslow"]

MIN_EVENTS = 4
"""No model is fitted on fewer events."""


@dataclass(frozen=True, eq=False)
class FollowUp:
    time: NDArray[np.float64]
    event: NDArray[np.bool_]
    weight: NDArray[np.float64] | None
    stratum: NDArray[np.uint32] | None
    strata: pd.Index | None
    """The label of each code in `stratum`."""
    offset: NDArray[np.float64] | None
    sorted: _core.Outcome

    @classmethod
    def of(
        cls,
        y: Any,
        patients: GeneMatrix | None = None,
        *,
        sample_weight: Any = None,
        strata: Any = None,
        offset: Any = None,
    ) -> Self:
        """Check the parts against each other, and against `patients` if there is a matrix."""
        time, event = split_outcome(y, None if patients is None else patients.samples)
        if patients is None:
            patients = GeneMatrix.nameless(len(time))
        weight = per_patient(sample_weight, patients, "sample_weight", lowest=0)
        offset = per_patient(offset, patients, "offset")
        stratum, labels = (
            (None, None) if strata is None else code_labels(strata, patients, "strata")
        )
        outcome = _core.Outcome(time, event, weight, stratum, offset)
        return cls(time, event, weight, stratum, labels, offset, outcome)

    @property
    def counted(self) -> NDArray[np.bool_]:
        """Which patients have any weight."""
        return np.ones(len(self.time), bool) if self.weight is None else self.weight > 0

    @property
    def n_events(self) -> int:
        return int(np.count_nonzero(self.event & self.counted))

    def require_events(self, needed: int, purpose: str, remedy: str = "") -> None:
        needed = max(needed, MIN_EVENTS)
        if self.n_events < needed:
            raise ValueError(
                f"Found {count(self.n_events, 'event')} among {count(len(self.time), 'patient')}, "
                f"but {purpose} needs at least {needed}. "
                + (remedy or "Check that 1 marks the event, or use an endpoint with more events.")
            )


def code_labels(
    labels: Any, patients: GeneMatrix, what: str
) -> tuple[NDArray[np.uint32], pd.Index]:
    """Number the distinct labels in order. The columns of a DataFrame are crossed."""
    labels = patients.align(labels, what)
    table = pd.DataFrame(labels)
    if (gaps := table.isna().any(axis=1).to_numpy()).any():
        raise ValueError(
            f"{what} is missing for {count(int(gaps.sum()), 'patient')}: "
            f"{name_some(patients.samples[gaps])}. Give them a label, or drop them."
        )
    index = pd.Index(table.iloc[:, 0]) if table.shape[1] == 1 else pd.MultiIndex.from_frame(table)
    codes, distinct = index.factorize(sort=True)
    return codes.astype(np.uint32), pd.Index(list(distinct), tupleize_cols=False)


def per_patient(values: Any, patients: GeneMatrix, what: str, lowest: float = -np.inf) -> Any:
    """One finite number a patient, in their order; None stays None."""
    if values is None:
        return None
    numbers = np.require(patients.align(values, what), np.float64, ["C", "A"])
    if numbers.ndim != 1:
        raise ValueError(f"{what} must be one-dimensional.")
    if (bad := ~np.isfinite(numbers) | (numbers < lowest)).any():
        raise ValueError(
            f"{what} is missing, infinite{' or negative' if lowest == 0 else ''} for "
            f"{name_some(patients.samples[bad])}. Correct or drop these rows."
        )
    return numbers
