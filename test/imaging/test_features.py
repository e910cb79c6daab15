"""Each fast formula against a slow statement of it, or a library's."""

import numpy as np
import pytest
import sklearn.metrics.pairwise
from scipy.optimize import approx_fprime

from face_perception.imaging.hog import gradient_integral, patch_descriptors
from face_perception.imaging.windows import sliding_windows
from face_perception.learning.codebook import word_residuals
from face_perception.learning.rbf import rbf_kernel
from face_perception.training import svm
from face_perception.training.rbm import train_linear_rbm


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


def test_rbf_kernel(rng):
    samples, centres = rng.random((9, 4)), rng.random((3, 4))
    expected = sklearn.metrics.pairwise.rbf_kernel(samples, centres, gamma=1.5)
    assert rbf_kernel(samples, centres, 1.5) == pytest.approx(expected)


def test_the_rbm_learns_the_subspace_of_its_data(rng):
    basis = np.linalg.qr(rng.normal(size=(20, 3)))[0]
    samples = (rng.normal(0, 0.3, (600, 3)) @ basis.T).astype(np.float32)
    weights, _ = train_linear_rbm(samples, 3, rng)
    assert samples @ weights @ weights.T == pytest.approx(samples, abs=0.05)


def test_the_svms_gradient(rng, monkeypatch):
    monkeypatch.setattr(svm, "_REGULARISATION", 0.1)
    arguments = rng.random((40, 3)), rng.choice([-1.0, 1.0], 40), 1.5
    parameters = rng.normal(0, 0.4, 4 * 3 + 4 + 1)
    expected = approx_fprime(parameters, lambda x: svm.objective(x, *arguments)[0], 1e-7)
    assert svm.objective(parameters, *arguments)[1] == pytest.approx(expected, abs=1e-4)


def test_the_svm_separates_a_disc_from_its_ring(rng):
    samples = rng.uniform(-1, 1, (600, 2))
    labels = np.where(np.hypot(*samples.T) < 0.7, 1.0, -1.0)
    vectors, coefficients, intercept = svm.train_rbf_svm(samples[:400], labels[:400], 8, 1.5, rng)
    predicted = np.sign(rbf_kernel(samples[400:], vectors, 1.5) @ coefficients + intercept)
    assert np.mean(predicted == labels[400:]) > 0.96
