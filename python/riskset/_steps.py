"""Looking inside scikit-learn pipelines and searches."""

from inspect import signature
from typing import Any


def flatten(estimator: Any) -> list[Any]:
    """The steps of an estimator, however its pipelines are nested."""
    if hasattr(estimator, "steps"):
        return [step for _, inner in estimator.steps for step in flatten(inner)]
    return [] if estimator is None or isinstance(estimator, str) else [estimator]


def takes(method: Any, name: str) -> bool:
    return name in signature(method).parameters


def splits_by_group(step: Any) -> bool:
    """Whether this is a search whose folds are drawn by group. Its `fit` hides that parameter."""
    return "Group" in type(getattr(step, "cv", None)).__name__
