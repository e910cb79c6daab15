"""Motion within a face that no plane explains.

However the camera or a picture moves, the picture's image changes by a homography, and by light
and blur. This fits all three between a key frame and a later frame, by the inverse compositional
method (Baker and Matthews, 2004). What a part of the face has moved beyond that is a sign of life:
a mouth, an eyelid, or a nose that shifts against the cheeks as the head turns.
"""

from typing import NamedTuple

import cv2
import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Pyramid, framing

_EYE_DISTANCE_PX = 28
_BLOCK_PX, _ACROSS, _DOWN = 8, 5, 6  # from the brows to the lower lip, clear of the background
_BORDER_PX = 10  # for the filters, and for the error of the landmarks
_WIDTH, _HEIGHT = _BLOCK_PX * _ACROSS, _BLOCK_PX * _DOWN
_PATCH_SIZE = (_WIDTH + 2 * _BORDER_PX, _HEIGHT + 2 * _BORDER_PX)
_TO_MEAN_FACE = framing(_EYE_DISTANCE_PX, _PATCH_SIZE[0], eye_row=_BORDER_PX + 10)
_INNER = np.s_[_BORDER_PX:-_BORDER_PX, _BORDER_PX:-_BORDER_PX]
_NOISE_SIGMA_PX, _LIGHT_SIGMA_PX = 1.0, 3.0  # detail between these two scales is compared
_MOUTH_CHANGE = 0.03  # less than a shift by so many eye distances gives may be blur or JPEG
_MAX_STEPS, _SETTLED_PX = 8, 0.05
_MOUTH = np.arange(_DOWN * _ACROSS).reshape(_DOWN, _ACROSS)[4:, 1:4].ravel()  # its blocks
# From the inner part's pixels to coordinates around its middle, in half widths.
_HALF_PX = _WIDTH / 2
_TO_UNIT = (
    np.array([[1, 0, 0.5 - _HALF_PX], [0, 1, 0.5 - _HEIGHT / 2], [0, 0, _HALF_PX]]) / _HALF_PX
)
_FROM_UNIT = np.linalg.inv(_TO_UNIT)
_INTO_PATCH = np.array([[1.0, 0, _BORDER_PX], [0, 1, _BORDER_PX], [0, 0, 1]])


class Motion(NamedTuple):
    """What the plane leaves unexplained, for each block of the face."""

    shift: Array  # in eye distances
    significance: Array  # the energy that the shift explains, over the median block's remainder
    share: Array  # of the block's difference, which the shift explains
    mouth: float  # the largest change at the mouth, shift or not, over the median remainder
    shading: float  # the largest one-sided change of brightness, over the face's contrast
    mismatch: float  # the energy of the whole difference, over the energy of the face's detail


class KeyFrame:
    """A face in one frame, prepared so that later frames are quick to compare with it."""

    def __init__(self, gray: Pyramid, face: Landmarks) -> None:
        detail, shade = _bands(gray, face)
        dy, dx = np.gradient(detail)
        (dxy, dxx), dyy = np.gradient(dx), np.gradient(dy, axis=0)
        coarse = cv2.GaussianBlur(detail, (0, 0), 2.0)
        own, dx, dy, *blur = (_blocks(a[_INNER]) for a in (detail, dx, dy, dxx, dxy, dyy, coarse))
        x, y = (_blocks(a) for a in np.meshgrid(_axis(_WIDTH), _axis(_HEIGHT)))
        radial = x * dx + y * dy
        plane = [x * dx, y * dx, dx, x * dy, y * dy, dy, -x * radial, -y * radial]
        light = [own, x * own, y * own, np.ones_like(own)]
        self._model = np.array([*plane, *light, *blur]).reshape(len(plane + light + blur), -1)
        gram = (self._model @ self._model.T).astype(float)
        gram += 1e-6 * (np.trace(gram) / len(gram) + 1) * np.eye(len(gram))
        self._solve = np.linalg.inv(gram).astype(np.float32) @ self._model
        shade = _blocks(shade[_INNER])
        lights = np.array([shade, x * shade, y * shade, light[-1], x, y]).reshape(6, -1)
        self._lights = np.linalg.qr(lights.T)[0]
        self._own, self._energy = own, float((own * own).sum()) + 1e-6
        self._slopes = np.stack([dx, dy], axis=1)  # blocks x 2 x pixels
        moments = self._slopes @ self._slopes.transpose(0, 2, 1)
        self._strength = np.trace(moments, axis1=1, axis2=2) + 1e-6
        # The ridge keeps a straight edge from seeming to slide along itself.
        self._to_shift = np.linalg.inv(moments + 0.05 * self._strength[:, None, None] * np.eye(2))

    def compare(self, gray: Pyramid, face: Landmarks) -> Motion:
        (detail, shade), warp = _bands(gray, face), _INTO_PATCH
        for _ in range(_MAX_STEPS):
            seen = _warped(detail, warp)
            seen *= (self._energy / (float((seen * seen).sum()) + 1e-6)) ** 0.5
            difference = (seen - self._own).ravel()
            fit = self._solve @ difference
            if not _SETTLED_PX < np.abs(fit[:8]).max() < _BORDER_PX:
                break
            step = np.eye(3) - np.append(fit[:8], 0).reshape(3, 3) / _HALF_PX
            warp = warp @ _FROM_UNIT @ step @ _TO_UNIT
        left = (difference - fit @ self._model).reshape(self._own.shape)
        pull = self._slopes @ left[..., None]
        explained = (pull * (self._to_shift @ pull)).sum(axis=(1, 2))
        energy = (left * left).sum(axis=1) + 1e-6
        # A block with little detail shifts a lot for no reason, so it counts as a typical one.
        strength = np.maximum(self._strength, np.median(self._strength))
        noise = np.median(energy - explained) + 1e-6
        changed = energy > strength * (_MOUTH_CHANGE * _EYE_DISTANCE_PX) ** 2
        shade = _warped(shade, warp).ravel()
        relit = (shade - self._lights @ (shade @ self._lights)).reshape(
            _DOWN, _ACROSS, -1, _BLOCK_PX
        )
        lopsided = np.abs(relit - relit[:, ::-1, :, ::-1]).max()
        return Motion(
            shift=np.sqrt(explained / strength) / _EYE_DISTANCE_PX,
            significance=explained / noise,
            share=explained / energy,
            mouth=float((energy * changed)[_MOUTH].max() / noise),
            shading=float(lopsided / (shade.std() + 1e-6)),
            mismatch=float(energy.sum()) / self._energy,
        )


def _bands(gray: Pyramid, face: Landmarks) -> tuple[Array, Array]:
    """The aligned face's detail, and its shading."""
    patch = gray.view(face.transform @ _TO_MEAN_FACE, _PATCH_SIZE).astype(np.float32)
    fine, light = (cv2.GaussianBlur(patch, (0, 0), s) for s in (_NOISE_SIGMA_PX, _LIGHT_SIGMA_PX))
    return fine - light, light


def _warped(patch: Array, warp: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return _blocks(cv2.warpPerspective(patch, warp, (_WIDTH, _HEIGHT), flags=flags))


def _axis(length: int) -> Array:
    return (np.arange(length, dtype=np.float32) - (length - 1) / 2) / _HALF_PX


def _blocks(inner: Array) -> Array:
    """As blocks x pixels."""
    tiles = inner.reshape(_DOWN, _BLOCK_PX, _ACROSS, _BLOCK_PX).swapaxes(1, 2)
    return tiles.reshape(_DOWN * _ACROSS, -1)
