"""The Kaplan-Meier estimate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskset import _core
from riskset._follow_up import FollowUp
from riskset._inference import normal_quantile
from riskset.outcome import Outcome, as_horizons


@dataclass(frozen=True, eq=False)
class KaplanMeier:
    """A survival curve.

    `table` has a row for each distinct time: `at_risk` just before it, its `events` and
    `censored`, and `survival` just after it with `se`, `ci_low` and `ci_high`.
    """

    table: pd.DataFrame

    @property
    def median(self) -> float:
        """When survival falls to a half (the middle of a stretch at exactly that), or NaN."""
        survival, times = self.table["survival"].to_numpy(), self.table.index
        reached, passed = times[survival <= 0.5 + 1e-12], times[survival < 0.5 - 1e-12]
        if reached.empty:
            return np.nan
        return float(reached[0] if passed.empty else (reached[0] + passed[0]) / 2)

    def at(self, times: ArrayLike) -> pd.DataFrame:
        """The number at risk, and survival with its interval: missing beyond the follow-up."""
        times = as_horizons(times)
        known = self.table.index.to_numpy()
        columns = ["survival", "se", "ci_low", "ci_high"]
        steps = np.vstack([[1.0, 0.0, 1.0, 1.0], self.table[columns].to_numpy()])
        values = steps[np.searchsorted(known, times, side="right")]
        values[(times > known[-1]) & (steps[-1, 0] > 0)] = np.nan
        result = pd.DataFrame(values, index=pd.Index(times, name="time"), columns=columns)
        at_risk = np.append(self.table["at_risk"].to_numpy(), 0)
        result.insert(0, "at_risk", at_risk[np.searchsorted(known, times)])
        return result


def kaplan_meier(y: Outcome, *, sample_weight: Any = None, confidence: float = 0.95) -> KaplanMeier:
    """Estimate survival, with Greenwood's standard error and a log-log interval.

    Weights count as numbers of patients.
    """
    follow_up = FollowUp.of(y, sample_weight=sample_weight)
    quantile = normal_quantile(confidence)
    everyone = np.zeros(len(follow_up.time), np.uint32)
    time, at_risk, events, censored = _core.life_table(follow_up.sorted, everyone, 1)
    survivors = np.maximum(at_risk - events, 0)
    survival = np.cumprod(survivors / at_risk)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        log_se = np.sqrt(np.cumsum(events / (at_risk * survivors)))
        power = np.exp(-quantile * log_se / np.log(survival))
        table = pd.DataFrame(
            {
                "at_risk": at_risk,
                "events": events,
                "censored": censored,
                "survival": survival,
                "se": survival * log_se,
                "ci_low": survival**power,
                "ci_high": survival ** (1 / power),
            },
            index=pd.Index(time, name="time"),
        )
    if sample_weight is None:
        table = table.astype(dict.fromkeys(["at_risk", "events", "censored"], np.int64))
    return KaplanMeier(table)
