"""`riskset run` and `riskset demo`. Heavy imports wait until a command runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from riskset.cli.options import Expression, Folder, IdColumn, Overwrite, Seed, Threads

if TYPE_CHECKING:
    from riskset.io import Cohort
    from riskset.workflows import Analysis

Several = Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)]


def run(
    expression: Expression,
    clinical: Path,
    /,
    *,
    out: Folder,
    method: Literal["coxnet"] = "coxnet",
    time: str | None = None,
    event: str | None = None,
    event_value: Several = (),
    id_column: IdColumn = None,
    time_unit: Literal["days", "weeks", "months", "years"] | None = None,
    transform: Literal["auto", "none", "log2", "log2_cpm"] = "auto",
    covariates: Several = (),
    permutations: int = 99,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Find a gene signature, validate it, and write a report and a model.

    Parameters
    ----------
    clinical
        The table with each patient's follow-up time and status.
    method
        How to find the signature.
    time
        The column of follow-up times; by default, overall survival.
    event
        The column of statuses.
    event_value
        The status values that mean an event, if they are not the usual ones.
    time_unit
        Labels the times; nothing is converted.
    transform
        What to do to the values first.
    covariates
        Clinical columns that go into the model unpenalised.
    permutations
        How often to repeat the validation on shuffled outcomes; 0 skips the test.
    """
    from riskset.io import check_output, read_cohort

    check_output(out, overwrite=overwrite, folder=True)
    cohort = read_cohort(
        expression,
        clinical,
        time=time,
        event=event,
        event_value=list(event_value) or None,
        id_column=id_column,
        time_unit=time_unit,
        transform=transform,
    )
    _analyse_and_write(
        cohort,
        out,
        overwrite,
        method=method,
        covariates=covariates,
        n_permutations=permutations,
        random_state=seed,
        n_jobs=threads,
    )


def demo(
    *,
    out: Folder | None = None,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Do what `run` does on a simulated cohort whose true genes are known.

    Without --out, results go to the first free name of riskset-demo, riskset-demo-2 and so on.
    """
    from riskset.io import check_output
    from riskset.simulation import simulate_cohort

    if out is None:
        out, number = Path("riskset-demo"), 1
        while out.exists() and not overwrite:
            number += 1
            out = Path(f"riskset-demo-{number}")
    check_output(out, overwrite=overwrite, folder=True)
    cohort = simulate_cohort(random_state=seed)
    analysis = _analyse_and_write(
        cohort,
        out,
        overwrite,
        covariates=["age", "sex", "stage"],
        random_state=seed,
        n_jobs=threads,
    )
    found = cohort.true_coef.index.isin(analysis.genes.index)
    print(f"The signature has {found.sum()} of the {len(found)} true genes.")


def _analyse_and_write(cohort: "Cohort", out: Path, overwrite: bool, **options: Any) -> "Analysis":
    print(cohort.audit, flush=True)
    from riskset.report import summarise, write_results
    from riskset.workflows import analyse

    analysis = analyse(cohort, **options)
    write_results(analysis, out, overwrite=overwrite)
    for note in analysis.notes[len(cohort.audit.notes) :]:
        print(f"- {note}")
    print(f"\n{summarise(analysis)}\nReport: {out / 'report.html'}")
    return analysis
