"""Running tasks on a dask.distributed cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config


@contextmanager
def use_scheduler(address: str | None) -> Iterator[None]:
    """Spread the work of this block over the scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    from distributed import Client

    with Client(address, timeout=10), parallel_config(backend="dask"):
        yield
