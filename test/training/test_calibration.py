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


def named_among_ten(fitted, room):
    """The shares of strangers and of the enrolled who are named."""
    scores, named = trial_scores(fitted, room), {False: [], True: []}
    for gallery in np.arange(PEOPLE).reshape(-1, 10):
        for face, similarities in enumerate(room.similarities[:, gallery]):
            best = scores[face, gallery].max() + fitted.relief(similarities)
            named[face in gallery].append(best >= np.log(1000))
    return np.mean(named[False]), np.mean(named[True])


@pytest.mark.parametrize(("spread", "least_gain"), [(1.0, 0.1), (1.35, 0.0)])
def test_relief_names_more_in_an_easy_room_and_keeps_the_limit_in_each(spread, least_gain):
    """With the wider spread, the second room's strangers are less alike only on average."""
    rng = np.random.default_rng(0)
    hard, other = trial(CLEAN, 0.12, 0, rng), trial(CLEAN, 0, 0, rng)
    other = other._replace(room="other", similarities=spread * other.similarities - 0.3 * other.own)
    plain, fitted = (calibrate([hard, other], rng, relieved=on) for on in (False, True))
    assert named_among_ten(fitted, hard)[0] < 0.01
    (_, before), (strangers, after) = (named_among_ten(c, other) for c in (plain, fitted))
    assert strangers < 0.01
    assert after >= before + least_gain
