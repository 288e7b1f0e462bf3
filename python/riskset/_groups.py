"""The one rule that turns risks into groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

LABELS = {1: ["low", "high"], 2: ["low", "intermediate", "high"]}
"""By the number of cut-offs."""


def assign_groups(risk: ArrayLike, cutoffs: Sequence[float]) -> pd.Categorical:
    """A patient is in the higher group only if their risk exceeds the cut-off."""
    codes = np.searchsorted(np.asarray(cutoffs), np.asarray(risk), side="left")
    return pd.Categorical.from_codes(codes, LABELS[len(cutoffs)], ordered=True)
