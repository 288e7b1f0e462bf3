"""The main job: validate a method on a cohort, then fit it on everyone and freeze it."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from riskset._core import __version__
from riskset._groups import assign_groups
from riskset._messages import name_some
from riskset._resampling import resolve_seed
from riskset._steps import flatten
from riskset.io import Cohort, Note
from riskset.io.audit import Notes
from riskset.metrics import KaplanMeier, concordance_index, kaplan_meier
from riskset.outcome import surv
from riskset.preprocessing import GeneFilter
from riskset.signature import Signature
from riskset.validation import Validation, validate
from riskset.validation.nested import N_PERMUTATIONS
from riskset.workflows.coxnet import coxnet_pipeline
from riskset.workflows.preparation import (
    learn_filling,
    note_covariates,
    note_genes,
    note_unestimable,
    select_covariates,
)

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
        them), the group that most repeats gave them when held out, and the follow-up.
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
    X, y, clinical = cohort.X, cohort.y, select_covariates(cohort, covariates)
    filling = learn_filling(clinical)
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
    pipeline.fit(X, y, **{f"{pipeline.steps[-1][0]}__covariates": filling.apply(clinical)})
    signature = Signature.from_model(
        pipeline, X, covariates=clinical, time_unit=cohort.audit.time_unit
    )

    patients = _tabulate_patients(cohort, signature, clinical, validation)
    verdict = _judge(signature, validation, n_permutations)
    notes = Notes([*cohort.audit.notes, *note_covariates(clinical, filling), *_note_fit(pipeline)])
    is_scored = patients["risk"].notna().to_numpy()
    message = "Gave no risk to {} whose signature genes are mostly gaps or far out of range."
    notes.name("no_risk", message, X.index[~is_scored], "patient")
    summary = {
        "method": method,
        "verdict": verdict,
        "n_patients": len(X),
        "n_events": int(y["event"].sum()),
        "n_genes": X.shape[1],
        "n_genes_used": int(pipeline[-1].n_features_in_),
        "n_signature": len(signature.genes),
        "covariates": list(clinical),
        "covariate_status": getattr(pipeline[-1], "covariate_status_", {}),
        "c_index": validation.c_index,
        "c_index_apparent": concordance_index(y[is_scored], patients["risk"][is_scored]),
        "c_index_tested": validation.c_index_tested,
        "p_permutation": validation.p_permutation,
        "n_permutations": len(validation.null_c_indices),
        "n_folds": int(validation.folds["fold"].nunique()),
        "n_repeats": int(validation.folds["repeat"].nunique()),
        "n_ungrouped": int(patients["held_out_group"].isna().sum()),
        "n_failed_folds": int((validation.folds["status"] != "ok").sum()),
        "alpha": getattr(pipeline[-1], "alpha_", None),
        "path_end": getattr(pipeline[-1], "path_end_", None),
        "seed": seed,
        "riskset_version": __version__,
        "audit": replace(cohort.audit, notes=tuple(notes)).to_dict(),
    }
    held_out = patients.groupby("held_out_group", observed=True)
    curves = {group: kaplan_meier(surv(rows["time"], rows["event"])) for group, rows in held_out}
    genes = _tabulate_genes(signature)
    return Analysis(
        method, signature, validation, verdict, genes, patients, curves, tuple(notes), summary
    )


def _judge(signature: Signature, validation: Validation, n_permutations: int) -> Verdict:
    could_pass = (n_permutations + 1) * SIGNIFICANCE >= 1
    if could_pass and (validation.p_permutation or 1) > SIGNIFICANCE:
        return "no_evidence"
    if signature.genes.empty:
        return "no_signature"
    return "evidence" if could_pass else "untested"


def _tabulate_genes(signature: Signature) -> pd.DataFrame:
    genes = signature.genes
    per_sd = genes["coef"] * genes["sd"]
    table = genes[["coef", "mean", "sd"]].assign(hazard_ratio_per_sd=np.exp(per_sd))
    return table.iloc[np.argsort(-per_sd.abs().to_numpy(), kind="stable")]


def _tabulate_patients(
    cohort: Cohort, signature: Signature, clinical: pd.DataFrame, validation: Validation
) -> pd.DataFrame:
    with warnings.catch_warnings():
        # The notes say what was filled, and who got no risk.
        warnings.simplefilter("ignore", UserWarning)
        risk = signature.predict(cohort.X, covariates=clinical, transform="none")
    placed = validation.predictions["group"].dropna()
    share = (placed == "high").groupby(level=0).mean().reindex(risk.index)
    held_out = {"held_out_high_share": share, "held_out_group": assign_groups(share, [0.5])}
    table = pd.DataFrame({"risk": risk, "group": signature.assign_groups(risk), **held_out})
    return table.assign(time=cohort.y["time"], event=cohort.y["event"].astype(int)).rename_axis(
        "sample"
    )


def _note_fit(pipeline: Pipeline) -> Notes:
    """What the final fit left out or could not estimate. Each fold decided for itself."""
    notes = Notes()
    for step in flatten(pipeline):
        notes += note_genes(step) if isinstance(step, GeneFilter) else []
    notes += note_unestimable(getattr(pipeline[-1], "covariate_status_", {}))
    return notes
