"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Clinical = Annotated[
    Path, Parameter(help="The table with each patient's follow-up time and status.")
]
Expression = Annotated[
    Path, Parameter(help="The expression matrix: delimited text, gzipped or not, either way round.")
]
Folder = Annotated[Path, Parameter(help="The folder for the results.")]
IdColumn = Annotated[str | None, Parameter(help="The clinical column of ids, if it is not found.")]
MinFraction = Annotated[
    float, Parameter(help="The smallest share of patients that a cut may leave on either side.")
]
Overwrite = Annotated[bool, Parameter(help="Replace earlier results.")]
Scheduler = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler whose workers do the work.")
]
Seed = Annotated[int, Parameter(help="The same seed gives the same results.")]
Several = Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)]
Threads = Annotated[int | None, Parameter(help="How many threads to use; by default, all cores.")]
