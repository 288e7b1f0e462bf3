"""Nested cross-validation of any estimator."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import FitFailedWarning

from riskset._covariates import covariate_table
from riskset._follow_up import FollowUp, code_labels
from riskset._groups import assign_groups
from riskset._matrix import GeneMatrix
from riskset._messages import require_count
from riskset._parallel import parallel_map
from riskset._resampling import Split, make_splits, resolve_seed, seeded_splitter
from riskset._runtime import progress_bar
from riskset._steps import flatten, splits_by_group, takes
from riskset.outcome import Outcome
from riskset.validation.fold import Scored, Study, pooled_c_index, run_fold
from riskset.validation.permutation import permutation_test

MIN_EVENTS = 10
N_REPEATS = 3
N_PERMUTATIONS = 99


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """What `validate` found. Every figure is from held-out patients.

    Attributes
    ----------
    c_index
        Harrell's C over the pairs within each fold, in all repeats.
    p_permutation
        How often the genes-only analysis does as well on shuffled outcomes; None if not tested.
    c_index_tested, null_c_indices
        What that test compared: the genes-only C-index in the first repeat, and each permutation's.
    folds
        For each `repeat` and `fold`: its held-out `patients` and `events`, `c_index` and `status`.
    predictions
        For each held-out sample in each `repeat`: its `fold`, `time`, `event`, `risk`, and
        `group` by the median of that fold's training patients. Risks compare within a fold
        only, and a fold whose model has no terms gives no groups.
    seed
        The `random_state` that repeats this run.
    """

    c_index: float
    p_permutation: float | None
    c_index_tested: float | None
    null_c_indices: NDArray[np.float64]
    folds: pd.DataFrame
    predictions: pd.DataFrame
    seed: int

    def __repr__(self) -> str:
        p = "not computed" if self.p_permutation is None else f"{self.p_permutation:.3g}"
        return f"<Validation: held-out C-index {self.c_index:.3f}, permutation p {p}>"


def validate(
    estimator: Any,
    X: Any,
    y: Outcome,
    *,
    covariates: Any = None,
    strata: Any = None,
    groups: Any = None,
    cv: Any = 5,
    n_repeats: int = N_REPEATS,
    n_permutations: int = N_PERMUTATIONS,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> Validation:
    """Refit an estimator or Pipeline, tuning and all, in each fold, and score those held out.

    Parameters
    ----------
    estimator
        Anything with `fit(X, y)` and a `predict(X)` for which higher means worse.
    covariates, strata, groups
        Passed to each step whose `fit` or `predict` has a parameter of that name. Gaps in the
        covariates are filled inside each fold. Pairs are compared within strata, and the rows of
        a group, such as samples of one patient, stay in one fold.
    cv, n_repeats
        The number of event-stratified folds, and how often they are drawn. `cv` may also be a
        scikit-learn splitter or a list of (train, test) rows.
    n_permutations
        How often, at most, to shuffle the outcome and repeat the first repeat; 0 skips the test.
    random_state
        Seeds the folds, the permutations and every step whose own `random_state` is None.
    """
    n_permutations = require_count(n_permutations, "n_permutations", 0, 10**6)
    seed = resolve_seed(random_state)
    matrix = GeneMatrix.of(X)
    follow_up = FollowUp.of(y, matrix, strata=strata)
    follow_up.require_events(MIN_EVENTS, "nested cross-validation")
    table = covariate_table(covariates, matrix)
    group = None if groups is None else code_labels(groups, matrix, "groups")[0]
    study = Study(_seeded_steps(estimator, table, seed), matrix, y, table, follow_up.stratum, group)
    _refuse_blind_searches(study)

    repeats = _into_repeats(make_splits(cv, n_repeats, follow_up, group, seed))
    results = _cross_validate(study, [split for repeat in repeats for split in repeat], n_jobs)
    p, tested, null = None, None, np.empty(0)
    if n_permutations:
        # Shuffling the outcome is no null for covariates that do predict it, so they stay out.
        genes_only = replace(study, covariates=table[[]])
        first = _cross_validate(genes_only, repeats[0], n_jobs) if table.shape[1] else results
        tested = pooled_c_index(first[: len(repeats[0])])
        p, null = permutation_test(genes_only, repeats[0], tested, n_permutations, seed, n_jobs)
    folds, predictions = _tabulate(repeats, results, matrix.samples, follow_up)
    return Validation(pooled_c_index(results), p, tested, null, folds, predictions, seed)


def _seeded_steps(estimator: Any, covariates: pd.DataFrame, seed: int) -> list[Any]:
    steps = [clone(step, safe=False) for step in flatten(estimator)]
    if not steps or not hasattr(steps[-1], "predict"):
        raise ValueError(
            "The estimator, or its last step, needs a predict method that gives risks."
        )
    if covariates.shape[1] and not any(takes(step.fit, "covariates") for step in steps):
        raise ValueError(
            "No step of the estimator takes `covariates` in its fit, so they would be ignored. "
            "Use a riskset model as the last step, or leave them out."
        )
    for step in filter(lambda step: hasattr(step, "get_params"), steps):
        if hasattr(step, "cv"):
            step.set_params(cv=seeded_splitter(step.cv, seed))
        unseeded = [
            k for k, v in step.get_params().items() if v is None and k.endswith("random_state")
        ]
        step.set_params(**dict.fromkeys(unseeded, seed))
    return steps


def _refuse_blind_searches(study: Study) -> None:
    """A search passes on nothing but X and y, and groups if its splitter asks for them."""
    for search in filter(
        lambda step: hasattr(step, "estimator") and hasattr(step, "cv"), study.steps
    ):
        name = type(search).__name__
        if study.groups is not None and not splits_by_group(search):
            raise ValueError(
                f"{name} would split groups between its folds. Give it cv=GroupKFold()."
            )
        if study.strata is not None and any(
            takes(s.fit, "strata") for s in flatten(search.estimator)
        ):
            raise ValueError(
                f"{name} cannot pass `strata` to its model. Use CoxNet, which tunes itself."
            )


def _into_repeats(splits: list[Split]) -> list[list[Split]]:
    """A new repeat starts when a patient is held out again."""
    repeats: list[list[Split]] = [[]]
    seen: set[int] = set()
    for split in splits:
        if not seen.isdisjoint(split[1].tolist()):
            repeats.append([])
            seen.clear()
        repeats[-1].append(split)
        seen.update(split[1].tolist())
    return repeats


def _cross_validate(
    study: Study, splits: list[Split], n_jobs: int | None
) -> list[Scored | Exception]:
    results: list[Scored | Exception] = []
    with progress_bar("Cross-validation", "fold", len(splits)) as bar:
        for result in parallel_map(run_fold, study, [(split, [None]) for split in splits], n_jobs):
            results += result
            bar.update()
    failures = [result for result in results if isinstance(result, Exception)]
    if 2 * len(failures) >= len(results):
        raise failures[0]
    if failures:
        message = f"{len(failures)} of {len(results)} folds failed and are left out: {failures[0]}"
        warnings.warn(message, FitFailedWarning, stacklevel=3)
    if np.isnan(pooled_c_index(results)):
        raise ValueError("No fold holds out two comparable patients. Use fewer folds or strata.")
    return results


def _tabulate(
    repeats: list[list[Split]],
    results: list[Scored | Exception],
    samples: pd.Index,
    follow_up: FollowUp,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    places = [
        ({"repeat": r, "fold": k}, test)
        for r, repeat in enumerate(repeats)
        for k, (_, test) in enumerate(repeat)
    ]
    folds, predictions = [], []
    for (place, test), result in zip(places, results, strict=True):
        outcome = {"time": follow_up.time[test], "event": follow_up.event[test]}
        status = "ok" if isinstance(result, Scored) else f"failed: {result}"
        counts = {"patients": len(test), "events": outcome["event"].sum()}
        folds.append({**place, **counts, "c_index": pooled_c_index([result]), "status": status})
        if isinstance(result, Scored):
            # A model that gives everyone the same risk has no groups.
            placed = np.where(np.isnan(result.cutoff), np.nan, result.risk)
            scores = {"risk": result.risk, "group": assign_groups(placed, [result.cutoff])}
            predictions.append(pd.DataFrame({**place, **outcome, **scores}, test))
    table = pd.concat(predictions).rename_axis("row").sort_values(["repeat", "row"])
    return pd.DataFrame(folds), table.set_axis(
        samples[table.index].to_flat_index().rename("sample")
    )
