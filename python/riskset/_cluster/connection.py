"""Connecting to a scheduler by its address."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config

from riskset._cluster.sharing import kept_for_block

_SECONDS_TO_CONNECT = 10


@contextmanager
def use_scheduler(address: str | None) -> Iterator[None]:
    """Spread this block's work over the scheduler at `address`; None leaves it here."""
    if address is None:
        yield
        return
    with _connect(address) as client, parallel_config(backend="dask", client=client):
        kept_for_block[client.id] = []
        try:
            yield
        finally:
            del kept_for_block[client.id]


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise ValueError(
            "A scheduler (--scheduler) needs the extra `dask`. In riskset's source folder, run: "
            'pip install ".[dask]"'
        ) from None
    advice = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
    try:
        distributed.comm.addressing.get_address_host_port(address, strict=False)
        return distributed.Client(address, timeout=_SECONDS_TO_CONNECT)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError) as error:
        raise ValueError(f"Cannot use the scheduler {address!r}: {error}. {advice}") from None
    except OSError:
        raise ConnectionError(
            f"No Dask scheduler answered at {address} within {_SECONDS_TO_CONNECT} s. {advice}"
        ) from None
