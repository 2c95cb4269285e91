"""Numbers on their way to and from the library."""

import math
import numbers
from collections.abc import Iterable
from typing import Any


def known(figures: Iterable[Any]) -> list[Any]:
    """The library's unknowns, which are NaN or the integer -1, become None."""
    return [
        None if (math.isnan(each) if isinstance(each, float) else each == -1) else each
        for each in figures
    ]


def check_range(what: str, value: float, least: float, most: float, whole: bool = False) -> None:
    if not isinstance(value, numbers.Integral if whole else numbers.Real):
        wanted = "an int" if whole else "a number"
        raise TypeError(f"{what} must be {wanted}, not {type(value).__name__}")
    if not least <= value <= most:
        raise ValueError(f"{what} must be from {least:,} to {most:,}, not {value}")
