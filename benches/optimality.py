"""The optimality conditions of the Breslow lasso in plain NumPy, to judge every solver alike."""

import numpy as np

from simulate import Arrays


def penalty_grid(data: Arrays) -> np.ndarray:
    """100 penalties, from the smallest that selects no gene down to 0.05 of it."""
    largest = np.abs(_scores(data, np.zeros((data["X"].shape[1], 1)))).max()
    return largest * np.geomspace(1, 0.05, 100)


def kkt_violation(data: Arrays, coefs: np.ndarray, alphas: np.ndarray) -> float:
    """The worst violation over alpha; `coefs` is genes x alphas, on the input scale."""
    scores = _scores(data, coefs) / alphas
    violations = np.where(coefs != 0, np.abs(scores - np.sign(coefs)), np.abs(scores) - 1)
    return float(violations.max(initial=0))


def _scores(data: Arrays, coefs: np.ndarray) -> np.ndarray:
    """The gradient of the mean log likelihood in the standardised genes, genes x alphas."""
    X, time, event = data["X"], data["time"], data["event"]
    predictor = X @ coefs
    hazard = np.exp(predictor - predictor.max(axis=0))
    at_risk = (time >= time[event, None]).astype(float)
    expected = hazard * (at_risk.T @ (1 / (at_risk @ hazard)))
    # The residuals sum to zero, so the genes need no centring.
    return X.T @ (event[:, None] - expected) / (len(time) * X.std(axis=0)[:, None])
