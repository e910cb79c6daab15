"""The dissertation's classifier: a linear RBM's hidden activities, scored by an RBF SVM."""

from dataclasses import dataclass

from face_perception.imaging.arrays import Array
from face_perception.learning.rbf import rbf_kernel


@dataclass(frozen=True)
class WindowClassifier:
    rbm_weights: Array  # pixels x hidden units
    rbm_bias: Array
    support_vectors: Array
    coefficients: Array
    intercept: Array
    gamma: Array

    def scores(self, windows: Array) -> Array:
        """The SVM's output for each window, whose pixels lie along the last axis."""
        hidden = windows.reshape(-1, windows.shape[-1]) @ self.rbm_weights + self.rbm_bias
        similarities = rbf_kernel(hidden, self.support_vectors, float(self.gamma))
        scores: Array = similarities @ self.coefficients + self.intercept
        return scores.reshape(windows.shape[:-1])
