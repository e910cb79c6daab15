"""Matrices kept as bytes. A product with a vector waits on memory, so a quarter of it is faster."""

import numpy as np
from numpy import float32, uint64

from face_perception.imaging.arrays import Array
from face_perception.runtime.kernels import kernel


def as_bytes(rows: Array) -> tuple[Array, Array]:
    """Rows as int8, and the scale of each."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / 127
    return np.rint(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


@kernel
def multiply_bytes(matrix: Array, scales: Array, vector: Array) -> Array:
    """Widening the matrix first would cost more than the product."""
    product = np.empty(len(matrix), np.float32)
    for row in range(uint64(len(matrix))):
        total = float32(0)
        for k in range(uint64(len(vector))):
            total += float32(matrix[row, k]) * vector[k]
        product[row] = total * scales[row]
    return product
