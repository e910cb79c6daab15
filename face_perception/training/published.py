"""Trains what the dissertation's recognizers need, on people who will never be enrolled."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from face_perception.imaging.arrays import Array, Image
from face_perception.learning.byte_matrix import as_bytes
from face_perception.learning.codebook import unit_rows
from face_perception.learning.perceptron import Perceptron
from face_perception.recognition.methods.hog_bow_svm import (
    Background,
    Codebook,
    block_activities,
    patch_hogs,
    whitened,
    without,
)
from face_perception.recognition.methods.multi_hog import cell_distances, multi_hog
from face_perception.recognition.methods.portrait import with_mirror
from face_perception.runtime.batch import each, each_seeded
from face_perception.training.perceptron import train_perceptron

_WORDS, _PATCHES = 600, 500_000
_VARIANCE_FLOOR = 0.1
_FACES_FOR_SCALING = 1500
_CONDITIONS, _OTHERS, _PEOPLE_AN_AVERAGE = 120, 600, 4
_HIDDEN_UNITS, _EPOCHS = 15, 10
_PAIRS_A_KIND = 100_000


def train_codebook(portraits: Sequence[Image], rng: np.random.Generator) -> Codebook:
    share = -(-_PATCHES // max(len(portraits), 1000))
    patches = np.vstack(
        each_seeded("patches", lambda gray, r: r.choice(patch_hogs(gray), share), portraits, rng)
    )
    variances, axes = np.linalg.eigh(np.cov(patches[::5].T))
    scaled = axes / np.sqrt(variances + _VARIANCE_FLOOR * variances.mean())
    whitening = np.vstack([scaled, -patches.mean(axis=0) @ scaled]).astype(np.float32)
    means = KMeans(_WORDS, init="random", n_init=1, max_iter=15, random_state=rng.integers(2**31))
    words = means.fit(whitened(patches, whitening)).cluster_centers_.astype(np.float32)

    some = [portraits[index] for index in rng.permutation(len(portraits))[:_FACES_FOR_SCALING]]
    bags = np.array(each("words", lambda gray: block_activities(gray, whitening, words), some))
    return Codebook(whitening, words, bags.mean(axis=0), bags.std(axis=0) + 1e-3)


def train_background(
    codebook: Codebook, clean: Sequence[Image], degraded: Sequence[Image], rng: np.random.Generator
) -> Background:
    """From two portraits each of many different people."""
    bags, worse = (np.array(each("bags", codebook.bag, grays)) for grays in (clean, degraded))
    conditions = np.linalg.svd(worse - bags, full_matrices=False)[2][:_CONDITIONS]
    faces = without(conditions, np.vstack([bags[::2], worse[1::2]]))
    alike = np.argsort(-rng.permutation(faces)[:_OTHERS] @ faces.T)[:, :_PEOPLE_AN_AVERAGE]
    return Background(*as_bytes(conditions), *as_bytes(unit_rows(faces[alike].mean(axis=1))))


def train_mlpd(
    portraits: Sequence[Image], people: Sequence[str], rng: np.random.Generator
) -> Perceptron:
    """Its output is the log odds that a vector of cell distances comes from two people."""
    grays = [gray for portrait in portraits for gray in with_mirror(portrait)]
    hogs = np.vstack(each("multi-HOG", multi_hog, grays))
    labels, photos = np.repeat(people, 2), np.arange(len(grays)) // 2
    same = labels[:, None] == labels
    own_pairs = np.argwhere(same & (photos[:, None] < photos))
    other_pairs = rng.integers(len(grays), size=(min(_PAIRS_A_KIND, 2 * len(own_pairs)), 2))
    other_pairs = other_pairs[~same[tuple(other_pairs.T)]]

    def distances(pairs: Array) -> Array:
        firsts, seconds = rng.permutation(pairs)[:_PAIRS_A_KIND].T.copy()
        return cell_distances(hogs, firsts, hogs, seconds)

    others, own = distances(other_pairs), distances(own_pairs)
    mean, deviation = others.mean(axis=0), others.std(axis=0)
    scaled = [(vectors - mean) / (4 * deviation) for vectors in (others, own)]
    network = train_perceptron(scaled[0], scaled[1], _HIDDEN_UNITS, _EPOCHS, rng)
    weights = network.hidden_weights / (4 * deviation[:, None])
    bias = network.hidden_bias - mean @ weights
    return Perceptron(weights, bias, network.output_weights, network.output_bias)
