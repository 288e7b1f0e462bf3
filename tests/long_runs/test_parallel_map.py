"""Tasks on this machine."""

import os
import signal
import threading

import pytest
from joblib import parallel_config
from long_run_support import ENDLESS_RUN, python, wait_until

from riskset._parallel import parallel_map
from riskset._runtime import count_threads


def test_results_keep_their_order_and_tasks_get_one_thread():
    second_is_done = threading.Event()

    def task(shared, number):
        if number:
            second_is_done.set()
        wait_until(second_is_done.is_set)
        return shared + number, count_threads(2)

    assert list(parallel_map(task, 10, [(0,), (1,)], 2)) == [(10, 1), (11, 1)]
    assert count_threads(2) == 2


def test_threads_wait_for_a_slow_caller():
    taken = []
    tasks = [(k,) for k in range(1000)]
    for lead in parallel_map(lambda taken, number: number - len(taken), taken, tasks, 2):
        taken.append(lead)
    assert len(taken) == 1000
    assert max(taken) < 10


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(divmod, 1, [(1,), (0,), (2,)], 2))


def test_loky_runs_tasks_in_other_processes():
    from joblib.externals.loky import get_reusable_executor

    with parallel_config(backend="loky"):
        tasks = [(k,) for k in range(70)]
        results = list(parallel_map(lambda a, b: (a + b, os.getpid()), 1, tasks, 2))
    get_reusable_executor(reuse=True).shutdown()
    totals, processes = zip(*results, strict=True)
    assert totals == tuple(range(1, 71))
    assert os.getpid() not in processes


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_every_thread(start, tmp_path):
    child = start(python("-c", ENDLESS_RUN, tmp_path, ""))
    wait_until(lambda: len(list(tmp_path.glob("started-*"))) == 2)
    child.send_signal(signal.SIGINT)
    assert child.stdout.readline() == b"interrupted\n"
    wait_until(lambda: len(list(tmp_path.glob("stopped-*"))) == 2)
    assert len(list(tmp_path.glob("started-*"))) == 2
