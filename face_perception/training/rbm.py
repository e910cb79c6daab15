"""A fully linear RBM, trained by contrastive divergence (the dissertation's equations 1 to 4)."""

import numpy as np

from face_perception.imaging.arrays import Array

_EPOCHS = 50
_BATCH = 64
_LEARNING_RATE = 0.035
_INPUT_GAIN = 4.0  # unit-length windows would learn their faint components too slowly


def train_linear_rbm(
    samples: Array, hidden_units: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The weights and the hidden bias."""
    weights = rng.normal(0, 0.01, (samples.shape[1], hidden_units)).astype(np.float32)
    visible_bias = samples.mean(axis=0) * _INPUT_GAIN
    hidden_bias = np.zeros(hidden_units, np.float32)
    for epoch in range(_EPOCHS):
        rate = _LEARNING_RATE / 1.05 ** (epoch // 10)
        for batch in np.array_split(rng.permutation(len(samples)), len(samples) // _BATCH + 1):
            visible = samples[batch] * _INPUT_GAIN
            hidden = visible @ weights + hidden_bias
            visible_again = hidden @ weights.T + visible_bias
            hidden_again = visible_again @ weights + hidden_bias
            weights += rate / len(batch) * (visible.T @ hidden - visible_again.T @ hidden_again)
            visible_bias += rate * (visible - visible_again).mean(axis=0)
            hidden_bias += rate * (hidden - hidden_again).mean(axis=0)
    return weights, hidden_bias / _INPUT_GAIN
