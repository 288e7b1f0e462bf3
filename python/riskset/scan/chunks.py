"""The resampling of one scan, chunk by chunk."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from riskset._resampling import resolve_seed
from riskset._runtime import parallel_map, progress_bar

Arrays = dict[str, NDArray[Any]]


class Run:
    """One scan of some `data` with some `settings`."""

    def __init__(
        self,
        name: str,
        data: Sequence[NDArray[Any] | None],
        settings: dict[str, Any],
        *,
        random_state: Any,
        checkpoint: str | Path | None,
        n_jobs: int | None,
    ) -> None:
        self.seed = resolve_seed(random_state)
        self._n_jobs = n_jobs

    def map(
        self,
        stage: str,
        function: Callable[[Any, range], Arrays],
        shared: Any,
        chunks: Sequence[range],
        unit: str,
    ) -> Iterator[Arrays]:
        """Yield `function(shared, chunk)` for each chunk, in order."""
        results = parallel_map(function, [(shared, chunk) for chunk in chunks], self._n_jobs)
        with progress_bar(stage.capitalize(), unit, sum(map(len, chunks))) as bar:
            for chunk, result in zip(chunks, results, strict=True):
                bar.update(len(chunk))
                yield result
