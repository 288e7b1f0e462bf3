"""Parsing millions of numbers.

The cells go to pandas' C parser as one long column, which is as quick for a table with
20,000 columns as for one with 20,000 rows.
"""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskset.io.cells import MISSING_NUMBER, BadNumber, decimal_mark, parse_cells

_BLOCK_CHARACTERS = 1 << 20
_USUAL_GAPS = sorted(MISSING_NUMBER | {word.upper() for word in MISSING_NUMBER} | {"NaN"})


def parse_bulk(rows: Iterable[str]) -> NDArray[np.float64]:
    """Parse rows that have one cell on each line into one flat array."""
    # This grows in place, where joining a list of blocks would hold the numbers twice.
    numbers = bytearray()
    try:
        for values in _parse_ahead(_blocks(rows)):
            numbers += values.data
    except BadNumber as error:
        error.position += len(numbers) // 8
        raise
    return np.frombuffer(numbers)


def _blocks(rows: Iterable[str]) -> Iterator[str]:
    block, size = [], 0
    for row in rows:
        block.append(row)
        size += len(row)
        if size >= _BLOCK_CHARACTERS:
            yield "\n".join([*block, ""])
            block, size = [], 0
    if block:
        yield "\n".join([*block, ""])


def _parse_ahead(blocks: Iterable[str]) -> Iterator[NDArray[np.float64]]:
    """Parse in the background while the next blocks are decompressed: both release the GIL."""
    pending: deque[Future[NDArray[np.float64]]] = deque()
    mark = None
    with ThreadPoolExecutor(max_workers=1) as pool:
        for block in blocks:
            mark = mark or decimal_mark(block)
            pending.append(pool.submit(_parse_block, block, mark))
            if len(pending) > 2:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()


def _parse_block(block: str, mark: str) -> NDArray[np.float64]:
    column = pd.read_csv(
        io.BytesIO(block.encode()),
        sep="\t",
        names=["cells"],
        quoting=csv.QUOTE_NONE,
        decimal=mark,
        na_values=_USUAL_GAPS,
        keep_default_na=False,
        skip_blank_lines=False,
        low_memory=False,
    )["cells"]
    if column.dtype.kind in "if":
        return column.to_numpy(dtype=np.float64)
    return parse_cells([cell.strip() for cell in block.split("\n")[:-1]], mark)
