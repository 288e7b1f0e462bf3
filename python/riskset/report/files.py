"""The result folder."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from riskset.io import staged_folder, write_table, write_text
from riskset.plot import plot_kaplan_meier, plot_null_distribution
from riskset.report.saving import figure_files, save_figure, save_summary
from riskset.report.wording import verdict
from riskset.workflows import Analysis


def write_results(analysis: Analysis, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write the report, the model, the tables and the figures: all of them, or none."""
    with staged_folder(folder, overwrite=overwrite) as stage:
        analysis.signature.save(stage / "model.json")
        write_table(stage / "signature.tsv", analysis.genes)
        write_table(stage / "patients.tsv", analysis.patients)
        save_summary(analysis.summary, stage)
        figures = {
            name: _embed(save_figure(draw, stage / "figures" / name))
            for name, draw in _figures(analysis).items()
        }
        write_text(stage / "report.html", _render(analysis, figures))
    for name in {"kaplan_meier", "permutations"} - set(figures):
        # An earlier run's figure would pass for this one's.
        for path in figure_files(Path(folder, "figures", name)):
            path.unlink(missing_ok=True)


def _figures(analysis: Analysis) -> dict[str, Callable[..., object]]:
    validation, unit = analysis.validation, analysis.signature.time_unit
    figures: dict[str, Callable[..., object]] = {}
    if analysis.held_out_curves:
        figures["kaplan_meier"] = partial(
            plot_kaplan_meier, analysis.held_out_curves, time_unit=unit
        )
    if validation.c_index_tested is not None:
        figures["permutations"] = partial(
            plot_null_distribution, validation.null_c_indices, validation.c_index_tested
        )
    return figures


def _embed(svg: Path) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.read_bytes()).decode()


def _render(analysis: Analysis, figures: dict[str, str]) -> str:
    environment = Environment(
        loader=PackageLoader("riskset.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    headline, reason = verdict(analysis)
    return environment.get_template("report.html").render(
        analysis=analysis,
        summary=analysis.summary,
        signature=analysis.signature,
        headline=headline,
        reason=reason,
        figures=figures,
    )
