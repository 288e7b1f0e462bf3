"""Putting lasso solvers on equal terms: the same penalties, folds and accuracy."""

import sys
from functools import cache

import numpy as np

from checks import Check
from optimality import kkt_violation, penalty_grid
from race import Contender, Result, race
from simulate import Arrays, simulate, training_masks

_KKT_LIMIT = 1e-4
# Neighbouring penalties differ by 3%, and the tuning curve is flat at its top.
_MAX_STEPS_APART = 3


def lasso_problem(n_patients: int, n_genes: int) -> Arrays:
    data = simulate(n_patients, n_genes)
    return data | {"alphas": penalty_grid(data), "training": training_masks(data["event"], 5)}


@cache
def race_paths(n_patients: int, n_genes: int) -> tuple[Result, Result, float]:
    """riskset's path, adelie's at the same accuracy, and the `irls_tol` which that took."""
    data = lasso_problem(n_patients, n_genes)
    irls_tol = _find_irls_tol(data)
    ours, peer = race(data, Contender("riskset.path"), Contender("adelie.path", irls_tol=irls_tol))
    return ours, peer, irls_tol


def path_checks(data: Arrays, ours: Result, peer: Result) -> list[Check]:
    return [
        Check(f"KKT {side.package}", _path_kkt(data, side), _KKT_LIMIT) for side in (ours, peer)
    ]


def tuning_checks(data: Arrays, ours: Result, loose_peer: Result) -> list[Check]:
    """The accuracy of the two final fits, and how far apart their penalties are."""
    checks, steps = [], []
    for side, limit in [(ours, _KKT_LIMIT), (loose_peer, None)]:
        coef, alpha = side.answer["coef"], side.answer["alpha"]
        violation = kkt_violation(data, coef[:, None], alpha)
        checks.append(Check(f"final KKT {side.package}", violation, limit))
        steps.append(np.abs(data["alphas"] - alpha).argmin() + 1)
    what = f"penalties {steps[0]} and {steps[1]} of {len(data['alphas'])}, apart by"
    return [*checks, Check(what, abs(steps[0] - steps[1]), _MAX_STEPS_APART)]


def _path_kkt(data: Arrays, result: Result) -> float:
    return kkt_violation(data, result.answer["coefs"], data["alphas"])


def _find_irls_tol(data: Arrays) -> float:
    """Tighten adelie from its default until it just meets the limit."""
    irls_tol = 1e-7
    while irls_tol > 1e-18:
        trial = Contender("adelie.path", irls_tol=irls_tol)
        violation = _path_kkt(data, *race(data, trial, min_rounds=1, min_seconds=0))
        if violation <= _KKT_LIMIT:
            return irls_tol
        # The violation falls no faster than the root of the tolerance, so this hardly overshoots.
        irls_tol *= min(0.8, (_KKT_LIMIT / violation) ** 2)
    sys.exit(f"adelie does not reach a KKT violation of {_KKT_LIMIT:g} at any irls_tol.")
