"""One gene's analysis, as files and words."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from riskset._messages import count
from riskset.io import staged_folder, write_table
from riskset.plot import plot_group_values, plot_kaplan_meier, plot_membership
from riskset.plot.groups import CONFIDENT
from riskset.report.saving import save_figure, save_summary
from riskset.workflows import GeneAnalysis
from riskset.workflows.analysis import SIGNIFICANCE


def write_gene(analysis: GeneAnalysis, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write the patients, the summary and the three figures: all of them, or none."""
    with staged_folder(folder, overwrite=overwrite) as stage:
        write_table(stage / "patients.tsv", analysis.patients)
        save_summary(analysis.summary, stage)
        for name, draw in _figures(analysis).items():
            save_figure(draw, stage / "figures" / name)


def summarise_gene(analysis: GeneAnalysis) -> str:
    """A few lines for the terminal."""
    summary = analysis.summary
    gene, by = summary["gene"], summary["by"]
    interval = "{cutpoint_low:.4g} to {cutpoint_high:.4g}".format(**summary)
    rows = {
        "Cohort": ", ".join(count(summary[f"n_{noun}s"], noun) for noun in ("patient", "event")),
        "Groups": f"{summary['n_low']:,} low and {summary['n_high']:,} high {by}"
        + _describe_direction(analysis)
        + f"; {_count_uncertain(analysis)}",
        "Cut-point": f"{by} above {summary['cutpoint']:.4g} (95% of resamples: {interval})",
        "Log-rank p": _describe_p(summary),
        "Hazard ratio": f"{_describe_ratio(summary)}, high against low",
    }
    verdict = (
        f"{gene} divides the patients by outcome, allowing for the search over its cuts."
        if summary["p"] <= SIGNIFICANCE
        else f"There is no evidence that a cut of {gene} divides the patients by outcome."
    )
    return "\n".join([*(f"{label:<14}{text}" for label, text in rows.items()), "", verdict])


def _figures(analysis: GeneAnalysis) -> dict[str, Callable[..., object]]:
    summary, patients = analysis.summary, analysis.patients
    gene, by = summary["gene"], summary["by"]
    return {
        "kaplan_meier": partial(
            plot_kaplan_meier,
            analysis.curves,
            time_unit=summary["time_unit"],
            quantity=by,
            title=f"{gene}\np = {_describe_p(summary)}\nHR {_describe_ratio(summary)}",
        ),
        "membership": partial(
            plot_membership,
            patients[by],
            patients["group"],
            patients["probability"],
            quantity=by,
            title=f"{gene}\n{count(summary['n_resamples'], 'resample')}; "
            f"{_count_uncertain(analysis)}",
        ),
        "expression": partial(
            plot_group_values,
            patients["expression"],
            patients["group"],
            quantity=by,
            label="Expression",
            title=f"{gene}\nWilcoxon p = {summary['p_wilcoxon']:.2g} (small by construction)",
        ),
    }


def _describe_p(summary: dict[str, Any]) -> str:
    corrected, uncorrected = summary["p"], summary["p_uncorrected"]
    return f"{corrected:.2g} (best cut, corrected); {uncorrected:.2g} (these groups, uncorrected)"


def _describe_ratio(summary: dict[str, Any]) -> str:
    out_of_bag, apparent, low, high = (
        "not estimable" if summary[key] is None else f"{summary[key]:.2f}"
        for key in ("hazard_ratio_oob", "hazard_ratio_apparent", "ci_low", "ci_high")
    )
    interval = "" if summary["ci_low"] is None else f" (95% CI {low} to {high})"
    return f"{out_of_bag} out of bag; {apparent} apparent{interval}"


def _describe_direction(analysis: GeneAnalysis) -> str:
    if analysis.summary["by"] == "expression":
        return ""
    lowest_risk, highest_risk = analysis.patients.sort_values("risk")["expression"].iloc[[0, -1]]
    return f", which {'rises' if highest_risk > lowest_risk else 'falls'} with expression"


def _count_uncertain(analysis: GeneAnalysis) -> str:
    return (
        f"{count(int((analysis.patients['probability'] < CONFIDENT).sum()), 'patient')} uncertain"
    )
