import numpy as np
import pytest

from face_perception.training.calibration import calibrate, trial_scores
from face_perception.training.trials import CLEAN, Conditions, Trial

PEOPLE, COVERED = 300, Conditions(("sunglasses",))


def trial(conditions, likeness, noticed, rng):
    """Strangers share `likeness`. The last term marks the share of faces that is `noticed`."""
    terms = np.zeros((2, PEOPLE, 3))
    terms[..., 0], terms[..., 2] = 1, np.arange(PEOPLE) < noticed * PEOPLE
    own = np.eye(PEOPLE, dtype=bool)
    similarities = rng.normal(likeness, 0.1, own.shape) + 0.7 * own
    return Trial("room", similarities, *terms, own, ~own, (conditions, conditions))


@pytest.mark.parametrize(("many_faces", "named"), [(True, (0.8, 1)), (False, (0, 0.5))])
def test_overlooked_coverings_keep_to_the_limit_and_need_not_cost_all_names(many_faces, named):
    rng = np.random.default_rng(0)
    covered = trial(COVERED, 0.05, 0.75, rng)
    fitted = calibrate([trial(CLEAN, 0, 0, rng), covered], rng, many_faces=many_faces)
    passes = trial_scores(fitted, covered) >= np.log(100)
    assert passes[covered.stranger].mean() < 0.01
    assert named[0] <= passes[covered.own].mean() <= named[1]
