"""The RBM and the RBF SVM of the eye detectors."""

import numpy as np
import pytest
import sklearn.metrics.pairwise
from scipy.optimize import approx_fprime

from face_perception.learning.rbf import rbf_kernel
from face_perception.training import svm
from face_perception.training.rbm import train_linear_rbm


@pytest.fixture
def rng():
    return np.random.default_rng(0)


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
