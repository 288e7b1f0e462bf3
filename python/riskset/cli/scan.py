"""`riskset scan`."""

from pathlib import Path

from riskset.cli.options import (
    Clinical,
    Expression,
    MinFraction,
    Overwrite,
    Scheduler,
    Seed,
    Several,
    Threads,
)
from riskset.cli.reading import AUTOMATIC, Reading, print_later_notes


def scan(
    expression: Expression,
    clinical: Clinical,
    /,
    *,
    out: Path,
    covariates: Several = (),
    min_fraction: MinFraction = 0.2,
    bootstrap: int = 0,
    top_k: int = 50,
    permutations: int = 0,
    checkpoint: Path | None = None,
    scheduler: Scheduler = None,
    reading: Reading = AUTOMATIC,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Test every gene, by a Cox model and by its best cut-point.

    Parameters
    ----------
    out
        The tab-separated file to write. The volcano and QQ plots go beside it.
    covariates
        Clinical columns that adjust the Cox scan. The cut-point scan is never adjusted.
    bootstrap
        How many resamples give intervals for each gene's coefficient, rank and cut.
    top_k
        With --bootstrap, count how often each gene is among this many leaders.
    permutations
        How many permutations give family-wise p-values.
    checkpoint
        A folder that keeps finished work, so that the same command resumes after a stop.
    """
    from riskset._cluster import use_scheduler
    from riskset.report import check_scan_output, summarise_scan, write_scan
    from riskset.workflows import scan_cohort

    files = check_scan_output(out, overwrite=overwrite)
    with use_scheduler(scheduler):
        cohort = reading.read(expression, clinical)
        result = scan_cohort(
            cohort,
            covariates=covariates,
            min_fraction=min_fraction,
            n_bootstrap=bootstrap,
            top_k=top_k,
            n_permutations=permutations,
            random_state=seed,
            n_jobs=threads,
            checkpoint=checkpoint,
        )
    write_scan(result, out, overwrite=overwrite)
    print_later_notes(cohort, result.notes)
    print(f"\n{summarise_scan(result)}\n\nWrote {', '.join(map(str, files))}")
