"""The clinical table: read as text, then typed column by column."""

from pathlib import Path

import numpy as np
import pandas as pd

from riskset._messages import name_some
from riskset.io.audit import Notes
from riskset.io.cells import MISSING, BadNumber, is_number, parse_column
from riskset.io.table import open_table


def read_text_table(path: str | Path, notes: Notes) -> pd.DataFrame:
    """Read every cell as text, indexed by line number."""
    with open_table(path, notes) as table:
        rows = {row.line: row.cells for row in table.rows}
        columns: dict[str, tuple[str, ...]] = {}
        for position, cells in enumerate(zip(*rows.values(), strict=True)):
            name = table.header[position]
            if not name and not any(cells):
                continue
            if columns.setdefault(name or f"column {position + 1}", cells) != cells:
                raise ValueError(
                    f"Two different columns are both called {name!r}. Rename or remove one."
                )
    return pd.DataFrame(columns, index=list(rows), dtype=object)


def find_column(table: pd.DataFrame, name: str, option: str) -> str:
    """Return the column that an option names, forgiving case."""
    if name in table.columns:
        return name
    found = [column for column in table if column.lower() == str(name).strip().lower()]
    if len(found) != 1:
        raise ValueError(
            f"{option} is {name!r}, but the clinical table has no such column. "
            f"It has {name_some(table.columns, 20)}."
        )
    return found[0]


def type_columns(table: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """Make a column numeric if every cell is a number or a gap, and otherwise keep its text."""
    columns, mixed = {}, []
    for name in table:
        cells = table[name].tolist()
        try:
            values = parse_column(cells)
            columns[name] = pd.Series(np.where(np.isinf(values), np.nan, values), table.index)
        except BadNumber:
            words = [np.nan if cell.lower() in MISSING else cell for cell in cells]
            columns[name] = pd.Series(words, table.index)
            if 2 * sum(map(is_number, cells)) > columns[name].count():
                mixed.append(name)
    notes.name("mixed_columns", "Kept as text {} of mostly numbers.", mixed, "clinical column")
    return pd.DataFrame(columns, index=table.index)


def merge_rows(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Merge the rows of each sample. Also mark the cells left empty because they disagreed."""
    if rows.index.is_unique:
        return rows, pd.DataFrame(False, rows.index, rows.columns)
    groups = rows.groupby(level=0, sort=False)
    disagree = groups.nunique() > 1
    merged = groups.first()
    return merged.where(merged.notna() & ~disagree), disagree
