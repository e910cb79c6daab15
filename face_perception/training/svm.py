"""An RBF SVM with a fixed budget of support vectors.

An ordinary SVM keeps thousands of its samples, and each costs time in every window. Here the
vectors are free, and are optimised along with their coefficients under the SVM's own objective:
squared hinge loss plus the norm of the decision function.
"""

import numpy as np
from scipy.optimize import minimize

from face_perception.imaging.arrays import Array
from face_perception.learning.rbf import rbf_kernel

_REGULARISATION = 1e-5
_ITERATIONS = 250
_COEFFICIENT_UNIT = 5.0  # brings coefficients to the scale of the vectors, for the optimiser


def train_rbf_svm(
    samples: Array, labels: Array, budget: int, gamma: float, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """For labels of 1 and -1: the support vectors, their coefficients and the intercept."""
    first = np.concatenate([rng.choice(np.flatnonzero(labels == y), budget // 2) for y in (1, -1)])
    start = np.concatenate([samples[first].ravel(), labels[first] / budget, [0]])
    result = minimize(
        objective,
        start,
        args=(samples, labels, gamma),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _ITERATIONS, "maxcor": 20},
    )
    return _unpack(result.x, samples)


def objective(
    parameters: Array, samples: Array, labels: Array, gamma: float
) -> tuple[float, Array]:
    """The loss and its gradient."""
    vectors, coefficients, intercept = _unpack(parameters, samples)
    similarities = rbf_kernel(samples, vectors, gamma)
    shortfall = 1 - labels * (similarities @ coefficients + intercept)
    inside = shortfall > 0
    shortfall = shortfall[inside]
    gram = rbf_kernel(vectors, vectors, gamma)
    loss = (
        shortfall @ shortfall / len(samples) + _REGULARISATION * coefficients @ gram @ coefficients
    )

    # The norm's gradient has the form of the loss's, with the vectors in the role of samples.
    slopes = -2 / len(samples) * labels[inside] * shortfall
    pulls = np.concatenate(
        [
            similarities[inside] * slopes[:, None],
            gram * (2 * _REGULARISATION * coefficients)[:, None],
        ]
    )
    total_pull = pulls.sum(axis=0)
    towards = pulls.T @ np.concatenate([samples[inside], vectors]) - total_pull[:, None] * vectors
    by_vector = 2 * gamma * coefficients[:, None] * towards
    gradient = [by_vector.ravel(), total_pull * _COEFFICIENT_UNIT, [slopes.sum()]]
    return float(loss), np.concatenate(gradient, dtype=np.float64)


def _unpack(parameters: Array, samples: Array) -> tuple[Array, Array, Array]:
    parameters = parameters.astype(samples.dtype)
    budget = len(parameters) // (samples.shape[1] + 1)
    vectors = parameters[: -budget - 1].reshape(budget, -1)
    return vectors, parameters[-budget - 1 : -1] * _COEFFICIENT_UNIT, parameters[-1]
