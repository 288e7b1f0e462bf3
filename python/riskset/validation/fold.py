"""One outer fold: fitting a whole pipeline on its training patients, and scoring the others."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from riskset._covariates import CovariateFilling
from riskset._follow_up import FollowUp
from riskset._groups import percentile_cutoffs
from riskset._matrix import GeneMatrix
from riskset._resampling import Rows, Split
from riskset._steps import splits_by_group, takes
from riskset.metrics.concordance import Pairs, count_pairs
from riskset.models.base import LinearCoxModel
from riskset.outcome import Outcome

# What a fit raises when this resample, rather than the program, is at fault.
FIT_ERRORS = (ValueError, ArithmeticError)


@dataclass(frozen=True, eq=False)
class Study:
    """An estimator and all that it is validated on."""

    steps: list[Any]
    matrix: GeneMatrix
    y: Outcome
    covariates: pd.DataFrame
    strata: NDArray[np.uint32] | None
    groups: NDArray[np.uint32] | None


class Scored(NamedTuple):
    """The held-out patients' risks, and the training patients' median; NaN if all are equal."""

    risk: NDArray[np.float64]
    cutoff: float
    pairs: Pairs


class Fold:
    """Runs the leading steps that ignore the outcome once, and the rest for each outcome."""

    def __init__(self, study: Study, split: Split) -> None:
        self.study = study
        self.train, self.test = split
        filled = CovariateFilling.learn(study.covariates, self.train).apply(study.covariates)
        self.beside = {
            name: [None if values is None else values.take(rows, axis=0) for rows in split]
            for name, values in [
                ("covariates", filled if filled.shape[1] else None),
                ("strata", study.strata),
                ("groups", study.groups),
            ]
        }
        self.steps = list(study.steps)
        self.parts = [study.matrix.take(rows) for rows in split]
        while len(self.steps) > 1 and not getattr(self.steps[0], "uses_outcome", True):
            self.parts = self._transform(self.steps.pop(0), self.parts, None)
        if isinstance(self.steps[0], LinearCoxModel):
            self.parts = [GeneMatrix.of(part) for part in self.parts]

    def run(self, permutation: Rows | None = None) -> Scored:
        """Fit and score, on the real outcome or on a permutation of it."""
        y = self.study.y if permutation is None else self.study.y[permutation]
        parts = self.parts
        for step in self.steps[:-1]:
            parts = self._transform(step, parts, y[self.train])
        model = clone(self.steps[-1], safe=False)
        model.fit(parts[0], y[self.train], **self._fit_arguments(model))

        risk = self._predict(model, parts, 1)
        cutoff = np.nan
        if permutation is None and np.ptp(training_risk := self._predict(model, parts, 0)):
            [cutoff] = percentile_cutoffs(training_risk, [50])
        held_out = FollowUp.of(y[self.test], strata=self.beside["strata"][1])
        return Scored(risk, float(cutoff), count_pairs(held_out, risk))

    def _transform(self, step: Any, parts: list[Any], y: Outcome | None) -> list[Any]:
        step, (train, test) = clone(step, safe=False), parts
        arguments = self._fit_arguments(step)
        if hasattr(step, "fit_transform"):
            return [step.fit_transform(train, y, **arguments), step.transform(test)]
        return [step.fit(train, y, **arguments).transform(train), step.transform(test)]

    def _predict(self, model: Any, parts: list[Any], side: int) -> NDArray[np.float64]:
        risk = model.predict(parts[side], **self._arguments(model.predict, side))
        return np.asarray(risk, dtype=np.float64).ravel()

    def _fit_arguments(self, step: Any) -> dict[str, Any]:
        by_group = {"groups": self.beside["groups"][0]} if splits_by_group(step) else {}
        return self._arguments(step.fit, 0) | by_group

    def _arguments(self, method: Any, side: int) -> dict[str, Any]:
        """What travels beside X and this method asks for: of training (0) or held-out (1) rows."""
        return {
            name: sides[side]
            for name, sides in self.beside.items()
            if sides[side] is not None and takes(method, name)
        }


def run_fold(
    study: Study, split: Split, permutations: list[Rows | None]
) -> list[Scored | Exception]:
    """A task for a worker. A failure is returned, so that one resample does not end the run."""
    try:
        fold = Fold(study, split)
    except FIT_ERRORS as error:
        return [error] * len(permutations)
    results: list[Scored | Exception] = []
    for permutation in permutations:
        try:
            results.append(fold.run(permutation))
        except FIT_ERRORS as error:
            results.append(error.with_traceback(None))
    return results


def pooled_c_index(results: Any) -> float:
    """Harrell's C over pairs within folds, since the scores of different folds share no scale."""
    pairs = [result.pairs for result in results if isinstance(result, Scored)]
    comparable = sum(pair.comparable for pair in pairs)
    return sum(pair.concordant for pair in pairs) / comparable if comparable else np.nan
