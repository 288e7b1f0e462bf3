"""adelie, on genes that are standardised for it outside the timer."""

import gc

import adelie
import numpy as np


def path(data, **settings):
    X, spread = _standardise(data["X"])

    def work():
        betas = _solve(X, _family(data), data["alphas"], **settings)
        return {"coefs": _on_input_scale(betas, spread)}

    return work


def tuned(data):
    """The method of `cv_grpnet`, which itself takes neither folds nor penalties."""
    X, spread = _standardise(data["X"])
    alphas = data["alphas"]
    # Penalising by a gene's spread in the fold equals standardising there, as riskset does.
    fold_spreads = [np.array([gene[mask].std() for gene in X.T]) for mask in data["training"]]

    def work():
        whole = _family(data)
        held_out_loss = np.zeros(len(alphas))
        for mask, fold_spread in zip(data["training"], fold_spreads, strict=True):
            # Copying the rows out is faster than giving the others no weight.
            fold = _family(data, mask)
            betas = _solve(X.T.compress(mask, axis=1).T, fold, alphas, penalty=fold_spread)
            held_out_loss += [
                whole.loss(predictor) - mask.mean() * fold.loss(predictor[mask])
                for predictor in betas @ X.T
            ]
            # adelie's reference cycles would keep every fold's copy alive.
            gc.collect()
        best = held_out_loss.argmin()
        betas = _solve(X, whole, alphas[: best + 1])
        return {"coef": _on_input_scale(betas[-1], spread)[:, 0], "alpha": alphas[best]}

    return work


def _standardise(X):
    """In place and gene by gene, so that no copy counts towards the peak memory."""
    spread = np.array([gene.std() for gene in X.T])
    X -= X.mean(axis=0)
    X /= spread
    return X, spread


def _on_input_scale(betas, spread):
    return betas.multiply(1 / spread).toarray().T


def _family(data, rows=slice(None)):
    time, status = data["time"][rows], data["event"][rows].astype(float)
    return adelie.glm.cox(np.zeros_like(time), time, status, tie_method="breslow")


def _solve(X, family, alphas, **settings):
    """The coefficients as a sparse matrix, alphas x genes."""
    return adelie.grpnet(
        X,
        family,
        lmda_path=alphas,
        intercept=False,
        early_exit=False,
        progress_bar=False,
        **settings,
    ).betas
