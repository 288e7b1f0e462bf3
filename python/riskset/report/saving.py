"""Figures and summaries as files, for every command."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from riskset.io import write_text


def figure_files(stem: Path) -> tuple[Path, Path]:
    """A figure's PNG and SVG. The stem may hold dots of its own."""
    return stem.with_name(f"{stem.name}.png"), stem.with_name(f"{stem.name}.svg")


def save_figure(draw: Callable[..., object], stem: Path) -> Path:
    """Save what `draw(ax=...)` draws as PNG and SVG, and return the SVG's path."""
    png, svg = figure_files(stem)
    stem.parent.mkdir(exist_ok=True)
    # With a fixed salt and no date, the same result gives the same bytes.
    with mpl.rc_context({"svg.hashsalt": "riskset", "savefig.dpi": 200}):
        figure = Figure(figsize=(5.6, 4.2), layout="constrained")
        draw(ax=figure.subplots())
        figure.savefig(png)
        figure.set_layout_engine("none")
        figure.savefig(svg, metadata={"Date": None})
    return svg


def save_summary(summary: Mapping[str, Any], folder: Path) -> None:
    text = json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False)
    write_text(folder / "summary.json", text + "\n")
