"""`riskset gene`."""

from typing import Literal

from riskset.cli.options import Clinical, Expression, Folder, MinFraction, Overwrite, Seed, Threads
from riskset.cli.reading import AUTOMATIC, Reading, print_later_notes


def gene(
    expression: Expression,
    clinical: Clinical,
    gene: str,
    /,
    *,
    out: Folder,
    by: Literal["expression", "risk"] = "expression",
    cut_time: float | None = None,
    min_fraction: MinFraction = 0.2,
    bootstrap: int = 1000,
    reading: Reading = AUTOMATIC,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Split the patients by one gene, and test whether the groups differ in outcome.

    Parameters
    ----------
    gene
        The gene's name in the matrix.
    by
        Split the expression, or the risk that a Cox model of this gene gives.
    cut_time
        End the follow-up here, in the table's unit: later events become censored.
    bootstrap
        How many resamples vote on each patient's group.
    """
    from riskset.io import check_output

    check_output(out, overwrite=overwrite, folder=True)
    cohort = reading.read(expression, clinical)
    from riskset.report import summarise_gene, write_gene
    from riskset.workflows import analyse_gene

    analysis = analyse_gene(
        cohort,
        gene,
        by=by,
        cut_time=cut_time,
        min_fraction=min_fraction,
        n_bootstrap=bootstrap,
        random_state=seed,
        n_jobs=threads,
    )
    write_gene(analysis, out, overwrite=overwrite)
    print_later_notes(cohort, analysis.notes)
    print(f"\n{summarise_gene(analysis)}\nResults: {out}")
