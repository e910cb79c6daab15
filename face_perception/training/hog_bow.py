"""Trains HOG-BOW: its words, the projection of their bag, and the cohort of typical faces."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.utils.extmath import randomized_svd
from tqdm import tqdm

from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import face_transform
from face_perception.imaging.warping import Pyramid
from face_perception.learning.byte_matrix import as_bytes
from face_perception.learning.codebook import unit_rows
from face_perception.recognition.methods.hog_bow import (
    CONDITIONS_SIZE,
    IDENTITY,
    IDENTITY_SIZE,
    Cohort,
    Projection,
)
from face_perception.recognition.methods.hog_words import Vocabulary, face_patches, placed_patches
from face_perception.runtime.batch import each_seeded
from face_perception.training.augmentation import LabelledFace, degraded
from face_perception.training.occlusions import hindered
from face_perception.training.scenery import before_a_wall, head_turned, through_another_lens

_VOCABULARY_FACES, _VOCABULARY_PATCHES = 1000, 300_000
_REDUCED_SIZE, _WORDS = 48, 128
_WHITENING = 0.75
_MISALIGNMENT = 0.025  # of each point, in eye distances
_SHRINKAGE = 3.5  # added to the within-person variances, in units of their mean
_EMPHASIS = 0.1  # each identity direction is scaled by this power of its variance in new faces
_MAIN_CHANGES = 192
_COHORT_SIZE, _PEOPLE_A_COHORT_FACE = 1000, 8
_SAME_PERSON_SIMILARITY = 0.4

_Change = Callable[[Image, Array, np.random.Generator], LabelledFace]


def _degraded(gray: Image, points: Array, rng: np.random.Generator) -> LabelledFace:
    return degraded(gray, points, rng), points


def _hindered(gray: Image, points: Array, rng: np.random.Generator) -> LabelledFace:
    return hindered(gray, points, rng), points


_PROJECTION_COPIES: tuple[tuple[_Change, ...], ...] = (
    (),
    (head_turned,),
    (before_a_wall,),
    (through_another_lens,),
    (_degraded,),
    (head_turned, _degraded),
    (before_a_wall, _degraded),
    (through_another_lens, _degraded),
    (through_another_lens, before_a_wall),
    (_hindered,),
)
_COHORT_COPIES: tuple[tuple[_Change, ...], ...] = ((), (_degraded,), (_hindered, _degraded))


class Scatter(NamedTuple):
    """How the bags of some people differ within and between them."""

    centres: Array
    counts: Array
    within: Array  # summed over the bags

    def joined(self, other: "Scatter") -> "Scatter":
        centres, counts = (np.concatenate([self[k], other[k]]) for k in range(2))
        return Scatter(centres, counts, self.within + other.within)


def train_vocabulary(faces: Sequence[LabelledFace], rng: np.random.Generator) -> Vocabulary:
    chosen = [faces[index] for index in rng.permutation(len(faces))[:_VOCABULARY_FACES]]
    patches = [face_patches(Pyramid(gray), points) for gray, points in chosen]
    reductions = np.array([_reduction(np.concatenate(hogs)) for hogs in zip(*patches, strict=True)])
    placed = [placed_patches(face, reductions) for face in patches]
    words = [
        KMeans(_WORDS, n_init=1, max_iter=40, random_state=rng.integers(2**31))
        .fit(rng.choice(np.concatenate(one_size), _VOCABULARY_PATCHES))
        .cluster_centers_
        for one_size in tqdm(list(zip(*placed, strict=True)), "words")
    ]
    return Vocabulary(reductions, np.array(words, np.float32))


def _reduction(hogs: Array) -> Array:
    """Principal directions, partly whitened, that leave a total variance of 1."""
    pca = PCA(_REDUCED_SIZE, svd_solver="full").fit(hogs[::5])
    variances = pca.explained_variance_
    gains = variances ** (-_WHITENING / 2) / np.sqrt(np.sum(variances ** (1 - _WHITENING)))
    return np.ascontiguousarray(pca.components_.T * gains, np.float32)


def measure_scatter(
    faces: Sequence[LabelledFace],
    people: Sequence[str],
    vocabulary: Vocabulary,
    rng: np.random.Generator,
) -> Scatter:
    copies = [_bags(faces, vocabulary, copy, rng) for copy in _PROJECTION_COPIES]
    _, labels, counts = np.unique(people, return_inverse=True, return_counts=True)
    shares = (1 / counts[labels] / len(copies)).astype(np.float32)
    averaging = scipy.sparse.csr_matrix((shares, (labels, np.arange(len(labels)))))
    centres = np.sum([averaging @ bags for bags in copies], axis=0)
    within = np.zeros((centres.shape[1],) * 2, np.float32)
    for bags in tqdm(copies, "scatter"):
        bags -= centres[labels]
        within += bags.T @ bags
    return Scatter(centres, counts, within)


def describe_crowd(
    faces: Sequence[LabelledFace], vocabulary: Vocabulary, rng: np.random.Generator
) -> list[Array]:
    """The bags of faces that the projection has not seen: clean, degraded and hindered."""
    return [_bags(faces, vocabulary, copy, rng) for copy in _COHORT_COPIES]


def train_projection(scatter: Scatter, crowd: Sequence[Array]) -> Projection:
    """Regularised discriminant directions, then those of light, pose and blur."""
    centres, counts = scatter.centres - scatter.centres.mean(axis=0), scatter.counts
    within = scatter.within / np.float32(counts.sum() * len(_PROJECTION_COPIES))
    conditions = _conditions(centres[counts >= np.quantile(counts, 0.7)], within)
    # The mean of many photos is the better estimate of a person, so it counts for more.
    identity = _discriminants(centres * (counts[:, None] ** 0.3).astype(np.float32), within)
    plain = crowd[:2]  # few faces are like the hindered ones
    variances, axes = np.linalg.eigh(np.cov(identity @ np.concatenate(plain).T))
    identity = (axes * np.abs(variances) ** _EMPHASIS).T.astype(np.float32) @ identity
    mean = np.mean([bags.mean(axis=0) for bags in plain], axis=0)
    return Projection(mean, *as_bytes(np.concatenate([identity, conditions])))


def _conditions(centres: Array, within: Array) -> Array:
    """Of the main directions of change within a person, those that say least about who it is."""
    _, variances, directions = randomized_svd(within, _MAIN_CHANGES, n_iter=6, random_state=0)
    between = centres @ directions.T / np.sqrt(variances)
    mixtures = np.linalg.eigh(between.T @ between)[1]
    conditions: Array = mixtures[:, :CONDITIONS_SIZE].T @ directions
    return conditions


def _discriminants(centres: Array, within: Array) -> Array:
    """Solved among the people, who are far fewer than the bag's dimensions."""
    within[np.diag_indices_from(within)] += _SHRINKAGE * np.trace(within) / len(within)
    factor = scipy.linalg.cho_factor(within.T, overwrite_a=True)
    whitened = scipy.linalg.cho_solve(factor, centres.T)
    strengths, mixtures = np.linalg.eigh(centres @ whitened)
    kept = min(IDENTITY_SIZE, len(centres) - 1)
    directions = np.zeros((IDENTITY_SIZE, len(within)), np.float32)
    directions[:kept] = (whitened @ (mixtures[:, -kept:] / np.sqrt(strengths[-kept:]))).T
    return directions


def train_cohort(
    crowd: Sequence[Array], projection: Projection, rng: np.random.Generator
) -> Cohort:
    """Averages of look-alikes, clean and degraded, so that nobody's own template is shipped."""
    directions = projection.directions[IDENTITY] * projection.scales[IDENTITY, None]
    averages = []
    for bags in crowd:
        identities = unit_rows((bags - projection.mean) @ directions.T)
        groups = look_alike_groups(identities, _COHORT_SIZE, rng)
        averages += [identities[group].mean(axis=0) for group in groups]
    return Cohort(*as_bytes(unit_rows(np.array(averages))))


def look_alike_groups(identities: Array, count: int, rng: np.random.Generator) -> list[list[int]]:
    """These photos carry no names, so two that are very alike are taken for one person."""
    groups = []
    for similarities in rng.permutation(identities)[:count] @ identities.T:
        group: list[int] = []
        for index in np.argsort(-similarities):
            if not np.any(identities[group] @ identities[index] > _SAME_PERSON_SIMILARITY):
                group.append(index)
            if len(group) == _PEOPLE_A_COHORT_FACE:
                break
        groups.append(group)
    return groups


def _bags(
    faces: Sequence[LabelledFace],
    vocabulary: Vocabulary,
    changes: Sequence[_Change],
    rng: np.random.Generator,
) -> Array:
    def bag(face: LabelledFace, rng: np.random.Generator) -> Array:
        gray, points = face
        for change in changes:
            gray, points = change(gray, points, rng)
        if _degraded in changes or _hindered in changes:
            points = points + rng.normal(0, _MISALIGNMENT * face_transform(points).scale, (5, 2))
        return vocabulary.bag(Pyramid(gray), points)

    return np.array(each_seeded("bags of words", bag, faces, rng))
