"""Pictures with no human face, and faces placed before them."""

import math
import string
from collections.abc import Sequence

import cv2
import numpy as np

from face_perception.imaging.arrays import GrayImage
from face_perception.imaging.geometry import Similarity, rotation
from face_perception.imaging.warping import Pyramid
from face_perception.training.augmentation import any_of, seen_through
from face_perception.training.labels import TrainingFace

_DRAWING_PX = 192
_DRAWINGS_A_SCENE = 0.5


class Backgrounds:
    """The scenes, their negatives, and drawn signs and cartoons, which a ward's walls have too."""

    def __init__(self, scenes: Sequence[GrayImage], rng: np.random.Generator) -> None:
        drawn = [
            (_sign if k % 2 else _cartoon)(rng)
            for k in range(round(_DRAWINGS_A_SCENE * len(scenes)))
        ]
        inverted = [cv2.bitwise_not(cv2.flip(scene, 1)) for scene in scenes[::2]]
        self.pictures = [Pyramid(picture) for picture in (*scenes, *inverted, *drawn)]

    def view(self, side_px: int, rng: np.random.Generator) -> GrayImage:
        """Any part of any picture, at any size and roll."""
        picture = any_of(self.pictures, rng)
        height, width = picture.image.shape
        degrees = rng.normal(0, 5) if rng.random() < 0.6 else rng.uniform(0, 360)
        factor = rotation(degrees, math.exp(rng.uniform(0, 1.9)))
        centre = complex(rng.uniform(0.15, 0.85) * width, rng.uniform(0.15, 0.85) * height)
        to_picture = Similarity(factor, centre - factor * side_px / 2 * (1 + 1j))
        return picture.view(to_picture, (side_px, side_px))

    def behind(
        self, face: TrainingFace, to_photo: Similarity, side_px: int, rng: np.random.Generator
    ) -> TrainingFace:
        """A view of the face. Most photos are cut close, so a background fills the rest of it."""
        seen, choice = seen_through(face, to_photo, (side_px, side_px)), rng.random()
        if choice < 0.4:  # the photo's edge repeats, as it does when we search a close crop
            return seen
        height, width = face.gray.shape
        outline = np.array([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5
        corners = np.rint(to_photo.inverse(outline)).astype(np.int32)
        inside = cv2.fillPoly(np.zeros((side_px, side_px), np.float32), [corners], 1)
        if choice < 0.8:  # only the head, so that the photo's straight edge gives nothing away
            factor, centre = seen.window
            axes = tuple(abs(factor) * rng.uniform((0.95, 1.25), (1.3, 1.7)))
            head = ((centre.real, centre.imag), axes, math.degrees(np.angle(factor)))
            inside = cv2.blur(inside * cv2.ellipse(np.zeros_like(inside), head, 1, -1), (3, 3))
        plain = np.full_like(seen.gray, rng.integers(256))
        behind = plain if rng.random() < 0.25 else self.view(side_px, rng)
        return seen._replace(gray=cv2.blendLinear(seen.gray, behind, inside, 1 - inside))


def _paper(rng: np.random.Generator) -> GrayImage:
    return np.full((_DRAWING_PX, _DRAWING_PX), rng.integers(256), np.uint8)


def _sign(rng: np.random.Generator) -> GrayImage:
    """A few large letters and digits."""
    paper = _paper(rng)
    ink = (int(paper[0, 0]) + int(rng.integers(70, 186))) % 256
    for _ in range(rng.integers(1, 4)):
        letters = list(5 * string.digits + string.ascii_letters + "@&%?")
        text, size = "".join(rng.choice(letters, rng.integers(1, 4))), rng.uniform(1.5, 7)
        place = rng.integers((0, 90), (90, 185)).tolist()
        font, thickness = int(rng.integers(8)), round(size * rng.uniform(1, 4))
        cv2.putText(paper, text, place, font, size, ink, thickness, cv2.LINE_AA)
    return paper


def _cartoon(rng: np.random.Generator) -> GrayImage:
    """A round head with ears, eyes, a muzzle and a mouth, in flat shades."""
    paper, uniform, outlined = _paper(rng), rng.uniform, rng.random() < 0.6

    def ovals(x: float, y: float, across: float, down: float, shade: float) -> None:
        for side in (-1, 1):
            oval = ((_DRAWING_PX / 2 + side * x, _DRAWING_PX / 2 + y), (across, down), 0)
            cv2.ellipse(paper, oval, float(shade), -1, cv2.LINE_AA)
            if outlined:
                cv2.ellipse(paper, oval, 20, 2, cv2.LINE_AA)

    ovals(uniform(30, 60), uniform(-60, -20), uniform(15, 50), uniform(20, 70), uniform(0, 255))
    ovals(0, 0, uniform(95, 135), uniform(95, 135), uniform(60, 255))
    apart, row, size = uniform(15, 28), uniform(-25, -5), uniform(8, 30)
    ovals(apart, row, size, size * uniform(0.7, 1.4), float(rng.choice((20, 250))))
    ovals(apart, row, size / 2, size / 2, uniform(0, 50))
    ovals(0, uniform(15, 30), uniform(5, 60), uniform(5, 45), uniform(60, 255))
    ovals(0, uniform(5, 18), uniform(5, 22), uniform(5, 15), uniform(0, 120))
    middle, axes = (_DRAWING_PX // 2, _DRAWING_PX // 2 + 26), rng.integers((10, 1), (32, 18))
    cv2.ellipse(
        paper, middle, axes.tolist(), 0, 0, 180, 20, int(rng.choice((-1, 2, 3))), cv2.LINE_AA
    )
    return cv2.GaussianBlur(paper, (0, 0), uniform(0.3, 2))
