"""Trains `hog-bow`: its words, and the maps from their bag to the teacher's embedding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from tqdm import tqdm

from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import face_transform
from face_perception.imaging.warping import Pyramid, framing
from face_perception.learning.byte_matrix import as_bytes
from face_perception.recognition.methods.hog_bow import VIEW_KINDS, Projection
from face_perception.recognition.methods.hog_words import Vocabulary, face_patches, placed_patches
from face_perception.runtime.batch import each_seeded
from face_perception.training import augmentation
from face_perception.training.labels import TrainingFace
from face_perception.training.teacher import Lesson

_VOCABULARY_FACES, _VOCABULARY_PATCHES = 1000, 300_000
_REDUCED_SIZE, _WORDS = 48, 128
_WHITENING = 0.75
_EYE_DISTANCE_PX, _SIDE_PX = 36, 112
_TO_MEAN_FACE = framing(_EYE_DISTANCE_PX, _SIDE_PX, eye_row=38)
# Copies of each face. Glasses have no map of their own, since the face network does not see them.
COPIES = {
    "clear": 1.0,
    "poor": 1.3,
    "mask": 1.0,
    "sunglasses": 0.35,
    "headwear": 0.6,
    "glasses": 0.35,
}
_POINT_ERROR = 0.03  # of each point in a view that is not clear, in eye distances
_WILD_WEIGHT, _TURNED_WEIGHT, _TURNED_DEG = 0.55, 0.25, 50
_CHUNK = 2048
# How much the clear copies, and the other kinds' copies, count in a kind's map beside its own.
_CLEAR_WEIGHT, _OTHER_WEIGHT = 0.4, 0.12
_RIDGE = 0.3  # in mean variances of the bag's values


def train_vocabulary(faces: Sequence[TrainingFace], rng: np.random.Generator) -> Vocabulary:
    chosen = [faces[index] for index in rng.permutation(len(faces))[:_VOCABULARY_FACES]]
    patches = [face_patches(Pyramid(face.gray), face.points) for face in chosen]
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


@dataclass
class Moments:
    """Weighted sums over one kind's copies, which are all that ridge regression needs of them."""

    squares: Array  # bag x bag, the upper triangle
    products: Array  # bag x embedding
    bags: Array
    embeddings: Array
    weight: float


def measure_moments(
    lessons: Sequence[Lesson], vocabulary: Vocabulary, kind: str, rng: np.random.Generator
) -> Moments:
    def bag(face: TrainingFace, rng: np.random.Generator) -> Array:
        face = _copy(face, kind, rng)
        return vocabulary.bag(Pyramid(face.gray), face.points)

    if kind != "mask":
        lessons = [lesson for lesson in lessons if lesson[0].occlusion[0] == 0]
    order = np.resize(rng.permutation(len(lessons)), round(COPIES[kind] * len(lessons)))
    size, length = vocabulary.words.size, len(lessons[0][1])
    squares = np.zeros((size, size), np.float32, order="F")
    sums = Moments(squares, np.zeros((size, length)), np.zeros(size), np.zeros(length), 0.0)
    for start in tqdm(range(0, len(order), _CHUNK), kind):
        faces, embeddings = zip(*(lessons[k] for k in order[start : start + _CHUNK]), strict=True)
        roots = np.sqrt([_weight(face) for face in faces], dtype=np.float32)
        bags = np.array(each_seeded("bags", bag, faces, rng)) * roots[:, None]
        wanted = np.array(embeddings, np.float32) * roots[:, None]
        scipy.linalg.blas.ssyrk(1.0, bags.T, 1.0, sums.squares, overwrite_c=True)
        sums.products += bags.T @ wanted
        sums.bags += roots @ bags
        sums.embeddings += roots @ wanted
        sums.weight += float(roots @ roots)
    return sums


def _weight(face: TrainingFace) -> float:
    """Blurred and turned faces would cost the others accuracy at full weight."""
    if abs(face.yaw_deg) > _TURNED_DEG or not face.exact:
        return _TURNED_WEIGHT
    return _WILD_WEIGHT if face.photo.parent.name == "wild_faces" else 1.0


def _copy(face: TrainingFace, kind: str, rng: np.random.Generator) -> TrainingFace:
    if kind == "clear":
        return face
    face = augmentation.seen_through(
        face, face_transform(face.points) @ _TO_MEAN_FACE, (_SIDE_PX, _SIDE_PX)
    )
    worn = {"poor": [], "headwear": [augmentation.any_of(("cap", "scarf"), rng)]}.get(kind, [kind])
    if face.occlusion[0] == 1:
        worn = []
    if rng.random() < 0.2:
        worn.append(augmentation.any_of(("glasses", "glasses", "cap", "object"), rng))
    gray = augmentation.wearing(face, worn, rng).gray
    gray = augmentation.degraded(gray, _EYE_DISTANCE_PX, rng, 1.0 if kind == "poor" else 0.15)
    error = rng.normal(0, _POINT_ERROR * _EYE_DISTANCE_PX * rng.uniform(0.4, 1.4), (5, 2))
    return face._replace(gray=gray, points=face.points + error)


def train_projection(moments: dict[str, Moments]) -> Projection:
    maps = []
    for kind in tqdm(VIEW_KINDS, "maps"):
        weights = (
            dict.fromkeys(VIEW_KINDS, _OTHER_WEIGHT)
            | dict.fromkeys(("clear", "glasses"), _CLEAR_WEIGHT)
            | {kind: 1.0}
        )
        directions, offset = ridge_map([(weights[name], own) for name, own in moments.items()])
        maps.append((*as_bytes(directions), offset))
    return Projection(*map(np.array, zip(*maps, strict=True)))


def ridge_map(weighted: Sequence[tuple[float, Moments]]) -> tuple[Array, Array]:
    """Embedding x bag, and the offset."""
    total = sum(weight * own.weight for weight, own in weighted)
    bag, embedding, products = (
        np.sum([weight / total * getattr(own, name) for weight, own in weighted], axis=0)
        for name in ("bags", "embeddings", "products")
    )
    covariance = np.outer(-bag.astype(np.float32), bag.astype(np.float32)).T
    for weight, own in weighted:
        covariance += np.float32(weight / total) * own.squares
    covariance[np.diag_indices(len(bag))] += _RIDGE * np.trace(covariance) / len(bag)
    factor = scipy.linalg.cho_factor(covariance, overwrite_a=True, check_finite=False)
    wanted = (products - np.outer(bag, embedding)).astype(np.float32)
    directions = scipy.linalg.cho_solve(factor, wanted, check_finite=False).T
    return directions, (embedding - directions @ bag).astype(np.float32)
