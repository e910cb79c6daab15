"""The dissertation's formulas, each against a slow statement of it or a library's version."""

import itertools

import cv2
import numpy as np
import pytest
import scipy.ndimage
import skimage.filters
from scipy.spatial.distance import cdist
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC

from face_perception.evaluation.alignment import Miss
from face_perception.evaluation.dissertation import chapter_4, chapter_5, closed_set, sliding
from face_perception.evaluation.dissertation import window_features as features
from face_perception.imaging.geometry import overlap
from face_perception.imaging.hog import binned_integral, grid_histograms
from face_perception.imaging.warping import Pyramid
from face_perception.learning.codebook import soft_activities
from face_perception.learning.l2_svm import one_against_all
from face_perception.learning.rbf import rbf_kernel
from face_perception.recognition.methods import hog_bow_svm, multi_hog
from face_perception.recognition.methods.portrait import illumination_corrected
from face_perception.training import perceptron, rbm


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def texture(rng, shape=(88, 80)):
    return illumination_corrected(cv2.GaussianBlur(rng.random(shape), (0, 0), 2) * 255)


def slow_histogram(gray, left, top, right, bottom, bins):
    pixels, sums = np.pad(gray.astype(float), 1, "edge"), np.zeros(bins)
    for y, x in itertools.product(range(top, bottom), range(max(left, 1), min(right, 79))):
        dx, dy = pixels[y + 1, x + 2] - pixels[y + 1, x], pixels[y + 2, x + 1] - pixels[y, x + 1]
        sums[int(np.arctan2(dy, dx) % (2 * np.pi) * bins / (2 * np.pi) + 1e-9)] += np.hypot(dx, dy)
    return sums


def test_equations_1_to_4_contrastive_divergence(rng, monkeypatch):
    monkeypatch.setattr(rbm, "_EPOCHS", 1)
    samples = rng.random((20, 6), np.float32) / 4
    weights, bias = rbm.train_linear_rbm(samples, 3, np.random.default_rng(1))
    start, visible = np.random.default_rng(1).normal(0, 0.01, (6, 3)), samples * 4
    step, bias_step = np.zeros((6, 3)), np.zeros(3)
    for v in visible:
        h = v @ start
        v_again = visible.mean(axis=0) + start @ h
        step += np.outer(v, h) - np.outer(v_again, v_again @ start)
        bias_step += h - v_again @ start
    assert weights == pytest.approx(start + 0.035 * step / 20, abs=1e-7)
    assert bias * 4 == pytest.approx(0.035 * bias_step / 20, abs=1e-7)


@pytest.mark.parametrize("bins", [6, 21, 24])
def test_equations_5_to_9_hog(rng, bins):
    gray = texture(rng)
    [sums] = grid_histograms(binned_integral(gray, bins), np.array([[4, 6]]), (72, 80), (2, 2))
    cells = [(x, y, x + 36, y + 40) for y in (6, 46) for x in (4, 40)]
    expected = np.ravel([slow_histogram(gray, *cell, bins) for cell in cells])
    # The fast arctangent is within 0.25 degrees, which moves a few gradients across a bin's edge.
    assert np.abs(sums - expected).sum() < 0.035 * expected.sum()
    assert sums.sum() == pytest.approx(expected.sum(), rel=1e-4)


def test_equations_10_to_13_roll_and_eye_error():
    miss = Miss.of(np.array([[13.0, 24.0], [60.0, 71.0]]), np.array([[10.0, 20.0], [60.0, 20.0]]))
    assert miss.roll_deg == pytest.approx(45)
    assert np.hypot(*miss.offsets.T) == pytest.approx([5 / 50, 51 / 50])


def test_the_overlapping_windows_ratio(rng):
    for first, second in rng.integers(1, 20, (20, 2, 4)):
        masks = np.zeros((2, 40, 40), bool)
        for mask, (x, y, width, height) in zip(masks, (first, second), strict=True):
            mask[y : y + height, x : x + width] = True
        expected = masks.all(axis=0).sum() / np.sqrt(masks[0].sum() * masks[1].sum())
        assert overlap(first, second) == pytest.approx(expected)


def test_difference_of_gaussians(rng):
    gray = texture(rng)
    band = skimage.filters.difference_of_gaussians(gray.astype(float), *features.DOG_SIGMAS)
    expected = scipy.ndimage.median_filter(128 - band, 3)
    assert features.difference_of_gaussians(gray)[9:-9, 9:-9] == pytest.approx(
        expected[9:-9, 9:-9], abs=0.6
    )


def test_gabor():
    kernels = [
        skimage.filters.gabor_kernel(1 / 2, k * np.pi / 4, 16, n_stds=8).real for k in range(8)
    ]
    middles = [k[len(k) // 2 - 2 :, len(k[0]) // 2 - 2 :][:5, :5] / k.max() for k in kernels]
    assert features.gabor_kernel() == pytest.approx(np.mean(middles, axis=0), abs=1e-6)


def test_pca_keeps_what_the_singular_vectors_do(rng):
    samples = rng.random((300, 216)) * np.linspace(2, 0.1, 216)
    weights, bias = features.EYE_PAIR_FEATURES["PCA"].reduction(samples, rng)
    left, sizes, _ = np.linalg.svd(samples - samples.mean(axis=0), full_matrices=False)
    assert np.abs(samples @ weights + bias) == pytest.approx(np.abs(left * sizes)[:, :60], abs=1e-6)


def test_algorithm_1_gives_each_window_its_own_box(rng):
    gray, feature = texture(rng), features.EYE_PAIR_FEATURES["RBM"]
    search = sliding.Search(Pyramid(gray), np.array([10, 12, 48, 60]), np.array([24, 36]))
    vectors, boxes = sliding.scan(feature, search)
    assert len(boxes) == 13 * 26 + 5 * 16
    for vector, (x, y, width, _) in list(zip(vectors, boxes, strict=True))[::37]:
        rows, columns = (np.indices((9, 24)) + 0.5) * width / 24 - 0.5
        window = scipy.ndimage.map_coordinates(gray.astype(float), [y + rows, x + columns], order=1)
        assert np.corrcoef(vector, window.ravel())[0, 1] > 0.999


def test_the_second_eye_is_the_best_that_is_clear_of_the_first():
    ranked = np.array([[50, 20, 14, 10], [53, 21, 14, 10], [37, 20, 14, 10], [20, 22, 14, 10]])
    assert sliding.best_two(ranked).tolist() == [[20, 22, 14, 10], [50, 20, 14, 10]]


def test_equations_14_to_18_mean_of_minimum_distances(rng):
    grays = [texture(rng) for _ in range(2)]
    distances = []
    for across, down, bins in multi_hog.GRIDS:
        corner = np.zeros((1, 2), int)
        cells = [
            grid_histograms(binned_integral(g, bins), corner, (80, 88), (across, down))
            for g in grays
        ]
        for a, b in zip(*(cell.reshape(-1, bins) for cell in cells), strict=True):
            distances.append(np.linalg.norm(a / np.linalg.norm(a) - b / np.linalg.norm(b)))
    assert len(distances) == 474
    probe, sample = (np.tile(multi_hog.multi_hog(gray), 2) for gray in grays)
    method = multi_hog.MultiHog.with_mmd()
    people = (sample, np.vstack([sample, probe]))
    scores = method.matcher([method.template(own, np.ones(len(own))) for own in people])(probe[0])
    assert scores == pytest.approx([-np.mean(sorted(distances)[:237]), 0], abs=1e-5)


def test_the_perceptron_is_scikit_learns(rng, monkeypatch):
    made = []
    monkeypatch.setattr(
        perceptron, "MLPClassifier", lambda *a, **k: made.append(MLPClassifier(*a, **k)) or made[0]
    )
    yes, no = rng.normal(1, 1, (200, 5)), rng.normal(-1, 1, (200, 5))
    log_odds = perceptron.train_perceptron(yes, no, 15, 30, rng).log_odds(yes)
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(made[0].predict_proba(yes)[:, 1], abs=1e-5)


def test_algorithm_3_most_similar_region(rng):
    first = texture(rng)
    grays = [first, cv2.resize(first[4:84, 6:78], (80, 88)), texture(rng)]
    mmd = multi_hog.mean_of_minimum_distances
    [plain], [searched] = chapter_4.pair_distances(grays, 2, [mmd])
    regions = [
        (np.array([[x, y]]), (width, height))
        for width, height in itertools.product(range(72, 81, 2), range(80, 89, 2))
        for x, y in itertools.product(range(0, 81 - width, 2), range(0, 89 - height, 2))
    ]
    for probe, sample in ((0, 1), (1, 0), (1, 2)):
        pairs = [
            (multi_hog.multi_hog(grays[whole]), multi_hog.multi_hog(grays[other], [region]))
            for whole, other in ((probe, sample), (sample, probe))
            for region in regions
        ]
        a, b = min(pairs, key=lambda pair: np.linalg.norm((pair[0] - pair[1])[0, :1536]))
        row = np.zeros(1, int)
        assert searched[probe, sample] == pytest.approx(
            mmd(multi_hog.cell_distances(a, row, b, row))[0]
        )
    assert searched[0, 1] < 0.6 * plain[0, 1]


def test_illumination_correction(rng):
    corrected = illumination_corrected(rng.integers(30, 60, (88, 80), np.uint8))
    assert (corrected.mean(), corrected.std()) == pytest.approx((128, 45), abs=0.3)


def test_equations_19_to_21_word_activities(rng):
    gray, words = texture(rng), rng.random((7, 128), np.float32) / 8
    hogs, unchanged = hog_bow_svm.patch_hogs(gray), np.eye(129, 128, dtype=np.float32)
    distances = cdist(hogs / np.linalg.norm(hogs, axis=1, keepdims=True), words)
    activities = np.maximum(0, distances.mean(axis=1, keepdims=True) - distances)
    assert soft_activities(hog_bow_svm.whitened(hogs, unchanged), words) == pytest.approx(
        activities, abs=1e-5
    )
    places = activities.reshape(69, 61, 7)
    halves = itertools.product((np.s_[:35], np.s_[35:]), (np.s_[:31], np.s_[31:]))
    expected = np.ravel([places[quarter].sum(axis=(0, 1)) for quarter in halves])
    assert hog_bow_svm.block_activities(gray, unchanged, words) == pytest.approx(expected, abs=2e-3)


def test_the_l2_svm_is_liblinears(rng):
    labels = np.arange(60) % 4
    samples = (rng.normal(0, 0.3, (60, 20)) + np.eye(20)[labels]).astype(np.float32)
    coefficients = one_against_all(samples @ samples.T, labels, 4, 2.0)
    weights, biases = coefficients @ samples, coefficients.sum(axis=1)
    expected = LinearSVC(C=2, dual=True, tol=1e-7, max_iter=10**5).fit(samples, labels)
    assert weights == pytest.approx(expected.coef_, abs=5e-3)
    assert biases == pytest.approx(expected.intercept_, abs=5e-3)


def test_the_rbf_svm_decides_as_libsvm_does(rng):
    labels, chosen, probes = np.arange(400) % 20, np.arange(60), np.arange(60, 400)
    vectors = rng.normal(0, 1, (400, 200)) + rng.normal(0, 0.35, (20, 200))[labels]
    gram = rbf_kernel(vectors, vectors, 0.25 / (2 * vectors.var(axis=0).sum()))
    libsvm = OneVsRestClassifier(SVC(C=400, kernel="precomputed")).fit(gram[:60, :60], labels[:60])
    guesses = closed_set.rbf_svm(vectors)(chosen, probes, labels[chosen])
    assert np.mean(guesses == libsvm.predict(gram[60:, :60])) > 0.95


def test_each_sift_descriptor_is_mostly_of_its_own_quarter(rng):
    gray = texture(rng)
    changed = gray.copy()
    changed[50:, :34] = texture(rng, (38, 34))
    moves = (
        np.abs(chapter_5.quarter_sifts(gray) - chapter_5.quarter_sifts(changed))
        .reshape(4, 128)
        .sum(axis=1)
    )
    assert moves[2] > 5 * np.delete(moves, 2).max()


def test_a_missed_face_is_never_right(rng):
    labels = np.arange(40) // 4
    classify = closed_set.nearest_neighbour(1.0 * (labels[:, None] != labels))
    assert closed_set.ClosedSet(labels, labels >= 0).accuracy(classify, 1, False, rng).value == 100
    assert closed_set.ClosedSet(labels, labels > 0).accuracy(classify, 1, False, rng).value == 90
