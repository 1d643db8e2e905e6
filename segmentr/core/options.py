"""Refusing an estimator's impossible options."""

import math
from numbers import Integral, Real
from typing import Any

from segmentr.errors import InputError


def check_number(name: str, value: Any, *, least: float, whole: bool = False, above: bool = False) -> None:
    """Refuse an option that is not a finite number of at least `least`, or `above` it."""
    fits = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (fits and least <= value < math.inf and not (above and value == least)):
        kind, bound = "a whole number" if whole else "a number", "above" if above else "of at least"
        raise InputError(f"{name} must be {kind} {bound} {least:g}, not {value!r}.")
