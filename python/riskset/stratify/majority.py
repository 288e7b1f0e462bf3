"""Groups by a vote of many cuts."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskset._groups import assign_groups


def majority_groups(scores: pd.Series, cuts: NDArray[np.float64]) -> tuple[float, pd.DataFrame]:
    """Put each patient where most cuts put them; a tied vote means low.

    Returns the one cut-off that gives these groups, and each patient's `group` with the share of
    the cuts that agree, its `probability`.
    """
    cuts = np.sort(cuts)
    cutoff = float(cuts[len(cuts) // 2])
    votes_for_high = np.searchsorted(cuts, scores, side="left")
    probability = np.maximum(votes_for_high, len(cuts) - votes_for_high) / len(cuts)
    columns = {"group": assign_groups(scores, [cutoff]), "probability": probability}
    return cutoff, pd.DataFrame(columns, scores.index)
