"""Each fast formula against a slow statement of it, or a library's."""

import numpy as np
import pytest
import sklearn.metrics

from face_perception.imaging.hog import (
    gradient_integral,
    patch_descriptors,
)
from face_perception.imaging.windows import sliding_windows
from face_perception.learning.codebook import word_residuals


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_hog(rng):
    gray = rng.integers(0, 256, (30, 34), np.uint8)
    pixels, cells = gray.astype(float), np.zeros((4, 4, 8))
    for row, column in np.ndindex(20, 20):
        y, x = row + 6, column + 3
        dx, dy = pixels[y, x + 1] - pixels[y, x - 1], pixels[y + 1, x] - pixels[y - 1, x]
        lower, share = divmod(np.arctan2(dy, dx) / (2 * np.pi) * 8, 1)
        cells[row // 5, column // 5, int(lower) % 8] += np.hypot(dx, dy) * (1 - share)
        cells[row // 5, column // 5, int(lower + 1) % 8] += np.hypot(dx, dy) * share
    [descriptor] = patch_descriptors(gradient_integral(gray), np.array([[3, 6]]), 5)
    assert descriptor**2 == pytest.approx(cells.ravel() / cells.sum(), abs=2e-4)


def test_a_patch_outside_the_image_is_flat(rng):
    table = gradient_integral(rng.integers(0, 256, (30, 34), np.uint8))
    assert not patch_descriptors(table, np.array([[-500, 3], [10**9, 10**9]]), 3).any()


def test_sliding_windows(rng):
    images = rng.integers(0, 256, (2, 15, 30), np.uint8)
    windows = sliding_windows(images, 24, 9, 2)
    expected = images[1, 4:13, 6:30].ravel() - images[1, 4:13, 6:30].mean()
    assert windows.shape == (2, 4, 4, 216)
    assert windows[1, 2, 3] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)


def test_word_residuals(rng):
    descriptors, words = rng.random((200, 6), np.float32), rng.random((5, 6), np.float32)
    nearest = sklearn.metrics.pairwise_distances_argmin(descriptors, words)
    sums = np.array([(descriptors[nearest == k] - words[k]).sum(axis=0) for k in range(5)])
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    assert word_residuals(descriptors, words) == pytest.approx(expected, abs=1e-5)
