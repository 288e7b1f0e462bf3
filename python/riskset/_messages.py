"""Wording shared by error messages and notes."""

from collections.abc import Iterable


def name_some(items: Iterable[object], limit: int = 5) -> str:
    """Quote the first few items and count the rest."""
    names = [repr(str(item)) for item in items]
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def count(n: int, noun: str) -> str:
    """'1 patient', '2 patients'."""
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"
