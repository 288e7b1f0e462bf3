"""The options that say how to read a cohort, for every command that reads one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cyclopts import Parameter

from riskset.cli.options import IdColumn, Several

if TYPE_CHECKING:
    from riskset.io import Cohort, Note


@Parameter(name="*", group="Reading the cohort")
@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read the two files.

    Parameters
    ----------
    time
        The column of follow-up times; by default, overall survival.
    event
        The column of statuses.
    event_value
        The status values that mean an event, if they are not the usual ones.
    time_unit
        Labels the times; nothing is converted.
    transform
        What to do to the values first.
    """

    time: str | None = None
    event: str | None = None
    event_value: Several = ()
    id_column: IdColumn = None
    time_unit: Literal["days", "weeks", "months", "years"] | None = None
    transform: Literal["auto", "none", "log2", "log2_cpm"] = "auto"

    def read(self, expression: Path, clinical: Path) -> "Cohort":
        """Read the cohort, and print what that took."""
        from riskset.io import read_cohort

        cohort = read_cohort(
            expression,
            clinical,
            time=self.time,
            event=self.event,
            event_value=list(self.event_value) or None,
            id_column=self.id_column,
            time_unit=self.time_unit,
            transform=self.transform,
        )
        print(cohort.audit, flush=True)
        return cohort


AUTOMATIC = Reading()


def print_later_notes(cohort: "Cohort", notes: Sequence["Note"]) -> None:
    """Print what an analysis added to the notes from reading, which are on screen already."""
    for note in notes[len(cohort.audit.notes) :]:
        print(f"- {note}")
