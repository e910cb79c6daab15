import numpy as np

from face_perception.learning.codebook import unit_rows
from face_perception.recognition.methods.cohort import Cohort


def test_strangers_of_one_kind_move_apart_and_one_persons_views_stay_together():
    kinds, own, noise = unit_rows(np.random.default_rng(0).normal(size=(3, 20, 128)))
    faces = unit_rows(kinds[0] + own)
    other_views = unit_rows(faces + 0.2 * noise)
    centred, other_views = (list(map(Cohort(kinds).centred, f)) for f in (faces, other_views))
    cosines, strangers = np.inner(centred, other_views), ~np.eye(20, dtype=bool)
    assert np.inner(faces, faces)[strangers].mean() > 0.4
    assert abs(cosines[strangers].mean()) < 0.1
    assert np.diag(cosines).min() > 0.9
