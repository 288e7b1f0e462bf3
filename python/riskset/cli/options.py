"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Expression = Annotated[
    Path, Parameter(help="The expression matrix: delimited text, gzipped or not, either way round.")
]
Folder = Annotated[Path, Parameter(help="The folder for the results.")]
IdColumn = Annotated[str | None, Parameter(help="The clinical column of ids, if it is not found.")]
Overwrite = Annotated[bool, Parameter(help="Replace earlier results.")]
Seed = Annotated[int, Parameter(help="The same seed gives the same results.")]
Threads = Annotated[int | None, Parameter(help="How many threads to use; by default, all cores.")]
