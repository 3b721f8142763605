"""Kernel ridge regression, with the exact fit that leaving some rows out would give."""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve, solve_triangular

from locate_core.arrays import Floats, Ints

_SHARPNESS = 3.0


def kernel(a: Floats, b: Floats) -> Floats:
    """[A, B], between unit vectors: 1 for the same, and near 0 for unrelated ones."""
    values = (_SHARPNESS * a) @ b.T
    values -= _SHARPNESS
    return np.exp(values, out=values)


class KernelRidge:
    def __init__(self, inputs: Floats, targets: Floats, noise: Floats) -> None:
        """`inputs` [M, D] are unit vectors. `noise` [M] says how loosely to fit each of `targets`."""
        gram = kernel(inputs, inputs)
        gram[np.diag_indices_from(gram)] += noise
        self.inputs = inputs
        self._factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
        self.weights: Floats = cho_solve((self._factor, True), targets, check_finite=False)

    def weights_without(self, rows: Ints) -> Floats:
        """The weights of a fit that never saw those rows, by the block inverse of the Gram matrix."""
        picked = np.zeros((len(self.inputs), len(rows)), np.float32)
        picked[rows, np.arange(len(rows))] = 1
        half = solve_triangular(self._factor, picked, lower=True, check_finite=False)
        residuals = solve(half.T @ half, self.weights[rows], assume_a="pos")
        change = solve_triangular(
            self._factor, half @ residuals, trans="T", lower=True, check_finite=False
        )
        return self.weights - change
