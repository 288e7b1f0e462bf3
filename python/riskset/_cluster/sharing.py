"""Getting large data to each worker once.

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
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

SECONDS_BETWEEN_CHECKS = 1
# Arrays of this many bytes travel apart, so that two objects that hold one share its copy.
_LARGE_ARRAY = 2**14


# Sending, in the caller's process.


class _Parcel:
    """An array that stays on the scheduler as long as this object and its client live."""

    def __init__(self, client: Any, array: NDArray[Any]) -> None:
        self.name = f"{_prefix(client.id)}{uuid.uuid4().hex}"
        weakref.finalize(self, _withdraw_soon, client, self.name).atexit = False
        client.publish_dataset(array, name=self.name)


_parcels: weakref.WeakValueDictionary[tuple[str, str, bytes], _Parcel]
_parcels = weakref.WeakValueDictionary()
kept_for_block: dict[str, list[_Parcel]] = {}


def share(client: Any, shared: Any, owner: object) -> str:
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
    kept_for_block.get(client.id, []).extend(kept)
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


def fetch_shared(name: str) -> Any:
    """In a worker: the object that `share` published under this name."""
    return _fetch(name, _unpack)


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
        time.sleep(SECONDS_BETWEEN_CHECKS)
        with _fetching:
            withdrawn = set(_fetched)
        with suppress(Exception):  # A scheduler that is gone holds nothing.
            withdrawn -= set(client.list_datasets())
        with _fetching:
            for name in withdrawn:
                del _fetched[name]
            if not _fetched:
                return
