"""Threads, progress bars and cancellation."""

import numbers
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple, TypeVar

from joblib import cpu_count
from tqdm import tqdm

T = TypeVar("T")

# Set while this thread runs a task of `parallel_map`.
_is_abandoned: ContextVar[Callable[[], bool] | None] = ContextVar("is_abandoned", default=None)


class Job(NamedTuple):
    """How the core runs one call: `poll(done, total)` is called ten times a second."""

    threads: int
    poll: Callable[[int, int], None]


def count_threads(n_jobs: int | None) -> int:
    """Resolve `n_jobs`: None is every allowed core, -1 too, and -2 all but one."""
    if n_jobs is not None and (not isinstance(n_jobs, numbers.Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs (--threads) must be a non-zero whole number, not {n_jobs!r}.")
    if is_in_task():
        return 1
    cores = _count_cores(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0)
    if n_jobs is None:
        cap = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        return min(cores, int(cap)) if cap.isdecimal() and int(cap) > 0 else cores
    # Threads beyond the cores gain nothing, and thousands would exhaust the process.
    return min(int(n_jobs), 4 * cores) if n_jobs > 0 else max(1, cores + 1 + int(n_jobs))


@cache
def _count_cores(affinity: int) -> int:
    """Reading the container's quota is slow beside a small fit, so it is done once an affinity."""
    return cpu_count()


def progress_bar(label: str, unit: str, total: int | None = None, delay: float = 1.0) -> Any:
    """A bar on a terminal, for work that takes long enough to need one."""
    hidden = True if is_in_task() else None
    return tqdm(desc=label, unit=unit, total=total, delay=delay, leave=False, disable=hidden)


@contextmanager
def core_job(label: str, unit: str = "step", n_jobs: int | None = 1) -> Iterator[Job]:
    """Set up one call of the core."""
    bars: list[Any] = []

    def poll(done: int, total: int) -> None:
        _stop_if_abandoned()
        if total:
            if not bars:
                bars.append(progress_bar(label, unit, total))
            bars[0].update(done - bars[0].n)

    _stop_if_abandoned()
    try:
        yield Job(count_threads(n_jobs), poll)
    finally:
        for bar in bars:
            bar.close()


def run_task(call: Callable[[], T], is_abandoned: Callable[[], bool] = lambda: False) -> T:
    """Run one of many tasks: with one core thread and no bars, until nobody wants its result."""
    outer = _is_abandoned.get() or is_abandoned
    token = _is_abandoned.set(lambda: is_abandoned() or outer())
    try:
        return call()
    finally:
        _is_abandoned.reset(token)


def is_in_task() -> bool:
    return _is_abandoned.get() is not None


def _stop_if_abandoned() -> None:
    if (is_abandoned := _is_abandoned.get()) and is_abandoned():
        raise KeyboardInterrupt
