"""A scan of a cohort, as files and words."""

from functools import partial
from pathlib import Path

import pandas as pd

from riskset._messages import count
from riskset.io import check_output, staged_folder, write_table
from riskset.plot import plot_qq, plot_volcano
from riskset.report.saving import figure_files, save_figure
from riskset.workflows import CohortScan

_FDR = 0.05
_FIGURES = ("volcano", "qq")


def check_scan_output(path: str | Path, *, overwrite: bool) -> list[Path]:
    """Return the table's path and its figures', or raise OSError if one is not to be written."""
    path = Path(path)
    check_output(path, overwrite=overwrite, folder=False)
    figures = [file for name in _FIGURES for file in figure_files(_figure_stem(path, name))]
    for file in figures:
        check_output(file, overwrite=overwrite, folder=False)
    return [path, *figures]


def write_scan(scan: CohortScan, path: str | Path, *, overwrite: bool = False) -> None:
    """Write the table, and beside it the volcano and QQ plots: all of them, or none."""
    path, table = Path(path), scan.table
    check_scan_output(path, overwrite=overwrite)
    drawings = (
        partial(plot_volcano, table, fdr=_FDR),
        partial(plot_qq, {_cox_label(scan): table["p_lr"], "Cut-point, corrected": table["cut_p"]}),
    )
    # The folder is the user's own, so it is these files that must be free, not all of it.
    with staged_folder(path.parent, overwrite=True) as stage:
        write_table(stage / path.name, table)
        for name, draw in zip(_FIGURES, drawings, strict=True):
            save_figure(draw, _figure_stem(stage / path.name, name))
        check_scan_output(path, overwrite=overwrite)


def summarise_scan(scan: CohortScan) -> str:
    """A few lines for the terminal."""
    lines = [
        *_describe(scan.table, _cox_label(scan), ["p_lr", "q_lr", "status"]),
        *_describe(scan.table, "Cut-point", ["cut_p", "cut_q", "cut_status"]),
    ]
    if scan.covariates:
        lines.append(f"Only the Cox scan is adjusted for {', '.join(scan.covariates)}.")
    return "\n".join(lines)


def _figure_stem(table: Path, name: str) -> Path:
    return table.with_name(f"{Path(table.name.removesuffix('.gz')).stem}_{name}")


def _cox_label(scan: CohortScan) -> str:
    return "Cox, adjusted" if scan.covariates else "Cox"


def _describe(table: pd.DataFrame, label: str, columns: list[str]) -> list[str]:
    p, q, status = (table[column] for column in columns)
    found = p[q < _FDR]
    leaders = ", ".join(map(str, found.nsmallest(5).index))
    statuses = ", ".join(f"{n:,} {name}" for name, n in status.value_counts().items())
    return [
        f"{label:<15}{count(len(found), 'gene')} with {q.name} < {_FDR}"
        + (f", led by {leaders}" if leaders else ""),
        f"{'':<15}{statuses}",
    ]
