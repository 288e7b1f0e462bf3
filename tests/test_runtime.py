"""Ctrl-C, forks, threads and instruction sets. No test depends on how fast anything is."""

import os
import pickle
import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest
from joblib import cpu_count

import riskset as rs
from riskset import _core
from support import assert_close, simulate

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

# Each call would far outlast the fixture's timeout. The scan's genes are one column, repeated.
ENDLESS = """
study = simulate(1000, 2000)
X, y = study.X.to_numpy(), study.y
deep = {"l1_ratio": 0.5, "alphas": np.geomspace(1, 1e-4, 10_000), "tol": 1e-8}
genome = np.broadcast_to(X[:, :1], (1000, 2 * 10**6))
calls = {
    "scan": lambda: rs.cox_scan(genome, y, covariates=X[:, 1:60]),
    "path": lambda: rs.cox_path(X, y, **deep),
    "tuning": lambda: rs.CoxNet(**deep, n_repeats=2, stop_early=False).fit(X, y),
}
"""


@posix_only
def test_long_work_reports_progress_and_ends_on_ctrl_c(python):
    child = python(
        ENDLESS
        + """
signal.signal(signal.SIGINT, signal.default_int_handler)

class Bar:
    def __init__(self, label, unit, total):
        self.n, self.total, self.is_watched = 0, total, label != "Reading genes"
    def update(self, steps):
        if steps and not self.n and self.is_watched:
            print(steps, self.total)
        self.n += steps
    def close(self):
        pass

_runtime.progress_bar = Bar
for name, call in calls.items():
    try:
        call()
    except KeyboardInterrupt:
        print(name, "interrupted")
print(rs.cox_scan(X, y)["status"].unique()[0])
"""
    )
    for name, expected in [("scan", 2 * 10**6), ("path", 10_000), ("tuning", 10_000)]:
        done, total = map(int, child.stdout.readline().split())
        assert 0 < done < total == expected
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.05)  # Lets the report return, so that the signal meets the core.
        child.send_signal(signal.SIGINT)
        assert child.stdout.readline().decode() == f"{name} interrupted\n"
    assert child.stdout.read() == b"ok\n"


@posix_only
def test_a_forked_child_can_use_threads(python):
    child = python("""
study = simulate(80, 500)
def work():
    model = rs.CoxNet(random_state=0, n_jobs=2).fit(study.X, study.y)
    return np.append(model.coef_, rs.cox_scan(study.X, study.y, n_jobs=2)["coef"])
expected = work()
if os.fork() == 0:
    signal.alarm(120)
    print(np.array_equal(work(), expected))
    os._exit(0)
os.wait()
""")
    assert child.stdout.read() == b"True\n"


def test_other_threads_run_while_the_core_works(python):
    # With so long a switch interval, the waiting thread runs only if the core gives up the GIL.
    child = python(
        ENDLESS
        + """
sys.setswitchinterval(1000)
has_started, scan = threading.Event(), _core.cox_scan
def announce_and_scan(*arguments):
    has_started.set()
    return scan(*arguments[:-1], _runtime.Job(1, max))
_core.cox_scan = announce_and_scan
threading.Thread(target=calls["scan"]).start()
has_started.wait()
print("ran")
os._exit(0)
"""
    )
    assert child.stdout.read() == b"ran\n"


@pytest.mark.parametrize(
    ("variable", "n_jobs", "threads"),
    [
        ("1", None, 1),
        ("1,4", None, 1),
        ("1", 3, 3),
        ("1", -1, cpu_count()),
        ("9999", None, cpu_count()),
        ("", None, cpu_count()),
        ("0", None, cpu_count()),
    ],
)
def test_omp_num_threads_caps_the_default(monkeypatch, variable, n_jobs, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    spies = {n: Mock(wraps=getattr(_core, n)) for n in ["cox_scan", "cox_path", "tune_cox_path"]}
    for name, spy in spies.items():
        monkeypatch.setattr(_core, name, spy)
    study = simulate(40, 3)
    rs.cox_scan(study.X, study.y, n_jobs=n_jobs)
    rs.cox_path(study.X, study.y, n_jobs=n_jobs)
    rs.CoxNet(n_jobs=n_jobs, random_state=0).fit(study.X, study.y)
    assert [spy.call_args.args[-1].threads for spy in spies.values()] == [threads] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_the_core_starts_only_the_threads_allowed(python):
    child = python(
        ENDLESS
        + """
def count_threads():
    return len(os.listdir("/proc/self/task"))
def report(*_):
    print(count_threads() - before)
    os._exit(0)
_runtime.progress_bar, before = report, count_threads()
calls["scan"]()
""",
        OMP_NUM_THREADS="1",
    )
    assert child.stdout.read() == b"1\n"


def test_instruction_sets_agree_within_rounding(python):
    script = """
study = simulate(101, 333)
X, y, results = study.X, study.y, []
for options in ({}, {"covariates": study.covariates, **study.options("all")}):
    net = rs.CoxNet(tol=1e-11, random_state=0).fit(X, y, **options)
    results += [
        rs.cox_scan(X, y, **options)[["coef", "se", "p_score"]],
        rs.CoxPH().fit(X.iloc[:, :9], y, **options).covariance_,
        rs.cox_path(X, y, l1_ratio=0.5, n_alphas=20, tol=1e-11, **options).coefs,
        net.tuning_,
        net.coef_,
    ]
pickle.dump((_core.instruction_set(), results), sys.stdout.buffer)
"""
    children = [python(script, RISKSET_SIMD=cap) for cap in ["", "avx2", "scalar"]]
    names, (default, *capped) = zip(*(pickle.loads(c.stdout.read()) for c in children), strict=True)
    assert names[1:] == ("avx2" if names[0] == "avx512" else names[0], "scalar")
    for results in capped:
        for actual, expected in zip(results, default, strict=True):
            assert_close(actual, expected)
