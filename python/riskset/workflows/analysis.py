"""The main job: validate a method on a cohort, then fit it on everyone and freeze it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from riskset._core import __version__
from riskset._covariates import CovariateFilling, covariate_table
from riskset._matrix import GeneMatrix
from riskset._messages import name_some
from riskset._resampling import resolve_seed
from riskset.io import Cohort, Note
from riskset.io.audit import Notes
from riskset.metrics import KaplanMeier, concordance_index, kaplan_meier
from riskset.outcome import surv
from riskset.signature import Signature
from riskset.validation import Validation, validate
from riskset.validation.nested import N_PERMUTATIONS
from riskset.workflows.coxnet import coxnet_pipeline

METHODS: dict[str, Callable[[int, int | None], Pipeline]] = {"coxnet": coxnet_pipeline}
SIGNIFICANCE = 0.05

Verdict = Literal["evidence", "no_evidence", "no_signature", "untested"]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A finished analysis: all that the report and the result files show.

    Attributes
    ----------
    genes
        The signature's genes, strongest first: `coef` and `hazard_ratio_per_sd`, both shrunken.
    patients
        The signature's `risk` and `group` for each patient (apparent, since it was fitted on
        them), the held-out ones from the first repeat, and the follow-up.
    held_out_curves
        Kaplan-Meier curves of those held-out groups.
    """

    method: str
    signature: Signature
    validation: Validation
    verdict: Verdict
    genes: pd.DataFrame
    patients: pd.DataFrame
    held_out_curves: dict[str, KaplanMeier]
    notes: tuple[Note, ...]
    summary: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Analysis: {self.signature!r} {self.validation!r}>"


def analyse(
    cohort: Cohort,
    *,
    method: str = "coxnet",
    covariates: Sequence[str] = (),
    n_permutations: int = N_PERMUTATIONS,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> Analysis:
    """Do what `riskset run` does. `covariates` names clinical columns, which go in unpenalised."""
    if method not in METHODS:
        raise ValueError(
            f"`method` (--method) must be one of {name_some(METHODS)}, not {method!r}."
        )
    seed = resolve_seed(random_state)
    X, y, clinical = cohort.X, cohort.y, _select_covariates(cohort, covariates)
    pipeline = METHODS[method](seed, n_jobs)
    validation = validate(
        pipeline,
        X,
        y,
        covariates=clinical,
        n_permutations=n_permutations,
        random_state=seed,
        n_jobs=n_jobs,
    )
    filling = CovariateFilling.learn(clinical)
    pipeline.fit(X, y, model__covariates=filling.apply(clinical))
    signature = Signature.from_model(
        pipeline, X, covariates=clinical, time_unit=cohort.audit.time_unit
    )

    patients = _tabulate_patients(cohort, signature, clinical, validation)
    verdict = _judge(signature, validation)
    notes = (*cohort.audit.notes, *_note_changes(pipeline["filter"].status_, clinical, filling))
    summary = {
        "method": method,
        "verdict": verdict,
        "n_patients": len(X),
        "n_events": int(y["event"].sum()),
        "n_genes": X.shape[1],
        "n_genes_used": int(pipeline[-1].n_features_in_),
        "n_signature": len(signature.genes),
        "covariates": list(clinical),
        "c_index": validation.c_index,
        "c_index_apparent": concordance_index(y, patients["risk"]),
        "c_index_tested": validation.c_index_tested,
        "p_permutation": validation.p_permutation,
        "n_permutations": len(validation.null_c_indices),
        "n_folds": int(validation.folds["fold"].nunique()),
        "n_repeats": int(validation.folds["repeat"].nunique()),
        "n_failed_folds": int((validation.folds["status"] != "ok").sum()),
        "alpha": pipeline[-1].alpha_,
        "path_end": pipeline[-1].path_end_,
        "seed": seed,
        "riskset_version": __version__,
        "audit": {**cohort.audit.to_dict(), "notes": [vars(note) for note in notes]},
    }
    held_out = patients.groupby("held_out_group", observed=True)
    curves = {group: kaplan_meier(surv(rows["time"], rows["event"])) for group, rows in held_out}
    genes = _tabulate_genes(signature)
    return Analysis(method, signature, validation, verdict, genes, patients, curves, notes, summary)


def _select_covariates(cohort: Cohort, names: Sequence[str]) -> pd.DataFrame:
    names = list(dict.fromkeys([names] if isinstance(names, str) else names))
    outcome = {*cohort.audit.time_column.split(" + "), cohort.audit.event_column}
    available = [name for name in cohort.clinical if name not in outcome]
    if unknown := [name for name in names if name not in available]:
        raise ValueError(
            f"`covariates` (--covariates) must be clinical columns other than the outcome, not "
            f"{name_some(unknown)}. The table has {name_some(available, 20) or 'none'}."
        )
    return covariate_table(cohort.clinical[names], GeneMatrix.of(cohort.X))


def _judge(signature: Signature, validation: Validation) -> Verdict:
    if validation.p_permutation is not None and validation.p_permutation > SIGNIFICANCE:
        return "no_evidence"
    if signature.genes.empty:
        return "no_signature"
    return "untested" if validation.p_permutation is None else "evidence"


def _tabulate_genes(signature: Signature) -> pd.DataFrame:
    genes = signature.genes
    per_sd = genes["coef"] * genes["sd"]
    table = genes[["coef", "mean", "sd"]].assign(hazard_ratio_per_sd=np.exp(per_sd))
    return table.iloc[np.argsort(-per_sd.abs().to_numpy(), kind="stable")]


def _tabulate_patients(
    cohort: Cohort, signature: Signature, clinical: pd.DataFrame, validation: Validation
) -> pd.DataFrame:
    risk = signature.risk_of(cohort.X[signature.genes.index], clinical)
    first = validation.predictions.query("repeat == 0")[["fold", "risk", "group"]]
    table = pd.concat([risk, signature.assign_groups(risk), first.add_prefix("held_out_")], axis=1)
    return table.assign(time=cohort.y["time"], event=cohort.y["event"].astype(int)).rename_axis(
        "sample"
    )


def _note_changes(status: pd.Series, clinical: pd.DataFrame, filling: CovariateFilling) -> Notes:
    """What the final fit dropped or filled. Each fold decided for itself."""
    notes = Notes()
    for topic, message in [
        ("gaps", "Dropped {} with gaps in over 20% of patients."),
        ("unexpressed", "Dropped {} at their lowest value in 80% of patients or more."),
        ("filled", "Filled the gaps of {} with training medians."),
    ]:
        notes.name(f"genes_{topic}", message, status.index[status == topic], "gene")
    for name, fill in filling.fills.items():
        gaps = clinical.index[clinical[name].isna()]
        notes.name(
            "covariate_gaps", f"Took {name!r} to be {fill!r} for {{}} without it.", gaps, "patient"
        )
        rare = [level for level, merged in filling.merges.get(name, {}).items() if level != merged]
        notes.name("rare_levels", f"Merged {{}} of {name!r} into {fill!r}.", rare, "rare level")
    return notes
