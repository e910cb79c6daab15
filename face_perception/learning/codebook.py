"""Visual words, and the assignment of descriptors to them."""

import numpy as np
from numpy import float32, uint64

from face_perception.imaging.arrays import Array
from face_perception.runtime.kernels import kernel


def unit_rows(vectors: Array) -> Array:
    """Scaled to length 1 along the last axis. Zeros stay zeros."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Array = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def soft_activities(descriptors: Array, words: Array) -> Array:
    """Equations 19 and 20: by how much each word is nearer than the average word, or else 0."""
    return _nearer_than_average(_closeness(descriptors, words), descriptors)


@kernel
def _nearer_than_average(closeness: Array, descriptors: Array) -> Array:
    words = uint64(closeness.shape[1])
    for i in range(len(closeness)):
        row, squares, total = closeness[i], float32(0), float32(0)
        for value in descriptors[i]:
            squares += value * value
        for k in range(words):
            row[k] = np.sqrt(max(squares - float32(2) * row[k], float32(0)))
            total += row[k]
        for k in range(words):
            row[k] = max(total / float32(words) - row[k], float32(0))
    return closeness


def _closeness(descriptors: Array, words: Array) -> Array:
    """Half of what a descriptor's squared length exceeds its squared distance from a word by."""
    closeness: Array = descriptors @ words.T
    closeness -= np.einsum("ij,ij->i", words, words) / 2
    return closeness
