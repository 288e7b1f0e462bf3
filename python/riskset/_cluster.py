"""Tasks on a dask.distributed cluster.

What tasks share is published on the scheduler, and a worker fetches it with its first task. So no
worker holds the only copy, and a task, which depends on nothing, can run on any that joins.
Scattered data would die with its worker, and Dask drops its spare copies and sends them again.
"""

import hashlib
import io
import pickle
import threading
import time
import uuid
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np
from joblib import parallel_config
from numpy.typing import NDArray

from riskset import _core
from riskset._runtime import run_task

T = TypeVar("T")

_SECONDS_TO_CONNECT = 10
_SECONDS_BEFORE_NOTICE = 10
_SECONDS_BETWEEN_CHECKS = 1
# Arrays of this many bytes travel apart, so that two objects that hold one share its copy.
_LARGE_ARRAY = 2**14


@contextmanager
def use_scheduler(address: str | None) -> Iterator[None]:
    """Spread this block's work over the scheduler at `address`; None leaves it here."""
    if address is None:
        yield
        return
    with _connect(address) as client, parallel_config(backend="dask", client=client):
        _kept_for_block[client.id] = []
        try:
            yield
        finally:
            del _kept_for_block[client.id]


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise ValueError(
            "A scheduler (--scheduler) needs the extra `dask`. In riskset's source folder, run: "
            'pip install ".[dask]"'
        ) from None
    advice = "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
    try:
        distributed.comm.addressing.get_address_host_port(address, strict=False)
        return distributed.Client(address, timeout=_SECONDS_TO_CONNECT)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError) as error:
        raise ValueError(f"Cannot use the scheduler {address!r}: {error}. {advice}") from None
    except OSError:
        raise ConnectionError(
            f"No Dask scheduler answered at {address} within {_SECONDS_TO_CONNECT} s. {advice}"
        ) from None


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
            name = _share(client, shared, owner)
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
        if now > self._counted_at + _SECONDS_BETWEEN_CHECKS:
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


# Sending, in the caller's process.


class _Parcel:
    """An array that stays on the scheduler as long as this object and its client live."""

    def __init__(self, client: Any, array: NDArray[Any]) -> None:
        self.name = f"{_prefix(client.id)}{uuid.uuid4().hex}"
        weakref.finalize(self, _withdraw_soon, client, self.name).atexit = False
        client.publish_dataset(array, name=self.name)


_parcels: weakref.WeakValueDictionary[tuple[str, str, bytes], _Parcel]
_parcels = weakref.WeakValueDictionary()
_kept_for_block: dict[str, list[_Parcel]] = {}


def _share(client: Any, shared: Any, owner: object) -> str:
    """Publish what the scheduler lacks of `shared`, and return the name to fetch it by."""
    import cloudpickle  # type: ignore[import-untyped]

    kept: list[_Parcel] = []

    def publish(flat: NDArray[Any]) -> str:
        content = (client.id, flat.dtype.str, hashlib.sha256(flat.data).digest())
        kept.append(_parcels.get(content) or _parcels.setdefault(content, _Parcel(client, flat)))
        return kept[-1].name

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, part: Any) -> Any:
            if type(part) is np.ndarray and part.dtype.kind in "iuf" and part.nbytes > _LARGE_ARRAY:
                order: Any = "F" if part.flags.f_contiguous else "C"
                return publish(part.ravel(order)), part.shape, order
            return None

    client.run_on_scheduler(_withdraw_when_clients_leave)
    stream = io.BytesIO()
    Packer(stream).dump(shared)
    name = publish(np.frombuffer(stream.getvalue(), np.uint8))
    weakref.finalize(owner, kept.clear)
    _kept_for_block.get(client.id, []).extend(kept)
    return name


def _prefix(client_id: str) -> str:
    return f"riskset/{client_id}/"


def _withdraw_soon(client: Any, name: str) -> None:
    """The garbage collector calls this from any thread, so it must not wait for the client."""

    async def withdraw() -> None:
        # If this fails the client has left, and the scheduler has cleared up.
        with suppress(Exception):
            await client.unpublish_dataset(name, asynchronous=True)

    if client.status == "running":
        client.loop.add_callback(withdraw)


def _withdraw_when_clients_leave(dask_scheduler: Any) -> None:
    """Runs on the scheduler, which would otherwise keep the data of a killed client for ever."""
    from distributed import SchedulerPlugin

    class Janitor(SchedulerPlugin):
        def remove_client(self, scheduler: Any, client: str) -> None:
            datasets = scheduler.extensions["publish"].datasets
            for name in [name for name in datasets if str(name).startswith(_prefix(client))]:
                del datasets[name]

    if "riskset" not in dask_scheduler.plugins:
        dask_scheduler.add_plugin(Janitor(), name="riskset")


# Receiving, in a worker's process.

_fetched: dict[str, Any] = {}
_fetching = threading.RLock()


def _work(key: str, function: Callable[..., T], name: str, task: tuple[Any, ...]) -> tuple[T, str]:
    from distributed import get_worker

    states = get_worker().state.tasks

    def is_abandoned() -> bool:
        return getattr(states.get(key), "state", "cancelled") == "cancelled"

    try:
        result = run_task(partial(function, _fetch(name, _unpack), *task), is_abandoned)
    except KeyboardInterrupt:
        # Dask would take it for an order to shut the worker down.
        raise CancelledError from None
    return result, _core.instruction_set()


def _fetch(name: str, unpack: Callable[[NDArray[Any]], Any] = np.asarray) -> Any:
    from distributed import get_client

    with _fetching:
        if name not in _fetched:
            client = get_client()
            value = unpack(client.get_dataset(name))
            if not _fetched:
                threading.Thread(target=_forget_withdrawn, args=[client], daemon=True).start()
            _fetched[name] = value
        return _fetched[name]


def _unpack(pickled: NDArray[np.uint8]) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, label: Any) -> Any:
            name, shape, order = label
            return _fetch(name).reshape(shape, order=order)

    return Unpacker(io.BytesIO(pickled.tobytes())).load()


def _forget_withdrawn(client: Any) -> None:
    """Free this worker's copies as they leave the scheduler, until it has none."""
    while True:
        time.sleep(_SECONDS_BETWEEN_CHECKS)
        with _fetching:
            withdrawn = set(_fetched)
        with suppress(Exception):  # A scheduler that is gone holds nothing.
            withdrawn -= set(client.list_datasets())
        with _fetching:
            for name in withdrawn:
                del _fetched[name]
            if not _fetched:
                return
