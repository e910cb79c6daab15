"""A small multi-layer perceptron."""

from dataclasses import dataclass

import numpy as np

from face_perception.imaging.arrays import Array


@dataclass(frozen=True)
class Perceptron:
    """One hidden layer of rectified units, and one output."""

    hidden_weights: Array  # inputs x hidden units
    hidden_bias: Array
    output_weights: Array
    output_bias: Array

    def log_odds(self, inputs: Array) -> Array:
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_bias, 0)
        outputs: Array = hidden @ self.output_weights + self.output_bias
        return outputs
