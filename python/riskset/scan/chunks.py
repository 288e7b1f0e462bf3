"""The resampling of one scan, in chunks that can be saved and sent to other machines."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from riskset._parallel import parallel_map
from riskset._resampling import resolve_seed
from riskset._runtime import progress_bar
from riskset.scan.checkpoint import Arrays as Arrays
from riskset.scan.checkpoint import Checkpoint


class Run:
    """One scan, which its `data` (the matrix first), JSON-ready `settings` and `seed` define.

    Without a `random_state`, a resumed run takes the seed of its checkpoint.
    """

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
        self._store = None
        if checkpoint is not None:
            self._store = Checkpoint(
                checkpoint, name, data, settings, self.seed, is_seed_chosen=random_state is not None
            )
            self.seed = self._store.seed

    def map(
        self,
        stage: str,
        function: Callable[[Any, range], Arrays],
        shared: Any,
        chunks: Sequence[range],
        unit: str,
    ) -> Iterator[Arrays]:
        """Yield `function(shared, chunk)` for each chunk in order, from the checkpoint if there."""

        def compute(some: list[range]) -> Generator[Arrays, None, None]:
            tasks = [(chunk,) for chunk in some]
            return parallel_map(function, shared, tasks, self._n_jobs, owner=self)

        store = self._store
        saved = store.find(stage, chunks) if store else set()
        with (
            closing(compute([chunk for chunk in chunks if chunk not in saved])) as fresh,
            progress_bar(stage.capitalize(), unit, sum(map(len, chunks))) as bar,
        ):
            for chunk in chunks:
                arrays = store.load(stage, chunk) if store and chunk in saved else None
                if arrays is None:
                    # A saved chunk can still vanish while the run is under way.
                    [arrays] = compute([chunk]) if chunk in saved else [next(fresh)]
                    if store:
                        store.save(stage, chunk, arrays)
                bar.update(len(chunk))
                yield arrays
