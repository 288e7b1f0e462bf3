"""The Markdown table of results."""

import os
import platform
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import riskset
from checks import Check
from peers import peer_versions
from race import Result
from riskset._core import instruction_set

_COLUMNS = {
    "Work": "---",
    "Against": "---",
    "riskset": "--:",
    "Other": "--:",
    "Ratio": "--:",
    "Target": "--:",
    "Met": "---",
    "Peak MB, riskset / other": "--:",
    "Agreement": "---",
}


@dataclass(frozen=True)
class Row:
    work: str
    ours: Result
    other: Result
    checks: list[Check]
    target: float | None = None
    """How many times faster than the other riskset should be."""
    max_megabytes: float | None = None
    against: str | None = None
    """What the other is, if its package does not say enough."""


def print_heading() -> None:
    ours = [f"riskset {riskset.__version__}", f"numpy {np.__version__}"]
    print(
        f"{_processor()}, {len(os.sched_getaffinity(0))} cores, {instruction_set()}. "
        f"Python {platform.python_version()}, {', '.join(ours)}. "
        f"Peers: {', '.join(peer_versions())}.\n"
    )
    print_cells(*_COLUMNS)
    print_cells(*_COLUMNS.values())


def print_row(row: Row) -> None:
    ratio = row.other.seconds / row.ours.seconds
    peaks = row.ours.peak_bytes, row.other.peak_bytes
    targets = {}
    if row.target:
        targets[f"{row.target:g}x"] = ratio >= row.target
    if row.max_megabytes:
        targets[f"{row.max_megabytes:g} MB"] = peaks[0] < 1e6 * row.max_megabytes
    print_cells(
        row.work,
        row.against or row.other.package,
        _duration(row.ours.seconds),
        _duration(row.other.seconds),
        f"{ratio:.3g}x",
        ", ".join(targets),
        ", ".join("yes" if is_met else "**no**" for is_met in targets.values()),
        " / ".join(f"{peak / 1e6:.0f}" if peak else "-" for peak in peaks),
        "; ".join(map(str, row.checks)),
    )


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()
