"""What the text of a cell means: a number, a gap, or neither."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "--", "'--", "missing", "unknown"}
    | {"not available", "not reported", "[not available]", "[not applicable]", "[unknown]"}
    | {"[not evaluated]", "[discrepancy]"}
)
# Among words these can be real levels: receptor status "-", therapy "none".
MISSING_NUMBER = MISSING | {"-", ".", "?", "none"}

_USUAL_SPELLINGS = sorted(MISSING_NUMBER | {word.upper() for word in MISSING_NUMBER} | {"NaN"})
_NUMBER = re.compile(r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)", re.I | re.A)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")
_WITH_COMMA = re.compile(r"^.*,.*$", re.M)
_WITH_POINT = re.compile(r"\.\d")


class BadNumber(ValueError):
    """A cell that is no number, or an ambiguous one. The caller says where it is."""

    def __init__(self, cell: str, position: int) -> None:
        self.position = position
        if _GROUPED.fullmatch(cell):
            problem = "which could hold a decimal mark or a thousands separator"
        else:
            problem = "which is not a plain number"
        super().__init__(
            f"{cell[:60]!r}, {problem}. Write numbers with a decimal point and without units "
            "or thousands separators, and gaps as NA."
        )


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(text: str) -> str | None:
    """Return the decimal mark of these cells, one a line, or None if they do not show it.

    A comma counts only when no cell has a point and some cell is not of the form 1,234.
    """
    if _WITH_POINT.search(text):
        return "."
    cells = (match[0].strip() for match in _WITH_COMMA.finditer(text)) if "," in text else ()
    return "," if any(is_number(cell) and not _GROUPED.fullmatch(cell) for cell in cells) else None


def parse_block(text: str, mark: str | None) -> NDArray[np.float64]:
    """Parse many cells, one a line, as a single column: fast for any shape of table."""
    column = pd.read_csv(
        io.BytesIO(f"cells\n{text}\n".encode()),
        sep="\t",
        quoting=csv.QUOTE_NONE,
        decimal=mark or ".",
        na_values=_USUAL_SPELLINGS,
        keep_default_na=False,
        skip_blank_lines=False,
        low_memory=False,
    )["cells"]
    if column.dtype.kind in "if":
        return column.to_numpy(dtype=np.float64)
    return _parse_each([cell.strip() for cell in text.split("\n")], mark)


def parse_column(cells: Sequence[str]) -> NDArray[np.float64]:
    """Parse one column of a small table, which may have its own decimal mark."""
    values = _parse_each(cells, decimal_mark("\n".join(cells)))
    # 730 beside 1.523, and no other kind of fraction, is how much of Europe writes 1523.
    dotted = np.array(["." in cell for cell in cells]) & ~np.isnan(values)
    if dotted.any() and all(map(_GROUPED.fullmatch, compress(cells, dotted))):
        whole = values[~dotted]
        if (whole >= 10 * values[dotted].max()).any() and not (whole >= 1000).any():
            first = int(dotted.argmax())
            raise BadNumber(cells[first], first)
    return values


def _parse_each(cells: Sequence[str], mark: str | None) -> NDArray[np.float64]:
    other_mark = "." if mark == "," else ","
    values = np.full(len(cells), np.nan)
    for position, cell in enumerate(cells):
        plain = cell.replace("\N{MINUS SIGN}", "-")
        if is_number(plain) and other_mark not in plain:
            values[position] = float(plain.replace(",", "."))
        elif cell.lower() not in MISSING_NUMBER:
            raise BadNumber(cell, position)
    return values
