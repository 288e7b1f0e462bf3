"""Tasks on a dask.distributed cluster."""

from riskset._cluster.connection import use_scheduler
from riskset._cluster.tasks import count_cluster_threads, map_on_cluster

__all__ = ["count_cluster_threads", "map_on_cluster", "use_scheduler"]
