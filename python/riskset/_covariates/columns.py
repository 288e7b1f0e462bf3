"""Reading a covariate as numbers or as levels."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskset._matrix import GeneMatrix
from riskset._messages import name_some

MAX_LEVELS = 100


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


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "biuf"


def levels_of(column: pd.Series) -> tuple[str, ...]:
    """The levels that occur, as text: in a Categorical's own order, or else sorted."""
    present = column.dropna().astype("category").cat.remove_unused_categories().cat.categories
    spellings = [_spell(level) for level in present]
    if not isinstance(column.dtype, pd.CategoricalDtype):
        _refuse_stray_text(column.name, spellings)
        spellings.sort(key=str.casefold)
    levels: dict[str, str] = {}
    for spelling in spellings:
        levels.setdefault(spelling.casefold(), spelling)
    if len(levels) > MAX_LEVELS:
        raise ValueError(
            f"Covariate {column.name!r} is text with {len(levels)} different values, such as "
            f"{name_some(present[:3])}. Convert it to numbers, "
            f"or merge it to at most {MAX_LEVELS} levels."
        )
    return tuple(levels.values())


def as_levels(column: pd.Series, known: Collection[str]) -> pd.Series:
    """Each value as the known level that it spells, in any case. Gaps stay gaps."""
    by_key = {level.casefold(): level for level in known}
    found = {value: by_key.get(_spell(value).casefold()) for value in column.dropna().unique()}
    if unseen := [value for value, level in found.items() if level is None]:
        raise ValueError(
            f"Covariate {column.name!r} has levels that the model has not seen: "
            f"{name_some(unseen)}. Recode them to one of {name_some(known, 12)}."
        )
    return column.astype(object).map(found).astype(object)


def require_columns(table: pd.DataFrame, names: Any) -> None:
    if absent := [name for name in names if name not in table]:
        raise ValueError(
            f"The model needs the covariates {name_some(absent)}. "
            "Pass them as `covariates` (--clinical)."
        )


def as_numbers(column: pd.Series) -> NDArray[np.float64]:
    numbers = pd.to_numeric(column, errors="coerce")
    if (text := numbers.isna() & column.notna()).any():
        raise ValueError(
            f"Covariate {column.name!r} must be numeric, "
            f"but has {name_some(column[text].unique())}."
        )
    return numbers.to_numpy(dtype=np.float64, na_value=np.nan)


def _spell(value: Any) -> str:
    # One gap turns a column of whole numbers into floats.
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if is_whole else value).strip()


def _refuse_stray_text(name: Any, spellings: list[str]) -> None:
    """A measurement with one value like '>85' must not become a factor."""
    is_text = np.isnan(
        pd.to_numeric(pd.Series(spellings, dtype=object), errors="coerce").astype(float)
    )
    if (~is_text).sum() > max(10, is_text.sum()):
        raise ValueError(
            f"Covariate {name!r} holds numbers as text, beside "
            f"{name_some(np.array(spellings)[is_text]) or 'no other values'}. "
            "Make every value a number or a gap."
        )
