"""Clinical covariates: filling their gaps, and coding them as numeric columns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskset._matrix import GeneMatrix
from riskset._messages import count, name_some

MAX_LEVELS = 100
MIN_LEVEL_SIZE = 5


def covariate_table(covariates: Any, patients: GeneMatrix) -> pd.DataFrame:
    """The covariates in the patients' order and under their ids; no columns for None."""
    if covariates is None:
        return pd.DataFrame(index=patients.samples)
    table = pd.DataFrame(patients.align(covariates, "covariates")).infer_objects()
    if not isinstance(covariates, pd.DataFrame | pd.Series):
        table = table.add_prefix("covariate_")
    table = table.set_axis(patients.samples).rename(columns=str)
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()]
        raise ValueError(f"covariates repeats the columns {name_some(repeated)}. Keep one of each.")
    return table


@dataclass(frozen=True)
class CovariateFilling:
    """Gaps become the training median or the commonest level, and rare levels join that level."""

    fills: dict[str, float | str]
    merges: dict[str, dict[str, str]]
    """For each categorical covariate, the level that each level counts as."""

    @classmethod
    def learn(cls, table: pd.DataFrame, training: Any = slice(None), keep: Any = None) -> Self:
        """Learn from the `training` rows. The others lend only the names of their levels.

        `keep` lists each covariate's levels that stay apart, if a model has settled that already.
        """
        filling = cls({}, {})
        for name, column in table.items():
            known = column.iloc[training].dropna()
            if known.empty:
                raise ValueError(f"Covariate {name!r} has no values. Leave it out.")
            if _is_numeric(column):
                filling.fills[name] = float(np.median(_as_numbers(known)))
                continue
            sizes = _as_text(known).value_counts().reindex(_levels_of(column), fill_value=0)
            commonest = filling.fills[name] = sizes.idxmax()
            apart = keep[name] if keep else sizes.index[sizes >= MIN_LEVEL_SIZE]
            filling.merges[name] = {
                level: level if level in apart else commonest for level in sizes.index
            }
        return filling

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        _require_columns(table, self.fills)
        filled = {}
        for name, fill in self.fills.items():
            if merges := self.merges.get(name):
                text = _as_text(table[name])
                _require_levels(text, merges)
                levels = [merges.get(level, fill) for level in text]
                filled[name] = pd.Categorical(levels, [k for k, v in merges.items() if k == v])
            else:
                numbers = _as_numbers(table[name])
                filled[name] = np.where(np.isnan(numbers), fill, numbers)
        return pd.DataFrame(filled, table.index)


@dataclass(frozen=True)
class CovariateCoding:
    """Numbers as they are; for text and categories, an indicator for each level but the first."""

    levels: dict[str, tuple[str, ...] | None]

    @classmethod
    def learn(cls, table: pd.DataFrame) -> Self:
        return cls({name: None if _is_numeric(c) else _levels_of(c) for name, c in table.items()})

    @property
    def names(self) -> list[str]:
        return [
            name if levels is None else f"{name}[{level}]"
            for name, levels in self.levels.items()
            for level in ([name] if levels is None else levels[1:])
        ]

    def encode(self, table: pd.DataFrame) -> NDArray[np.float64]:
        _require_columns(table, self.levels)
        columns = [np.empty((len(table), 0))]
        for name, levels in self.levels.items():
            if levels is None:
                values = _as_numbers(table[name])
                gaps = ~(np.abs(values) <= 1e100)
                columns.append(values[:, None])
            else:
                text = _as_text(table[name])
                _require_levels(text, levels)
                gaps = text.isna().to_numpy()
                columns.append(text.to_numpy()[:, None] == np.array(levels[1:], dtype=object))
            if gaps.any():
                raise ValueError(
                    f"Covariate {name!r} is missing or infinite for "
                    f"{count(int(gaps.sum()), 'patient')}: {name_some(table.index[gaps])}. "
                    "Fill the gaps, or drop these patients."
                )
        return np.hstack(columns, dtype=np.float64)


def code_covariates(
    covariates: Any, patients: GeneMatrix
) -> tuple[CovariateCoding, NDArray[np.float64]]:
    """Learn the coding of some training covariates, and apply it."""
    if covariates is None:
        return CovariateCoding({}), np.empty((len(patients.samples), 0))
    table = covariate_table(covariates, patients)
    coding = CovariateCoding.learn(table)
    return coding, coding.encode(table)


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "biuf"


def _levels_of(column: pd.Series) -> tuple[str, ...]:
    """The levels that occur, as text: in a Categorical's own order, or else sorted."""
    present = column.dropna().astype("category").cat.remove_unused_categories().cat.categories
    if len(present) > MAX_LEVELS:
        raise ValueError(
            f"Covariate {column.name!r} is text with {len(present)} different values, such as "
            f"{name_some(present[:3])}. Convert it to numbers, "
            f"or merge it to at most {MAX_LEVELS} levels."
        )
    return tuple(dict.fromkeys(str(level) for level in present))


def _as_text(column: pd.Series) -> pd.Series:
    """Levels as `_levels_of` spells them, with gaps kept."""
    return column.astype(object).map(str, na_action="ignore")


def _require_levels(column: pd.Series, known: Any) -> None:
    if len(unseen := column[column.notna() & ~column.isin(list(known))].unique()):
        raise ValueError(
            f"Covariate {column.name!r} has levels that the model has not seen: "
            f"{name_some(unseen)}. Recode them to one of {name_some(known, 12)}."
        )


def _require_columns(table: pd.DataFrame, names: Any) -> None:
    if absent := [name for name in names if name not in table]:
        raise ValueError(
            f"The model needs the covariates {name_some(absent)}. "
            "Pass them as `covariates` (--clinical)."
        )


def _as_numbers(column: pd.Series) -> NDArray[np.float64]:
    numbers = pd.to_numeric(column, errors="coerce")
    if (text := numbers.isna() & column.notna()).any():
        raise ValueError(
            f"Covariate {column.name!r} must be numeric, "
            f"but has {name_some(column[text].unique())}."
        )
    return numbers.to_numpy(dtype=np.float64, na_value=np.nan)
