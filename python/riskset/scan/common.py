"""What the scans have in common."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskset._matrix import Floats, GeneMatrix
from riskset._messages import count, require_count

MAX_RESAMPLES = 10**6
# Cells x replicates in a chunk: a tenth of a second or so, which repays sending and saving it.
_CHUNK_WORK = 10**8


def check_counts(n_bootstrap: Any, n_permutations: Any) -> tuple[int, int]:
    return (
        require_count(n_bootstrap, "n_bootstrap (--bootstrap)", 0, MAX_RESAMPLES),
        require_count(n_permutations, "n_permutations (--permutations)", 0, MAX_RESAMPLES),
    )


def split_work(total: int, work_each: int, *, least: int, most: int) -> list[range]:
    """Chunks of `range(total)`, each a multiple of `least` long. They never depend on threads."""
    size = min(most, least * max(1, _CHUNK_WORK // max(1, least * work_each)))
    return [range(start, min(total, start + size)) for start in range(0, total, size)]


def family_wise_p(statistic: Floats, chunks: Iterable[dict[str, NDArray[Any]]]) -> Floats:
    """Westfall and Young's single-step p-value, from each permutation's largest statistic."""
    maxima = np.sort(np.concatenate([chunk["maxima"] for chunk in chunks]))
    # A permutation that gives the same statistic must count, whatever its rounding.
    as_large = len(maxima) - np.searchsorted(maxima, statistic * (1 - 1e-7))
    return np.where(np.isnan(statistic), np.nan, (as_large + 1) / (len(maxima) + 1))


def tabulate(
    columns: dict[str, Any], status: NDArray[np.object_], matrix: GeneMatrix
) -> pd.DataFrame:
    table = pd.DataFrame({**columns, "status": status}, matrix.genes.rename("gene"), copy=False)
    # Without a gene, pandas cannot tell that the statuses are text.
    return table if len(table) else table.astype({"status": str})


def warn_of_gaps(
    matrix: GeneMatrix, status: NDArray[np.object_], is_untested: Any, counted: Any
) -> None:
    untested = np.flatnonzero(is_untested)
    if (with_gaps := untested[status[untested] == "missing"]).size:
        is_bad = ~(np.abs(matrix.values[:, with_gaps[0]], dtype=float) <= 1e100)
        warnings.warn(
            f"{matrix.describe_cell(int(np.argmax(is_bad & counted)), with_gaps[0])}. "
            f"Gaps leave {count(len(with_gaps), 'gene')} untested, with the status 'missing'. "
            "riskset.GeneFilter fills gaps.",
            stacklevel=3,
        )
