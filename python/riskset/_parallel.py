"""Independent tasks, on threads or on the joblib backend that the caller has chosen."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from riskset._cluster import count_cluster_threads, map_on_cluster
from riskset._runtime import count_threads, is_in_task, run_task

T = TypeVar("T")

# How far each worker may run ahead of the caller, which bounds the results in memory.
_TASKS_AHEAD = 4
# Long enough for the core to notice Ctrl-C. An estimator that never does is left behind.
_SECONDS_TO_STOP = 0.3


def parallel_map(
    function: Callable[..., T],
    shared: Any,
    tasks: Sequence[tuple[Any, ...]],
    n_jobs: int | None,
    *,
    owner: object = None,
) -> Generator[T, None, None]:
    """Yield `function(shared, *task)` in order. Threads are handed out here, one to a task.

    A cluster keeps `shared` for later calls while `owner`, by default `shared` itself, lives.
    """
    threads = count_threads(n_jobs)
    if not tasks:
        return
    if client := _dask_client():
        owner = shared if owner is None else owner
        yield from map_on_cluster(client, function, shared, tasks, owner)
        return
    backend = get_active_backend(prefer="threads")[0]
    workers = min(backend.effective_n_jobs(threads), len(tasks))
    calls = [partial(function, shared, *task) for task in tasks]
    if workers == 1:
        yield from map(run_task, calls)
    elif getattr(backend, "uses_threads", False):
        yield from _on_threads(calls, workers)
    else:
        yield from _on_processes(calls, threads)


def count_workers(n_jobs: int | None) -> int:
    """How many tasks `parallel_map` runs at once."""
    client = _dask_client()
    return max(1, count_cluster_threads(client)) if client else count_threads(n_jobs)


def _dask_client() -> Any:
    """Only the client is borrowed: joblib would send the matrix again, or lose it with a worker."""
    return None if is_in_task() else getattr(get_active_backend()[0], "client", None)


def _on_threads(calls: Sequence[Callable[[], T]], n_threads: int) -> Iterator[T]:
    """Unlike joblib's threads, these wait for a slow caller rather than pile up results."""
    inbox: SimpleQueue[tuple[Callable[[], T], Future[T]] | None] = SimpleQueue()
    abandoned = threading.Event()

    def work() -> None:
        while (item := inbox.get()) and not abandoned.is_set():
            call, future = item
            try:
                future.set_result(run_task(call, abandoned.is_set))
            except BaseException as error:
                future.set_exception(error)

    threads = []
    pending: deque[Future[T]] = deque()
    try:
        for _ in range(n_threads):
            thread = threading.Thread(target=work, daemon=True)
            thread.start()
            threads.append(thread)
        for call in calls:
            pending.append(Future())
            inbox.put((call, pending[-1]))
            if len(pending) == _TASKS_AHEAD * n_threads:
                yield _await(pending.popleft())
        while pending:
            yield _await(pending.popleft())
    finally:
        # Ctrl-C reaches the main thread alone.
        abandoned.set()
        for _ in range(n_threads):
            inbox.put(None)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def _await(future: Future[T]) -> T:
    """Wait in short spells, since an endless wait can miss Ctrl-C."""
    while not wait([future], timeout=0.1).done:
        pass
    return future.result()


def _on_processes(calls: Sequence[Callable[[], T]], n_processes: int) -> Iterator[T]:
    # joblib never waits for the caller, so it gets a block at a time. Each ends in idle workers.
    size = 4 * _TASKS_AHEAD * n_processes
    with Parallel(n_processes, return_as="generator", batch_size=1) as pool:
        for start in range(0, len(calls), size):
            yield from pool(delayed(run_task)(call) for call in calls[start : start + size])
