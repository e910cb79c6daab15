"""Fits a `Cohort` to altered faces, so that it has centres for covered and poor views too."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.cluster import KMeans

from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.warping import Frame
from face_perception.learning.codebook import unit_rows
from face_perception.recognition.methods.cohort import Cohort
from face_perception.runtime.batch import each_seeded
from face_perception.training.hog_bow import altered
from face_perception.training.labels import TrainingFace
from face_perception.training.teacher import aligned

_FACES_A_CENTRE = 30


def fit_cohort(
    embed: Callable[[Frame, Points], Array],
    faces: Sequence[TrainingFace],
    centres: int,
    rng: np.random.Generator,
) -> Cohort:
    def embedding(index: int, rng: np.random.Generator) -> Array:
        gray, points = altered(aligned(faces[index]), rng)
        return unit_rows(embed(Frame(gray), points))

    chosen = rng.permutation(len(faces))[: centres * _FACES_A_CENTRE].tolist()
    embeddings = np.array(each_seeded("cohort", embedding, chosen, rng))
    count = math.ceil(len(chosen) / _FACES_A_CENTRE)
    means = KMeans(count, init="random", n_init=1, max_iter=20, random_state=rng.integers(2**31))
    return Cohort(unit_rows(means.fit(embeddings).cluster_centers_))
