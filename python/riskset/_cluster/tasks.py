"""Submitting tasks, and running them in a worker."""

import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np

from riskset import _core
from riskset._cluster.sharing import SECONDS_BETWEEN_CHECKS, fetch_shared, share
from riskset._runtime import run_task

T = TypeVar("T")

_SECONDS_BEFORE_NOTICE = 10


def count_cluster_threads(client: Any) -> int:
    return sum(client.nthreads().values())


def map_on_cluster(
    client: Any,
    function: Callable[..., T],
    shared: Any,
    tasks: Sequence[tuple[Any, ...]],
    owner: object,
) -> Iterator[T]:
    """Yield `function(shared, *task)` in order. The cluster keeps `shared` while `owner` lives."""
    waiting = deque(tasks)
    pending: deque[Any] = deque()
    census = _Census(client)
    try:
        with _explaining_losses():
            name = share(client, shared, owner)
            while waiting or pending:
                # Results wait on the workers. The backlog makes an adaptive cluster grow.
                backlog = 32 + 4 * census.count_threads()
                while waiting and len(pending) < backlog:
                    key = f"riskset-{uuid.uuid4().hex}"
                    call = partial(_work, key, function, name, waiting.popleft())
                    pending.append(client.submit(call, key=key))
                if not pending[0].done():
                    time.sleep(0.005)
                    continue
                result, instruction_set = pending[0].result()
                pending.popleft().release()
                census.note(instruction_set)
                yield result
    finally:
        for future in pending:
            future.release()


class _Census:
    """Follows the workers as they come and go, and warns once of each surprise."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads, self._counted_at = 0, -np.inf
        self._notice_at = time.monotonic() + _SECONDS_BEFORE_NOTICE
        self._instruction_sets = {_core.instruction_set()}

    def count_threads(self) -> int:
        now = time.monotonic()
        if now > self._counted_at + SECONDS_BETWEEN_CHECKS:
            self._threads, self._counted_at = count_cluster_threads(self._client), now
            if self._threads:
                self._notice_at = now + _SECONDS_BEFORE_NOTICE
            elif now > self._notice_at:
                self._notice_at = np.inf
                warnings.warn("The Dask cluster has no workers. Waiting for one.", stacklevel=2)
        return self._threads

    def note(self, instruction_set: str) -> None:
        if instruction_set not in self._instruction_sets:
            self._instruction_sets.add(instruction_set)
            warnings.warn(
                f"A worker computes with {instruction_set} and this process with "
                f"{_core.instruction_set()}, so the last digits may vary between runs. "
                "For identical results, set RISKSET_SIMD to the lower of the two everywhere.",
                stacklevel=2,
            )


@contextmanager
def _explaining_losses() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.comm.core import CommClosedError

    try:
        yield
    except KilledWorker:
        raise ChildProcessError(
            "Several Dask workers died on the same task. See their logs; they may need more memory."
        ) from None
    except (CancelledError, CommClosedError) as error:
        raise ConnectionError(
            "The Dask scheduler went away or dropped the work. Check it, and run again."
        ) from error


def _work(key: str, function: Callable[..., T], name: str, task: tuple[Any, ...]) -> tuple[T, str]:
    from distributed import get_worker

    states = get_worker().state.tasks

    def is_abandoned() -> bool:
        return getattr(states.get(key), "state", "cancelled") == "cancelled"

    try:
        result = run_task(partial(function, fetch_shared(name), *task), is_abandoned)
    except KeyboardInterrupt:
        # Dask would take it for an order to shut the worker down.
        raise CancelledError from None
    return result, _core.instruction_set()
