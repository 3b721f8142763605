"""Names for NumPy arrays by what they hold, and checks of their values."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

_LARGEST = 1e9  # some tools mark a lost value with the largest float


def all_finite(values: Floats) -> bool:
    return bool(values.min(initial=0) > -_LARGEST and values.max(initial=0) < _LARGEST)


def non_finite_rows(values: Floats) -> Bools:
    """For each row of `values` [T, ...], whether anything in it is not a usable number."""
    return np.logical_not((np.abs(values) < _LARGEST).all(axis=tuple(range(1, values.ndim))))
