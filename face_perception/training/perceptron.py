"""Fits a perceptron that tells two kinds of sample apart."""

import numpy as np
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from face_perception.imaging.arrays import Array
from face_perception.learning.perceptron import Perceptron

_BATCH = 512


def train_perceptron(
    yes: Array, no: Array, hidden_units: int, epochs: int, rng: np.random.Generator
) -> Perceptron:
    samples, labels = np.concatenate([yes, no]), np.repeat([1, 0], [len(yes), len(no)])
    network = MLPClassifier(
        (hidden_units,),
        alpha=0.01,
        batch_size=min(_BATCH, len(samples)),
        learning_rate_init=2e-3,
        random_state=np.random.RandomState(rng.integers(2**31)),
    )
    for _ in tqdm(range(epochs), "perceptron", leave=False, disable=None):
        network.partial_fit(samples, labels, classes=[0, 1])
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    arrays = hidden, hidden_bias, output[:, 0], output_bias[0]
    return Perceptron(*(np.array(array, np.float32) for array in arrays))
