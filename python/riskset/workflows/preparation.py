"""Choosing covariates, and noting what was done to them and to the genes."""

from collections.abc import Sequence

import pandas as pd

from riskset._covariates import CovariateFilling, covariate_table
from riskset._matrix import GeneMatrix
from riskset._messages import name_some
from riskset.io import Cohort
from riskset.io.audit import Notes
from riskset.preprocessing import GeneFilter


def select_covariates(cohort: Cohort, names: Sequence[str]) -> pd.DataFrame:
    names = list(dict.fromkeys([names] if isinstance(names, str) else names))
    outcome = {*cohort.audit.time_column.split(" + "), cohort.audit.event_column}
    available = [name for name in cohort.clinical if name not in outcome]
    if unknown := [name for name in names if name not in available]:
        raise ValueError(
            f"`covariates` (--covariates) must be clinical columns other than the outcome, not "
            f"{name_some(unknown)}. The table has {name_some(available, 20) or 'none'}."
        )
    return covariate_table(cohort.clinical[names], GeneMatrix.of(cohort.X))


def note_genes(gene_filter: GeneFilter) -> Notes:
    notes, status = Notes(), gene_filter.status_
    lowest = f"at their lowest value in {1 - gene_filter.min_expressed:.0%} of patients or more"
    for topic, message in [
        ("gaps", f"Left out {{}} with gaps in over {gene_filter.max_missing:.0%} of patients."),
        (
            "unexpressed",
            f"Left out {{}} {lowest if gene_filter.min_expressed else 'without variation'}.",
        ),
        ("filled", "Filled the gaps of {} with medians."),
    ]:
        notes.name(f"genes_{topic}", message, status.index[status == topic], "gene")
    return notes


def note_covariates(clinical: pd.DataFrame, filling: CovariateFilling) -> Notes:
    notes = Notes()
    for name, fill in filling.fills.items():
        gaps = clinical.index[clinical[name].isna()]
        notes.name(
            "covariate_gaps", f"Took {name!r} to be {fill!r} for {{}} without it.", gaps, "patient"
        )
        merged = [
            f"{level} as {into}"
            for level, into in filling.merges.get(name, {}).items()
            if level != into
        ]
        notes.name("rare_levels", f"Counted {{}} of {name!r} as another.", merged, "rare level")
    return notes
