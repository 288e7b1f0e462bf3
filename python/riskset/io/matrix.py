"""A table of numbers with a name for each row and column."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from riskset._messages import name_some
from riskset.io.audit import Notes
from riskset.io.cells import MISSING_NUMBER, BadNumber, decimal_mark, is_number, parse_block
from riskset.io.table import Row, Table, open_table

# Large enough to hide the cost of a call to the parser, small enough to stay in the cache.
_BLOCK_CHARACTERS = 1 << 19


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
        # This grows in place, where joining a list of blocks would hold the matrix twice.
        numbers = bytearray()
        mark = None
        for block in _blocks(table.rows):
            parts = [row.text.split("\n", label + 1) for row in block]
            text = "\n".join(part[-1] for part in parts)
            mark = mark or decimal_mark(text)
            try:
                numbers += parse_block(text, mark).data
            except BadNumber as error:
                row, column = divmod(error.position, len(columns))
                raise ValueError(
                    f"Line {block[row].line} has, for {parts[row][label].strip()!r} and "
                    f"{columns[column]!r}, the value {error} Only the first column and the "
                    "header may hold text."
                ) from None
            names += (part[label].strip() for part in parts)
    values = np.frombuffer(numbers).reshape(len(names), len(columns))
    return pd.DataFrame(values, index=names, columns=columns, copy=False)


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


def _blocks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    block: list[Row] = []
    size = 0
    for row in rows:
        block.append(row)
        size += len(row.text)
        if size >= _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block
