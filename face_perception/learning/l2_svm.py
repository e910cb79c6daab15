"""One-against-all SVMs with the squared hinge loss (L2-SVM).

Solved in the dual by coordinate descent (Hsieh et al., 2008). All classes share one Gram matrix,
which makes a gallery's few long vectors quick to fit.
"""

import numpy as np
from numpy import uint64

from face_perception.imaging.arrays import Array
from face_perception.runtime.kernels import kernel

_TOLERANCE = 1e-3
_MAX_PASSES = 1000


def one_against_all(gram: Array, labels: Array, classes: int, cost: float) -> Array:
    """Classes x samples, for any kernel. A class's output is these times the kernel plus 1.

    Classes count from 0. Samples with another label are against them all.
    """
    with_bias = (gram + 1).astype(np.float32)  # the bias is the weight of a constant feature
    signs = np.where(labels == np.arange(classes)[:, None], 1, -1).astype(np.float32)
    return np.array([_dual_solution(with_bias, row, 1 / (2 * cost)) for row in signs])


@kernel
def _dual_solution(gram: Array, signs: Array, slack: float) -> Array:
    """Each sample's multiplier, times its sign."""
    count = len(signs)
    coefficients, outputs = np.zeros(count, np.float32), np.zeros(count, np.float32)
    order, state = np.arange(count), 1
    for _ in range(_MAX_PASSES):
        for last in range(count):  # a fixed order converges far more slowly than a shuffled one
            state = state * 48271 % 2147483647
            other = state % (last + 1)
            order[last], order[other] = order[other], order[last]
        largest = 0.0
        for i in order:
            multiplier = coefficients[i] * signs[i]
            slope = signs[i] * outputs[i] - 1 + slack * multiplier
            if multiplier > 0 or slope < 0:
                largest = max(largest, abs(slope))
                change = np.float32(signs[i] * max(-multiplier, -slope / (gram[i, i] + slack)))
                coefficients[i] += change
                for k in range(uint64(count)):
                    outputs[k] += change * gram[i, k]
        if largest < _TOLERANCE:
            break
    return coefficients
