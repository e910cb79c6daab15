"""The radial basis function kernel."""

import numpy as np

from face_perception.imaging.arrays import Array


def rbf_kernel(samples: Array, centres: Array, gamma: float) -> Array:
    """exp(-gamma * squared distance), as samples x centres."""
    exponents: Array = samples @ (2 * gamma * centres).T
    exponents -= gamma * np.einsum("ij,ij->i", samples, samples)[:, None]
    exponents -= gamma * np.einsum("ij,ij->i", centres, centres)
    np.exp(exponents, out=exponents)
    return exponents
