"""A table of numbers with a name for each row and column."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from riskset._messages import name_some
from riskset.io.audit import Notes
from riskset.io.bulk import parse_bulk
from riskset.io.cells import MISSING_NUMBER, BadNumber, is_number
from riskset.io.table import Table, open_table


def read_matrix(path: str | Path, notes: Notes) -> pd.DataFrame:
    """Read the matrix as it lies in the file, with names as text and repeats left in."""
    with open_table(path, notes) as table:
        label = _label_column(table)
        columns = table.header[label + 1 :]
        if not columns:
            raise ValueError(
                "Found only one column. A matrix needs names in the first column and numbers "
                "in the others, separated by tabs, commas or semicolons."
            )
        names: list[str] = []
        lines: list[int] = []

        def numbers() -> Iterator[str]:
            for row in table.rows:
                *labels, cells = row.text.split("\n", label + 1)
                names.append(labels[-1].strip())
                lines.append(row.line)
                yield cells

        try:
            values = parse_bulk(numbers())
        except BadNumber as error:
            row, column = divmod(error.position, len(columns))
            raise ValueError(
                f"Line {lines[row]} has, for {names[row]!r} and {columns[column]!r}, the value "
                f"{error} Only the first column and the header may hold text."
            ) from None
    return pd.DataFrame(values.reshape(len(names), len(columns)), names, columns, copy=False)


def orient(
    matrix: pd.DataFrame, path: str | Path, notes: Notes, *, genes_in_rows: bool
) -> pd.DataFrame:
    """Turn the matrix to samples x genes, and check that each sample has an id of its own."""
    X = matrix.T if genes_in_rows else matrix
    layout = "rows" if genes_in_rows else "columns"
    notes.state(
        "layout", f"The matrix has genes in {layout}: {X.shape[1]:,} by {len(X):,} samples."
    )
    unnamed = X.index == ""
    if unnamed.any():
        if X[unnamed].notna().to_numpy().any():
            raise ValueError(f"{path}: A sample has values but no id. Name it or remove it.")
        X = X[~unnamed]
    if X.index.has_duplicates:
        repeated = name_some(X.index[X.index.duplicated()].unique())
        raise ValueError(
            f"{path}: The matrix repeats the sample ids {repeated}. Rename or remove the repeats."
        )
    return X


def blank_infinite(X: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """Turn infinite cells, usually logs of zero, into gaps."""
    values = X.to_numpy()
    infinite = np.isinf(values)
    if not infinite.any():
        return X
    samples, genes = np.nonzero(infinite)
    cells = map("{} in {}".format, X.columns[genes], X.index[samples])
    notes.name("infinite_values", "Turned {} into gaps.", cells, "infinite value")
    return pd.DataFrame(np.where(infinite, np.nan, values), X.index, X.columns, copy=False)


def _label_column(table: Table) -> int:
    """R and pandas put unnamed row numbers before the column of names unless told not to."""
    if len(table.header) < 3 or table.header[0]:
        return 0
    first, second = table.first_row.cells[:2]
    return int(first.isdigit() and not is_number(second) and second.lower() not in MISSING_NUMBER)
