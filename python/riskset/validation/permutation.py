"""The permutation test of a whole cross-validated analysis."""

from math import gcd

import numpy as np
from numpy.typing import NDArray

from riskset._parallel import count_workers, parallel_map
from riskset._resampling import Split, permute_within
from riskset._runtime import progress_bar
from riskset.validation.fold import Study, pooled_c_index, run_fold

# Permutations in a task: enough to repay the fold's preparation, few enough to show progress.
_TASK_SIZE = 50


def permutation_test(
    study: Study, splits: list[Split], observed: float, limit: int, seed: int, n_jobs: int | None
) -> tuple[float, NDArray[np.float64]]:
    """Return the p-value of the `observed` C-index, and the C-index of each permutation run.

    Outcomes move only within a fold and stratum. So the folds stay as balanced as they were
    drawn, and the test is exact. It stops once p is sure to exceed 0.1 (Besag and Clifford 1991).
    """
    membership = np.zeros((len(study.y), len(splits) + 1), dtype=np.int64)
    for column, (train, test) in enumerate(splits):
        membership[train, column], membership[test, column] = 1, 2
    if study.strata is not None:
        membership[:, -1] = study.strata
    cells = np.unique(membership, axis=0, return_inverse=True)[1].ravel()

    enough = max(10, limit // 10 + 1)
    null = np.empty(0)
    with progress_bar("Permutations", "fit", limit * len(splits)) as bar:
        while len(null) < limit:
            # Most analyses without signal stop within the first round.
            stop = min(limit, len(null) + (1000 if len(null) else 3 * enough))
            drawn = [permute_within(cells, study.groups, seed, k) for k in range(len(null), stop)]
            threads = count_workers(n_jobs)
            n_chunks = max(threads // gcd(threads, len(splits)), -(-len(drawn) // _TASK_SIZE))
            chunks = np.array_split(np.arange(len(drawn)), min(n_chunks, len(drawn)))
            tasks = [(split, [drawn[k] for k in c]) for split in splits for c in chunks]
            pairs = []
            for results in parallel_map(run_fold, study, tasks, n_jobs):
                pairs += results
                bar.update(len(results))
            null = np.append(
                null, [pooled_c_index(pairs[k :: len(drawn)]) for k in range(len(drawn))]
            )
            # A permutation that failed altogether counts against the signature.
            as_good = np.flatnonzero(~(null < observed - 1e-12))
            if len(as_good) >= enough:
                used = as_good[enough - 1] + 1
                return enough / used, null[:used]
    return (len(as_good) + 1) / (limit + 1), null
