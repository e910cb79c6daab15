"""Finds faces: proposals, the Viola-Jones cascade, the face network, and then alignment."""

import cmath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from face_perception.alignment.aligner import Aligner
from face_perception.alignment.landmarks import Landmarks
from face_perception.detection.changes import Changes
from face_perception.detection.face_network import estimate
from face_perception.detection.proposals import Proposal, propose
from face_perception.detection.viola_jones import Cascade, cascade_window
from face_perception.errors import ImageError
from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import (
    BOX_FRAMING,
    Similarity,
    face_transform,
    overlap,
    rotation,
    window_box,
)
from face_perception.imaging.warping import Pyramid
from face_perception.learning.network import Network
from face_perception.models import load_model
from face_perception.settings import Settings

MAX_FACES = 500
# Two boxes that overlap by more are one face. A faint face that touches another is a piece of it.
_SAME_FACE_OVERLAP, _FAINT_FACE_OVERLAP = 0.45, 0.2
_MOSTLY_INSIDE = 0.75  # of the smaller box: an ear or an eye that passed for a face
_MIN_EYE_DISTANCE_PX = 5  # half of what the smallest `min_face_px` asks for
# The face network looks again if it has moved the window by more than this, in face widths.
_SETTLED = 0.14
# In log odds under the threshold: a face in a poor window may pass in a better one, and a face
# that is being followed is far more likely than a new one.
_ALLOWANCE = 3.0
_WIDEST_FACE = 1.4  # of the image's shorter side: the closest crop that training shows
_OTHER_ROLLS_DEG = (50, -50)  # the face network corrects up to about half of this
# Other rolls find more faces only if the proposal is sure, or so wide that it shows no head.
_SURE_PROPOSAL, _CLOSE_CROP = 3.0, 0.4  # in log odds; of the image's shorter side


@dataclass(frozen=True)
class DetectorThresholds:
    """Log odds that `train` fits on photos that the models have not seen."""

    proposal: Array
    proposal_and_cascade: Array  # for their sum, so that neither alone can veto a face
    face: Array  # for the sum of all three stages, whose mistakes differ
    clear_face: Array  # for the face network alone: below this a face is faint


@dataclass
class FaceDetector:
    """Without a cascade or an aligner it leaves that stage out, to measure what it gains."""

    proposal_network: Network
    cascade: Cascade | None
    face_network: Network
    aligner: Aligner | None
    thresholds: DetectorThresholds
    settings: Settings

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> "FaceDetector":
        aligner = Aligner.load(folder)
        return cls(
            load_model(Network, folder, "proposal_network"),
            load_model(Cascade, folder, "cascade"),
            load_model(Network, folder, "face_network"),
            aligner,
            load_model(DetectorThresholds, folder, "detector_thresholds"),
            settings,
        )

    def search(
        self,
        frame: Pyramid,
        followed: Sequence[Landmarks] = (),
        changes: Changes | None = None,
        is_photo: bool = False,
    ) -> list[Landmarks]:
        """The faces in a grey frame, or where it changed, besides those followed. Largest first.

        A photo may be from another camera, so it is also searched as if `rotate` were 0.
        """
        found: list[Landmarks] = []
        for proposal in self.candidates(frame, changes, is_photo):
            others, box = [*followed, *found], window_box(proposal.window)
            if any(not other.faint and same_face(box, other.box) for other in others):
                continue
            face = self._face_at(frame, proposal)
            if face and stands_apart(face, followed):
                near = (other for other in found if overlap(face.box, other.box))
                touched = [
                    f for f in near if not (stands_apart(f, [face]) and stands_apart(face, [f]))
                ]
                if all(other.log_odds < face.log_odds for other in touched):
                    found = [*(other for other in found if other not in touched), face]
            if len(followed) + len(found) > MAX_FACES:
                raise ImageError(f"too many faces: the limit is {MAX_FACES} in one image")
        if self.aligner:
            found = [self.aligner.align(frame, face) for face in found]
        return sorted(found, key=lambda face: -face.box[2])

    def follow(self, frame: Pyramid, last: Landmarks) -> Landmarks | None:
        """The face near where one was in the frame before, if it is still there."""
        face = self._settle(frame, Proposal(last.window, _ALLOWANCE))
        return self.aligner.refine(frame, face) if face and self.aligner else face

    def inspect(self, frame: Pyramid, points: Points) -> Landmarks:
        """The pose and covering of a face whose points are known, such as a stored sample."""
        face = replace(self._estimate(frame, face_transform(points) @ BOX_FRAMING), points=points)
        face = replace(self._estimate(frame, face.window), points=points)
        return self.aligner.with_appearance(frame, face) if self.aligner else face

    def rehearse(self, frame: Pyramid) -> Landmarks:
        """Take every step on a frame with no face, so that each kernel is loaded."""
        self.search(frame)
        middle = Similarity(min(frame.shape) / 2, complex(*frame.shape) / 2)
        self.evidence(frame, Proposal(middle, 0))
        face = Landmarks(self._estimate(frame, middle).points, 0)
        return self.aligner.align(frame, face) if self.aligner else face

    def evidence(self, frame: Pyramid, proposal: Proposal) -> float:
        """The proposal's log odds and the cascade's together."""
        if self.cascade is None:
            return proposal.log_odds
        return proposal.log_odds + self.cascade.log_odds(cascade_window(frame, proposal.window))

    def candidates(
        self, frame: Pyramid, changes: Changes | None = None, is_photo: bool = False
    ) -> Iterator[Proposal]:
        """The proposals that are worth the face network's time, with the cascade's votes added."""
        x, y, width, height = changes.region if changes else (0, 0, 0, 0)
        part = Pyramid(frame.image[y : y + height, x : x + width]) if changes else frame
        settings, to_frame = self.settings, Similarity(1, complex(x, y))
        least = float(self.thresholds.proposal)
        proposals = [
            Proposal(to_frame @ window, log_odds)
            for rotate in {settings.rotate, 0 if is_photo else settings.rotate}
            for window, log_odds in propose(
                self.proposal_network, part, settings.min_face_px, least, rotate
            )
            if window.scale <= _WIDEST_FACE * min(frame.shape)
        ]
        for proposal in sorted(proposals, key=lambda proposal: -proposal.log_odds):
            if changes and not changes.touch(window_box(proposal.window)):
                continue
            if (evidence := self.evidence(frame, proposal)) >= self.thresholds.proposal_and_cascade:
                yield Proposal(proposal.window, evidence)

    def _face_at(self, frame: Pyramid, proposal: Proposal) -> Landmarks | None:
        """A proposal's roll is its weakest part, so a likely face is tried at other rolls too."""
        best = self._settle(frame, proposal)
        is_close = proposal.window.scale > _CLOSE_CROP * min(frame.shape)
        is_likely = proposal.log_odds > (0 if is_close else _SURE_PROPOSAL)
        for degrees in _OTHER_ROLLS_DEG if is_likely else ():
            if best and not best.faint:
                break
            rolled = proposal._replace(window=proposal.window @ Similarity(rotation(degrees)))
            if (face := self._settle(frame, rolled)) and (
                not best or face.log_odds > best.log_odds
            ):
                best = face
        return best

    def _settle(self, frame: Pyramid, proposal: Proposal) -> Landmarks | None:
        """The face in a window, with the proposal's log odds added to its own."""
        window, min_log_odds = proposal.window, float(self.thresholds.face) - proposal.log_odds
        face = self._estimate(frame, window)
        if face.log_odds < min_log_odds - _ALLOWANCE:
            return None
        for is_last in (False, True):
            factor, shift = window.inverse @ face.window
            if max(abs(cmath.log(factor)), abs(shift)) > _SETTLED or (face.faint and not is_last):
                window = face.window
                face = self._estimate(frame, window)
        (x, y), (height, width) = face.points.mean(axis=0).tolist(), frame.shape
        in_view = 0 <= x < width and 0 <= y < height
        sized = face.transform.scale >= _MIN_EYE_DISTANCE_PX
        found = face.log_odds >= min_log_odds and in_view and sized
        return replace(face, log_odds=face.log_odds + proposal.log_odds) if found else None

    def _estimate(self, frame: Pyramid, window: Similarity) -> Landmarks:
        face = estimate(self.face_network, frame, window)
        return replace(face, faint=True) if face.log_odds < self.thresholds.clear_face else face


def same_face(first_box: Array, second_box: Array) -> bool:
    return overlap(first_box, second_box) > _SAME_FACE_OVERLAP


def stands_apart(face: Landmarks, others: Iterable[Landmarks]) -> bool:
    limit = _FAINT_FACE_OVERLAP if face.faint else _SAME_FACE_OVERLAP
    for other in others:
        if shared := overlap(face.box, other.box):
            narrow, wide = sorted((face.box[2], other.box[2]))
            if shared > limit or shared * wide / narrow > _MOSTLY_INSIDE:
                return False
    return True


def most_central(faces: Sequence[Landmarks], image_shape: tuple[int, ...]) -> Landmarks:
    centre = np.array([image_shape[1], image_shape[0]]) / 2
    return min(faces, key=lambda face: float(np.linalg.norm(face.points.mean(axis=0) - centre)))
