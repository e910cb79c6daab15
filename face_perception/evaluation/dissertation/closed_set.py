"""The dissertation's recognition protocol: everyone enrolled, from photos drawn at random."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from face_perception.evaluation.photo_set import Photo, PhotoSet, draw_samples
from face_perception.evaluation.report import Figure
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.hog import binned_integral, grid_histograms
from face_perception.imaging.warping import Frame
from face_perception.learning.codebook import unit_rows
from face_perception.learning.l2_svm import one_against_all
from face_perception.learning.rbf import rbf_kernel
from face_perception.recognition.methods.portrait import SIZE, portrait, with_mirror
from face_perception.runtime.batch import each, each_seeded

DRAWS = 10
MIRRORINGS = {"mirrored": True, "not mirrored": False}
_MAX_PEOPLE, _MAX_PHOTOS = 150, 7
_RBF_WIDTH, _RBF_COST = 0.25, 100.0  # gamma is the first over the mean squared distance

# From the indices of the samples and of the probes, and the samples' labels: the probes' labels.
Classifier = Callable[[Array, Array, Array], Array]


@dataclass(frozen=True)
class ClosedSet:
    labels: Array
    found: Array  # whether each photo's face was

    def accuracy(
        self, classify: Classifier, samples: int, mirrored: bool, rng: np.random.Generator
    ) -> Figure:
        """Photo k's mirror image has the index k + the count of photos. A missed face is wrong."""
        labels = self.labels

        def draw(_: int, rng: np.random.Generator) -> float:
            chosen = np.concatenate(draw_samples(labels, np.unique(labels), samples, rng))
            probes, chosen = (
                np.setdiff1d(np.arange(len(labels)), chosen),
                chosen[self.found[chosen]],
            )
            chosen = np.concatenate([chosen, chosen + len(labels)]) if mirrored else chosen
            guesses = classify(chosen, probes, labels[chosen % len(labels)])
            return 100 * float(np.mean((guesses == labels[probes]) & self.found[probes]))

        return Figure.over_draws(each_seeded("draws", draw, range(DRAWS), rng))


def portraits_of(photos: PhotoSet) -> tuple[ClosedSet, list[Image]]:
    """Of up to 7 photos of up to 150 people: all the portraits, then all their mirror images."""
    labels = photos.labels
    people = np.flatnonzero(np.bincount(labels) > 1)[:_MAX_PEOPLE]
    kept = np.concatenate([np.flatnonzero(labels == person)[:_MAX_PHOTOS] for person in people])

    def portrait_in(photo: Photo) -> Image | None:
        face = photo.face
        return portrait(Frame(photos.read(photo.path)).gray, face.points) if face else None

    grays = each("portraits", portrait_in, [photos.photos[index] for index in kept])
    found, blank = np.array([gray is not None for gray in grays]), np.zeros(SIZE[::-1], np.uint8)
    both = zip(*(with_mirror(blank if gray is None else gray) for gray in grays), strict=True)
    return ClosedSet(np.unique(labels[kept], return_inverse=True)[1], found), [
        gray for side in both for gray in side
    ]


def whole_hogs(grays: Sequence[Image], columns: int, rows: int, bins: int) -> Array:
    """Each image's histograms, joined and then normalised."""
    corner, size = np.zeros((1, 2), np.int64), (grays[0].shape[1], grays[0].shape[0])
    tables = (binned_integral(gray, bins) for gray in grays)
    return unit_rows(np.vstack([grid_histograms(t, corner, size, (columns, rows)) for t in tables]))


def nearest_neighbour(distances: Array) -> Classifier:
    """From probes x samples."""
    return lambda chosen, probes, labels: labels[distances[np.ix_(probes, chosen)].argmin(axis=1)]


def svm(gram: Array, cost: float) -> Classifier:
    """One against all, from the kernel between all the images."""

    def classify(chosen: Array, probes: Array, labels: Array) -> Array:
        coefficients = one_against_all(gram[np.ix_(chosen, chosen)], labels, labels.max() + 1, cost)
        guesses: Array = ((gram[np.ix_(probes, chosen)] + 1) @ coefficients.T).argmax(axis=1)
        return guesses

    return classify


def rbf_svm(vectors: Array) -> Classifier:
    gamma = _RBF_WIDTH / (2 * float(vectors.var(axis=0).sum()))
    gram = rbf_kernel(vectors, vectors, gamma)
    # Less what all pairs share, which the bias stands for: the solver is slow with it.
    return svm(
        (gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean()) / _RBF_WIDTH,
        _RBF_COST,
    )
