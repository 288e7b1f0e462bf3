"""A real scheduler and worker processes, on loopback."""

import os
import pickle
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import long_run_support as remote
import pytest
from distributed import Client
from joblib import parallel_config
from long_run_support import (
    ENDLESS_RUN,
    ENVIRONMENT,
    STUDY,
    TIMEOUT,
    Shared,
    assert_identical,
    command,
    cox,
    cutpoint,
    gated,
    python,
    validation,
    wait_until,
)

from riskset import _cluster, _core
from riskset._cluster import use_scheduler
from riskset._parallel import count_workers, parallel_map
from riskset.cli import main

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
MATRIX_BYTES = STUDY.X.to_numpy().nbytes


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []
        self.contact = ["--scheduler-file", folder / "scheduler.json"]

    def launch(self, program, *options):
        arguments = python("-m", f"distributed.cli.{program}", *LOOPBACK, *self.contact, *options)
        variables = {**ENVIRONMENT, "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        self.processes.append(subprocess.Popen(arguments, env=variables))
        return self.processes[-1]

    def add_worker(self):
        options = ["--no-nanny", "--nthreads", 1, "--preload", "long_run_support"]
        self.workers.append(self.launch("dask_worker", *options))

    def kill_worker(self):
        worker = self.workers.pop(0)
        worker.kill()
        worker.wait()

    def wait_for_workers(self):
        wait_until(lambda: len(self.client.nthreads()) == len(self.workers))

    def count_matrices_received(self):
        """For each worker, since the last count."""
        arrivals = self.client.run(remote.take_arrivals).values()
        return [sum(size >= MATRIX_BYTES for size in sizes) for sizes in arrivals]

    def wait_until_empty(self):
        wait_until(lambda: not self.client.list_datasets())
        wait_until(lambda: not any(self.client.run(remote.count_held).values()))


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    try:
        cluster.launch("dask_scheduler", "--port", 0)
        with Client(scheduler_file=str(cluster.contact[1]), timeout=TIMEOUT) as cluster.client:
            cluster.address = cluster.client.scheduler.address
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(running_cluster):
    """Two workers, of one thread each."""
    running_cluster.wait_for_workers()
    while len(running_cluster.workers) < 2:
        running_cluster.add_worker()
    running_cluster.wait_for_workers()
    running_cluster.count_matrices_received()
    return running_cluster


@pytest.mark.parametrize("analysis", [cox, cutpoint, validation])
def test_dask_gives_the_same_table_and_sends_the_matrix_once(cluster, analysis, monkeypatch):
    sizes, submit = [], cluster.client.submit

    def measure_and_submit(*arguments, **options):
        sizes.append(len(pickle.dumps((arguments, options))))
        return submit(*arguments, **options)

    monkeypatch.setattr(cluster.client, "submit", measure_and_submit)
    with parallel_config(backend="dask"):
        table = analysis()
    assert_identical(table, analysis(n_jobs=1))
    assert max(cluster.count_matrices_received()) == 1
    assert len(sizes) > 2
    assert max(sizes) < MATRIX_BYTES / 10
    cluster.wait_until_empty()


def test_the_command_sends_the_matrix_once_for_both_scans(cluster, tmp_path):
    table = command(tmp_path, "--scheduler", cluster.address, "--checkpoint", tmp_path)
    assert max(cluster.count_matrices_received()) == 1
    assert table == command(tmp_path, "--threads", 1)
    cluster.wait_until_empty()


def test_run_validates_on_the_cluster(cluster, tmp_path):
    command(tmp_path)
    run = [
        "run",
        str(tmp_path / "expression.tsv"),
        str(tmp_path / "clinical.tsv"),
        "--permutations=3",
    ]
    main([*run, f"--out={tmp_path / 'far'}", f"--scheduler={cluster.address}"])
    assert max(cluster.count_matrices_received()) == 1
    main([*run, f"--out={tmp_path / 'near'}"])
    far, near = ((tmp_path / name / "summary.json").read_text() for name in ("far", "near"))
    assert far == near


def test_the_default_is_the_whole_cluster(cluster, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert count_workers(None) == 1
    with parallel_config(backend="dask"):
        assert count_workers(None) == 2


def test_a_worker_of_another_instruction_set_is_reported(cluster, tmp_path, monkeypatch):
    (tmp_path / "gate").touch()
    monkeypatch.setattr(_core, "instruction_set", lambda: "other")
    with parallel_config(backend="dask"), pytest.warns(UserWarning, match="RISKSET_SIMD"):
        list(parallel_map(gated, Shared(tmp_path), [(0,)], None))


@pytest.mark.parametrize("stop", [signal.SIGINT, 9], ids=["ctrl-c", "killed"])
def test_a_stopped_client_leaves_no_work_or_data(cluster, start, tmp_path, stop):
    child = start(python("-c", ENDLESS_RUN, tmp_path, cluster.address))

    def count(state):
        return len(list(tmp_path.glob(f"{state}-*")))

    wait_until(lambda: count("started") == 2)
    assert cluster.client.list_datasets()
    child.send_signal(stop)
    if stop == signal.SIGINT:
        assert child.stdout.readline() == b"interrupted\n"
    wait_until(lambda: not any(cluster.client.processing().values()))
    wait_until(lambda: count("stopped") == count("started"))
    child.stdin.close()
    cluster.wait_until_empty()
    assert len(cluster.client.nthreads()) == 2


@pytest.mark.parametrize("analysis", [cox, cutpoint, validation])
def test_a_worker_killed_mid_run_changes_nothing(cluster, analysis, monkeypatch):
    def kill_at_first_result(*_):
        if len(cluster.workers) == 2:
            cluster.kill_worker()

    monkeypatch.setattr(_cluster.tasks._Census, "note", kill_at_first_result)
    with parallel_config(backend="dask"):
        table = analysis()
    assert len(cluster.workers) == 1
    assert_identical(table, analysis(n_jobs=1))


def test_late_workers_share_the_work_and_outlive_the_first_ones(cluster, tmp_path):
    def run():
        with parallel_config(backend="dask"):
            return list(parallel_map(gated, Shared(tmp_path), [(k,) for k in range(100)], None))

    def wait_until_all_are_busy():
        wait_until(lambda: all((tmp_path / f"pid-{w.pid}").exists() for w in cluster.workers))

    with ThreadPoolExecutor(1) as background:
        results = background.submit(run)
        try:
            wait_until_all_are_busy()
            cluster.kill_worker()
            cluster.add_worker()
            wait_until_all_are_busy()
            cluster.kill_worker()
        finally:
            (tmp_path / "gate").touch()
    assert results.result() == [(100 * k + 1, 1) for k in range(100)]


def test_a_cluster_without_workers_is_reported(running_cluster, tmp_path, monkeypatch):
    while running_cluster.workers:
        running_cluster.kill_worker()
    monkeypatch.setattr(_cluster.tasks, "_SECONDS_BEFORE_NOTICE", 0)
    # Warnings are errors here, which ends the wait.
    with parallel_config(backend="dask"), pytest.raises(UserWarning, match="no workers"):
        list(parallel_map(gated, Shared(tmp_path), [(0,)], None))


def test_cancelled_work_is_explained(running_cluster, tmp_path, monkeypatch):
    submit = running_cluster.client.submit

    def submit_and_cancel(*arguments, **options):
        future = submit(*arguments, **options)
        future.cancel()
        return future

    monkeypatch.setattr(running_cluster.client, "submit", submit_and_cancel)
    with parallel_config(backend="dask"), pytest.raises(OSError, match="dropped the work"):
        list(parallel_map(gated, Shared(tmp_path), [(0,)], None))


def test_a_silent_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr(_cluster.connection, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(OSError, match="No Dask scheduler answered"), use_scheduler(address):
            pass


@pytest.mark.parametrize("address", ["", "tcp://127.0.0.1:port", "nonsense://127.0.0.1:1"])
def test_a_malformed_address_is_explained(address):
    with pytest.raises(ValueError, match="such as tcp://"), use_scheduler(address):
        pass


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[dask\]"'), use_scheduler("anywhere"):
        pass
