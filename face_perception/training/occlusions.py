"""Paints what people wear or hold before their faces, in many makes.

Outlines are in the units of the mean face, and lie on a rounded head, so they turn with it.
"""

from functools import cache

import cv2
import numpy as np

from face_perception.alignment.landmarks import OCCLUSIONS
from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.geometry import Similarity, projected, rotation

_SUBPIXEL_BITS = 4
_CIRCLE = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_CLOTH_PX, _CLOTHS = 96, 600
_CLOTH_EYE_DISTANCE_PX = 24
_MIRROR = np.array([-1, 1])
KINDS = ("mask", "sunglasses", "cap", "scarf", "object", "glasses")


class Painter:
    """Paints on one grey picture, in place. Equal random numbers give the same make."""

    def __init__(
        self,
        gray: GrayImage,
        transform: Similarity,
        angles_deg: tuple[float, float],
        rng: np.random.Generator,
    ) -> None:
        self._gray, self._transform, self._angles_deg, self._rng = gray, transform, angles_deg, rng
        self.occlusion = np.zeros(len(OCCLUSIONS))  # 1 for each that has been painted

    def paint(self, kind: str) -> None:
        getattr(self, f"_{kind}")()

    def _mask(self) -> None:
        uniform = self._rng.uniform
        top, width, chin = uniform(0.14, 0.5), uniform(0.85, 1.2), uniform(1.55, 1.95)
        cheek = top + uniform(0, 0.3)
        half = [
            (uniform(0, 0.25), top),
            (0.55, (top + cheek) / 2 + uniform(0, 0.06)),
            (width, cheek),
            (width * uniform(0.75, 1), uniform(1.1, 1.5)),
            (uniform(0.25, 0.75), chin),
        ]
        shade = self._fill([_symmetric(half)])
        if uniform() < 0.6:
            loops = np.array([[half[2], (1.3, 0.1)], [half[3], (1.25, 0.75)]])
            self._stroke([*loops, *(loops * _MIRROR)], shade, uniform(0.02, 0.06))
        self.occlusion[0] = 1

    def _glasses(self, dark: bool = False) -> None:
        uniform = self._rng.uniform
        half_size = uniform((0.33, 0.19), (0.49, 0.38))
        lens = _rounded(half_size, uniform(0.3, 1)) + np.array([0.52, uniform(-0.03, 0.1)])
        lenses = [lens, lens * _MIRROR]
        if dark:
            self._fill(lenses, uniform(3, 55), min(1, uniform(0.75, 1.25)), pattern=0.25)
        inner, outer, top = 0.52 - half_size[0], 0.52 + half_size[0], uniform(-0.12, 0)
        bars = [[[-inner, top], [inner, top]], [[outer, top], [1.2, top]]]
        outlines = [*lenses, *np.array(bars), np.array(bars[1]) * _MIRROR]
        shade = uniform(0, 70) if uniform() < 0.8 else uniform(150, 255)
        self._stroke(outlines, shade, uniform(0.015, 0.12 if dark else 0.08))

    def _sunglasses(self) -> None:
        self._glasses(dark=True)
        self.occlusion[1] = 1

    def _cap(self) -> None:
        uniform = self._rng.uniform
        edge, width = uniform(-0.75, -0.2), uniform(1.1, 1.45)
        half = [(0.4, edge), (width, edge + uniform(-0.1, 0.35)), (width, -1.3), (0.55, -2.0)]
        self._fill([_symmetric(half)])
        if uniform() < 0.4:  # a brim, or a turned-up rim
            rim = _rounded(uniform((1.1, 0.1), (1.5, 0.25)), uniform(0.2, 1))
            self._fill([rim + np.array([0, edge - 0.2])])
        self.occlusion[2] = 1

    def _scarf(self) -> None:
        """Around the face, like a hijab or a hood."""
        uniform = self._rng.uniform
        top, chin = uniform(-0.95, -0.3), uniform(1.3, 1.8)
        opening = _rounded(np.array([uniform(0.8, 1.1), (chin - top) / 2]), uniform(0.65, 1))
        outside = _rounded(uniform((1.4, 2.0), (2.0, 2.6)), 0.8)
        centre = np.array([0, (top + chin) / 2])
        self._fill([opening + centre, outside + centre])
        self.occlusion[2] = 1

    def _object(self) -> None:
        uniform = self._rng.uniform
        outline = _rounded(uniform((0.3, 0.45), (0.7, 1.1)), uniform(0.2, 1))
        centre = complex(self._rng.choice((-1, 1)) * uniform(0.5, 1.0), uniform(-0.3, 1.3))
        self._fill([Similarity(rotation(uniform(-40, 40)), centre)(outline)])
        self.occlusion[3] = 1

    def _fill(
        self, shapes: list[Points], shade: float = -1, opacity: float = 1, pattern: float = 1
    ) -> float:
        """With a cloth. Where two shapes overlap, there is a hole. Returns the shade."""
        rng, gray = self._rng, self._gray
        shade = shade if shade >= 0 else 5 + 245 * rng.beta(0.7, 0.7)
        cover = np.zeros_like(gray)
        cv2.fillPoly(cover, self._polygons(shapes), 255, cv2.LINE_AA, _SUBPIXEL_BITS)
        angle = rng.choice((0, 0, 90, rng.uniform(0, 180)))
        from_cloth = Similarity(
            rotation(angle, _CLOTH_EYE_DISTANCE_PX), complex(*rng.uniform(30, 66, 2))
        ).inverse
        matrix, size = (self._transform @ from_cloth).matrix, gray.shape[::-1]
        cloth = _cloths()[rng.integers(_CLOTHS)]
        cloth = cv2.warpAffine(cloth, matrix, size, borderMode=cv2.BORDER_REFLECT)
        strength = pattern * rng.uniform(0, 1) ** 2 * (25 + 0.3 * shade)
        weight = cover.astype(np.float32) * (opacity / 255)
        gray[:] = np.clip(gray + weight * (cloth * strength + shade - gray), 0, 255)
        return float(shade)

    def _stroke(self, shapes: list[Points], shade: float, width: float) -> None:
        pixels, drawn = width * self._transform.scale, self._gray.copy()
        polygons, thickness = self._polygons(shapes), max(1, round(pixels))
        cv2.polylines(drawn, polygons, True, shade, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
        opacity = min(1.0, pixels)  # a line cannot be thinner than a pixel, so it fades
        cv2.addWeighted(drawn, opacity, self._gray, 1 - opacity, 0, self._gray)

    def _polygons(self, shapes: list[Points]) -> list[Array]:
        polygons = []
        for shape in shapes:
            depths = 0.35 - 0.75 * np.minimum(shape[:, 0] ** 2, 1.4)
            points = self._transform(projected(shape, depths, *self._angles_deg))
            polygons.append(np.rint(points * 2**_SUBPIXEL_BITS).astype(np.int32))
        return polygons


def _symmetric(right_half: list[tuple[float, float]]) -> Points:
    half = np.array(right_half)
    return np.concatenate([half, half[::-1] * _MIRROR])


def _rounded(half_size: Array, roundness: float) -> Points:
    """An ellipse at a roundness of 1, and more of a rectangle below that."""
    circle = np.stack([np.cos(_CIRCLE), np.sin(_CIRCLE)], axis=1)
    outline: Points = np.sign(circle) * np.abs(circle) ** roundness * half_size
    return outline


@cache
def _cloths() -> Array:
    """Patterns with a standard deviation of 1: shading, with pleats, ribs, checks or prints."""
    rng, cloths = np.random.default_rng(0), []
    y, x = np.indices((_CLOTH_PX, _CLOTH_PX))

    def blotches(count: int) -> Array:
        noise = rng.standard_normal((count, count))
        return cv2.resize(noise, (_CLOTH_PX, _CLOTH_PX), interpolation=cv2.INTER_CUBIC)

    def stripes(along: Array) -> Array:
        phase = (along + rng.choice((0, 1, 3)) * blotches(5)) / np.exp(rng.uniform(1, 2.8)) % 1
        shapes = np.sin(2 * np.pi * phase), 3 * phase, 3.0 * (phase < rng.uniform(0.1, 0.5))
        return np.asarray(shapes[rng.integers(3)])

    for _ in range(_CLOTHS):
        patterns = (
            stripes(y),
            stripes(y) + stripes(x),
            blotches(int(rng.integers(6, 60))),
            2.0 * (blotches(int(rng.integers(10, 40))) > rng.uniform(0, 1.3)),
        )
        cloth = rng.uniform() * blotches(5) + patterns[rng.choice(4, p=(0.55, 0.1, 0.2, 0.15))]
        cloths.append((cloth - cloth.mean()) / cloth.std())
    return np.array(cloths, np.float32)
