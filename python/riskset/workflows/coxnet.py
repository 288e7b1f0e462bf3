"""The lasso Cox signature."""

from sklearn.pipeline import Pipeline

from riskset.models import CoxNet
from riskset.preprocessing import GeneFilter


def coxnet_pipeline(seed: int, n_jobs: int | None) -> Pipeline:
    return Pipeline(
        [("filter", GeneFilter(n_jobs=n_jobs)), ("model", CoxNet(random_state=seed, n_jobs=n_jobs))]
    )
