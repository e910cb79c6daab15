"""Each fast formula against a slow statement of it, or a library's."""

import numpy as np
import pytest

from face_perception.imaging.hog import (
    cell_hogs,
    gradient_integral,
    patch_descriptors,
)
from face_perception.imaging.windows import sliding_windows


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


def test_cell_hogs(rng):
    gray = rng.integers(0, 256, (30, 34), np.uint8)
    sums = np.diff(np.diff(gradient_integral(gray)[::2, ::2].astype(float), axis=0), axis=1)
    around = sums[4:11, 5:12].sum(axis=2).mean()
    assert cell_hogs(gray)[7, 8] ** 2 == pytest.approx(sums[7, 8] / around, abs=0.01)
    assert not cell_hogs(np.full((8, 8), 90, np.uint8)).any()
