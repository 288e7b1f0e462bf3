"""A fitted model reduced to what prediction needs."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskset._baseline import BaselineHazard
from riskset._covariates import CovariateCoding, CovariateFilling, covariate_table
from riskset._groups import assign_groups, percentile_cutoffs
from riskset._matrix import GeneMatrix
from riskset._messages import count
from riskset._steps import flatten
from riskset.io import Transform, write_text
from riskset.io.transform import universe_of
from riskset.outcome import as_horizons
from riskset.signature import file
from riskset.signature.new_cohort import (
    check_covariates,
    find_unscorable,
    read_genes,
    refuse_drift,
    rescale_to_training,
)


@dataclass(frozen=True, eq=False, repr=False)
class Signature:
    """risk = sum of coef x value, over genes and covariate terms, minus `center`.

    Attributes
    ----------
    genes
        By gene: its `coef`, and its training `mean`, `sd` and `median`, after the transform.
    cutoffs
        Between the risk groups. A risk equal to a cut-off is in the lower group.
    transform, universe
        What is done to raw values first and, for counts per million, the genes that are summed.
    """

    genes: pd.DataFrame
    center: float
    cutoffs: tuple[float, ...]
    gene_score_sd: float
    filling: CovariateFilling
    coding: CovariateCoding
    covariate_coef: pd.Series
    baseline: BaselineHazard | None
    ties: str
    method: str
    transform: Transform = "none"
    time_unit: str | None = None
    universe: tuple[str, ...] = field(default=())

    @classmethod
    def from_model(
        cls,
        estimator: Any,
        X: pd.DataFrame,
        *,
        covariates: Any = None,
        time_unit: str | None = None,
    ) -> Self:
        """Freeze a fitted riskset model, or a Pipeline that only selects genes or fills gaps first.

        `X` and `covariates` are the training data. The groups are split at their median risk,
        and the transform is the one that `read_cohort` noted on X.
        """
        estimator = getattr(estimator, "best_estimator_", estimator)
        model, names = _last_step(estimator, X)
        used = np.flatnonzero(model.coef_)
        values = X[names[used]].astype(np.float64).replace([np.inf, -np.inf], np.nan)
        median = values.median()
        values = values.fillna(median)
        genes = {"coef": model.coef_[used], "mean": values.mean(), "sd": values.std(ddof=0)}
        table = covariate_table(covariates, GeneMatrix.of(values))
        coding, transform = model.covariate_coding_, X.attrs.get("transform", "none")
        filling = CovariateFilling.learn(table[list(coding.levels)], keep=coding.levels)
        signature = cls(
            genes=pd.DataFrame({**genes, "median": median}).rename(index=str).rename_axis("gene"),
            center=model.center_,
            cutoffs=(0.0,),
            gene_score_sd=float(np.std(values.to_numpy() @ model.coef_[used])),
            filling=filling,
            coding=coding,
            covariate_coef=model.covariate_coef_,
            baseline=model.baselines_[0] if model.has_one_baseline_ else None,
            ties=model.ties,
            method=type(model).__name__,
            transform=transform,
            time_unit=time_unit,
            universe=universe_of(X),
        )
        risk = signature._risk_of(values, table)
        beside = {"covariates": filling.apply(table)} if coding.levels else {}
        if not np.allclose(risk, estimator.predict(X, **beside), rtol=0, atol=1e-6):
            raise ValueError(
                "The estimator's risks are not a weighted sum of X's own columns, so it cannot be "
                "frozen. Steps before the model may select genes or fill gaps, "
                "but not rescale them."
            )
        return replace(signature, cutoffs=tuple(percentile_cutoffs(risk, [50]).tolist()))

    def predict(
        self,
        X: Any,
        *,
        covariates: Any = None,
        transform: Transform | None = None,
        rescale: Literal["cohort"] | None = None,
        check_drift: bool = True,
    ) -> pd.Series:
        """Each sample's risk: higher is worse, 0 is the training mean, and NaN is unknown.

        Parameters
        ----------
        X
            Samples x genes, matched by name: raw values as in the training file, or the `X` of a
            cohort, which is transformed already.
        transform
            What X needs, if not what the training data got: "none" for values logged by hand.
        rescale
            "cohort" gives each gene its training mean and spread, for another platform or scale.
            Each risk then depends on the other samples.
        check_drift
            Refuse values that are far from the training data's.
        """
        if rescale not in (None, "cohort"):
            raise ValueError(
                f"`rescale` (--rescale) must be 'cohort' or left out, not {rescale!r}."
            )
        values = read_genes(
            self, X, transform, is_other_scale=rescale is not None, check=check_drift
        )
        if rescale:
            values = rescale_to_training(self.genes, values)
        elif check_drift:
            refuse_drift(self, values)
        table = covariate_table(covariates, GeneMatrix.of(values))
        check_covariates(self, table, check_drift=check_drift)
        is_unscorable = find_unscorable(self.genes, values, check_drift=check_drift)
        return self._risk_of(values, table).mask(is_unscorable.to_numpy())

    def assign_groups(self, risk: pd.Series) -> pd.Series:
        """The risk group for each risk from `predict`."""
        risk = pd.Series(risk)
        return pd.Series(assign_groups(risk, self.cutoffs), risk.index, name="group")

    def survival(self, risk: pd.Series, times: ArrayLike) -> pd.DataFrame:
        """The chance of surviving past each time, for each risk; missing beyond follow-up."""
        if self.baseline is None:
            raise ValueError(
                "The model was fitted with strata or an offset, so it has no single curve."
            )
        risk, times = pd.Series(risk), as_horizons(times)
        survival = self.baseline.survival(risk.to_numpy(dtype=np.float64), times)
        return pd.DataFrame(survival, risk.index, pd.Index(times, name="time"))

    def save(self, path: str | Path) -> None:
        """Write the JSON file that `load` reads."""
        write_text(path, file.dump(self))

    def __repr__(self) -> str:
        return f"<Signature: {count(len(self.genes), 'gene')} from {self.method}>"

    def _risk_of(self, values: pd.DataFrame, table: pd.DataFrame) -> pd.Series:
        """The formula alone, unchecked: `values` holds the genes in order, transformed."""
        matrix, columns = GeneMatrix.of(values), np.arange(len(self.genes))
        coded = self.coding.encode(self.filling.apply(table))
        matrix = replace(matrix, values=matrix.filled(columns, self.genes["median"].to_numpy()))
        coef, covariate_coef = self.genes["coef"].to_numpy(), self.covariate_coef.to_numpy()
        risk = matrix.linear_score(columns, coef, coded, covariate_coef)
        return pd.Series(risk - self.center, values.index, name="risk")


def load(path: str | Path) -> Signature:
    """Read a signature that `Signature.save` or `riskset run` wrote."""
    return Signature(**file.read(path))


def _last_step(estimator: Any, X: Any) -> tuple[Any, pd.Index]:
    """The model, and the genes that its coefficients belong to."""
    steps = flatten(estimator)
    if not isinstance(X, pd.DataFrame) or not steps or not hasattr(steps[-1], "covariate_coding_"):
        raise ValueError(
            "A signature needs a fitted riskset model, and X as a DataFrame with gene names."
        )
    names = getattr(steps[-1], "feature_names_in_", None)
    if names is None:
        names = X.columns
        for step in steps[:-1]:
            names = names[step.get_support()] if hasattr(step, "get_support") else names
    if len(names) != len(steps[-1].coef_) or not pd.Index(names).isin(X.columns).all():
        raise ValueError("The model's features are not genes of X, so it cannot be frozen.")
    return steps[-1], pd.Index(names)
