"""Windows as the proposal network gives them, true and false, for the stages after it."""

from collections.abc import Sequence

import numpy as np

from face_perception.detection.proposals import Proposal, propose
from face_perception.imaging.geometry import Similarity, rotation
from face_perception.imaging.warping import Pyramid
from face_perception.learning.network import Network
from face_perception.runtime.batch import each_seeded
from face_perception.training.augmentation import any_of, degraded, dressed, either_way, jitter
from face_perception.training.backgrounds import Backgrounds
from face_perception.training.labels import TrainingFace

_SEARCHES_A_PICTURE, _KEPT_A_SEARCH = 5, 6
_LOWEST_LOG_ODDS = -3.5

FalseWindow = tuple[Pyramid, Proposal]


def false_windows(
    network: Network, backgrounds: Backgrounds, rng: np.random.Generator
) -> list[FalseWindow]:
    """The best proposals in each background, at several sizes and each way up."""

    def search(picture: Pyramid, rng: np.random.Generator) -> list[FalseWindow]:
        found = []
        for number in range(_SEARCHES_A_PICTURE):
            rotate = 90 * max(0, number - 3)
            proposals = propose(network, picture, rng.uniform(20, 64), _LOWEST_LOG_ODDS, rotate)
            found += sorted(proposals, key=lambda one: -one.log_odds)[:_KEPT_A_SEARCH]
        return [(picture, proposal) for proposal in found]

    found = each_seeded("false windows", search, backgrounds.pictures, rng)
    return [window for own in found for window in own]


def true_view(
    faces: Sequence[TrainingFace],
    backgrounds: Backgrounds,
    to_window: Similarity,
    side_px: int,
    spread: float,
    rng: np.random.Generator,
) -> TrainingFace:
    """Any face, perhaps covered or poorly seen. At a spread of 1 it is as far off as a proposal."""
    face = either_way(any_of(faces, rng), rng)
    window = face.window @ jitter(rng, 0.055 * spread, 0.09 * spread, 9 * spread)
    seen = dressed(backgrounds.behind(face, window @ to_window, side_px, rng), 0.35, rng)
    return seen._replace(gray=degraded(seen.gray, seen.transform.scale, rng, 0.45))


def beside_a_face(face: TrainingFace, rng: np.random.Generator) -> Similarity | None:
    """A window on an ear, a neck or a part of the face; or None if another face is in it."""
    if rng.random() < 0.5:
        off = Similarity(rng.uniform(0.25, 0.45), complex(*rng.uniform(-0.5, 0.5, 2)))
    else:
        off = Similarity(rng.uniform(0.45, 1.1), rotation(rng.uniform(0, 360), rng.uniform(0.6, 1)))
    window = face.window @ off @ jitter(rng, 0, 0, 50)
    centres = (face.others[:, :2] + face.others[:, 2:] / 2) @ [1, 1j]
    return None if np.any(abs(centres - window.shift) < 0.6 * face.others[:, 3]) else window
