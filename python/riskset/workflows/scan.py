"""Both genome-wide scans of a cohort, in one table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskset._messages import require_count
from riskset.io import Cohort, Note
from riskset.models.base import TrainingData, diagnose_covariates
from riskset.preprocessing import GeneFilter
from riskset.scan import cox_scan, cutpoint_scan
from riskset.workflows.preparation import (
    learn_filling,
    note_covariates,
    note_genes,
    note_unestimable,
    select_covariates,
)

_UNSCANNED = {"gaps": "missing", "unexpressed": "constant"}
_GENES_A_BLOCK = 1000


@dataclass(frozen=True, eq=False, repr=False)
class CohortScan:
    """A finished scan. `table` has a row for every gene of the cohort, in its order."""

    table: pd.DataFrame
    covariates: tuple[str, ...]
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        return f"<CohortScan: {len(self.table):,} genes>"


def scan_cohort(
    cohort: Cohort,
    *,
    covariates: Sequence[str] = (),
    min_fraction: float = 0.2,
    n_bootstrap: int = 0,
    top_k: int = 50,
    n_permutations: int = 0,
    random_state: Any = None,
    n_jobs: int | None = None,
    checkpoint: str | Path | None = None,
) -> CohortScan:
    """Do what `riskset scan` does. `covariates` names clinical columns, for the Cox scan only.

    The Cox scan's columns keep their names. The cut-point scan's get the prefix `cut_`, except
    `chi2` and those that begin with `cutpoint`.
    """
    # The Cox scan comes second, and should not fail on its options after a long wait.
    require_count(top_k, "top_k (--top-k)", 1)
    if checkpoint is not None and not (n_bootstrap or n_permutations):
        warnings.warn(
            "Without bootstraps or permutations there is nothing to checkpoint.", stacklevel=2
        )
    clinical = select_covariates(cohort, covariates)
    filling = learn_filling(clinical)
    gene_filter = GeneFilter(min_expressed=0, n_jobs=n_jobs).fit(cohort.X)
    X, status = gene_filter.transform(cohort.X), gene_filter.status_

    shared: dict[str, Any] = {
        "n_bootstrap": n_bootstrap,
        "n_permutations": n_permutations,
        "random_state": random_state,
        "n_jobs": n_jobs,
        "checkpoint": checkpoint,
    }
    cuts = cutpoint_scan(X, cohort.y, min_fraction=min_fraction, **shared)
    adjustment = filling.apply(clinical) if filling.fills else None
    cox = cox_scan(X, cohort.y, covariates=adjustment, top_k=top_k, **shared)
    cox.insert(cox.columns.get_loc("z"), "hazard_ratio_per_sd", np.exp(cox["coef"] * _spread(X)))

    table = pd.concat(
        [_with_all_genes(cox, status), _with_all_genes(cuts, status).rename(columns=_cut_name)],
        axis=1,
    )
    notes = (
        *cohort.audit.notes,
        *note_genes(gene_filter),
        *note_covariates(clinical, filling),
        *note_unestimable(diagnose_covariates(TrainingData.of(X, cohort.y, adjustment), "efron")),
    )
    return CohortScan(table, tuple(clinical), notes)


def _spread(X: pd.DataFrame) -> Any:
    """Each gene's standard deviation, in blocks to spare a copy of the matrix."""
    blocks = np.array_split(X.to_numpy(), X.shape[1] // _GENES_A_BLOCK + 1, axis=1)
    return np.concatenate([block.std(axis=0, dtype=np.float64) for block in blocks])


def _with_all_genes(scan: pd.DataFrame, status: pd.Series) -> pd.DataFrame:
    """Give the genes that were not scanned a row, in which counts stay whole numbers."""
    counts = dict.fromkeys(scan.select_dtypes("integer"), "Int64")
    table = scan.astype(counts).reindex(status.index.rename("gene"))
    return table.assign(
        status=np.where(table["status"].isna(), status.map(_UNSCANNED), table["status"])
    )


def _cut_name(column: str) -> str:
    return column if column == "chi2" or column.startswith("cutpoint") else f"cut_{column}"
