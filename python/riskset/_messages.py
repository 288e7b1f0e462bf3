"""Wording shared by error messages and notes."""

import numbers
from collections.abc import Iterable


def name_some(items: Iterable[object], limit: int = 5) -> str:
    """Quote the first few items and count the rest."""
    names = [repr(str(item)) for item in items]
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def count(n: int, noun: str) -> str:
    """'1 patient', '2 patients'."""
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def require_count(value: object, name: str, lowest: int, highest: int = 10**9) -> int:
    """Return `value` if it is a whole number in range."""
    if not isinstance(value, numbers.Integral) or not lowest <= int(value) <= highest:
        bounds = f"of at least {lowest}" if highest == 10**9 else f"from {lowest} to {highest:,}"
        raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}.")
    return int(value)
