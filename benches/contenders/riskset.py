"""riskset, through its public API, on the data as it comes."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from riskset import CoxNet, CoxPH, concordance_index, cox_path, cox_scan, surv


def scan(data, n_jobs=1):
    y = surv(data["time"], data["event"])

    def work():
        table = cox_scan(data["X"], y, n_jobs=n_jobs)
        return {"coef": table["coef"], "se": table["se"]}

    return work


def path(data):
    y = surv(data["time"], data["event"])

    def work():
        fit = cox_path(data["X"], y, alphas=data["alphas"], ties="breslow", n_jobs=1)
        return {"coefs": fit.coefs}

    return work


def tuned(data, n_jobs=1, **settings):
    y = surv(data["time"], data["event"])
    splits = [(np.flatnonzero(mask), np.flatnonzero(~mask)) for mask in data["training"]]

    def work():
        model = CoxNet(alphas=data["alphas"], cv=splits, ties="breslow", n_jobs=n_jobs, **settings)
        model.fit(data["X"], y)
        return {"coef": model.coef_, "alpha": model.alpha_, "curve": model.tuning_["loglik"]}

    return work


def cox(data):
    y = surv(data["time"], data["event"])

    def work():
        model = CoxPH().fit(data["X"], y)
        return {"coef": model.coef_, "se": model.se_}

    return work


def c_index(data):
    y = surv(data["time"], data["event"])
    return lambda: {"C": concordance_index(y, data["risk"])}


def command(data, expression, clinical):
    """`riskset run` as a user types it: start-up, reading and the report count, on every core."""
    program = Path(sys.executable).with_name("riskset")
    unpinned = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}

    def work():
        with TemporaryDirectory() as scratch:
            out = Path(scratch) / "results"
            words = [program, "run", expression, clinical, "--out", out]
            finished = subprocess.run(words, env=unpinned, capture_output=True, text=True)
            if finished.returncode:
                sys.exit(finished.stderr)
            return {"C": json.loads((out / "summary.json").read_text())["c_index"]}

    return work
