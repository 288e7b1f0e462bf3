"""Dropping unusable genes, and filling the gaps of the rest."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from riskset._matrix import FittedGenes, GeneMatrix


class GeneFilter(TransformerMixin, BaseEstimator):
    """Drop genes with many gaps or hardly any expression, and fill gaps with training medians.

    Parameters
    ----------
    max_missing
        Drop a gene that is missing or infinite in more than this share of patients.
    min_expressed
        Drop a gene unless more than this share of its values lie above its lowest one. A gene
        that is zero in nearly everyone would otherwise enter a model on a few patients.

    Attributes
    ----------
    status_
        For each gene: `kept`, `filled` (kept, with gaps), `gaps` or `unexpressed`.
    """

    uses_outcome = False
    """Lets a permutation test fit this step once a fold."""

    def __init__(
        self, *, max_missing: float = 0.2, min_expressed: float = 0.2, n_jobs: int | None = None
    ) -> None:
        self.max_missing = max_missing
        self.min_expressed = min_expressed
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        if not (0 <= self.max_missing < 1 and 0 <= self.min_expressed < 1):
            raise ValueError("max_missing and min_expressed must be at least 0 and less than 1.")
        matrix = GeneMatrix.of(X)
        self._genes = FittedGenes.of(matrix)
        self.n_features_in_ = len(matrix.genes)
        self._missing, expressed, self._medians = matrix.profile(self.n_jobs)
        self._has_gaps = self._missing > self.max_missing
        self._is_kept = ~self._has_gaps & (expressed > self.min_expressed)
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        matrix, kept = GeneMatrix.of(X), self.get_support(indices=True)
        columns = self._genes.locate(matrix, kept)
        values = matrix.filled(columns, self._medians[kept])
        if not matrix.is_named:
            return values
        return pd.DataFrame(values, matrix.samples, matrix.genes[columns], copy=False)

    @property
    def status_(self) -> pd.Series:
        reasons = [self._has_gaps, ~self._is_kept, self._missing > 0]
        status = np.select(reasons, ["gaps", "unexpressed", "filled"], "kept")
        return pd.Series(status, self._genes.names, name="status")

    def get_support(self, indices: bool = False) -> NDArray[Any]:
        """Which genes are kept: a mask, or their positions."""
        check_is_fitted(self)
        return np.flatnonzero(self._is_kept) if indices else self._is_kept.copy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        support = self.get_support()
        names = self._genes.names if input_features is None else input_features
        return np.asarray(names, dtype=object)[support]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
