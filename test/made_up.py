"""Made-up life, camera motion and depth, for scenes that are built from photos."""

import functools
import math

import cv2
import numpy as np

from face_perception import Pipeline
from face_perception.imaging.geometry import face_transform


@functools.cache
def _pipeline():
    return Pipeline()


@functools.lru_cache(8)
def _on_mean_face(pixels, shape):
    """The scale and turn of a photo's face, and each pixel's place on the mean face."""
    photo = np.frombuffer(pixels, np.uint8).reshape(shape)
    transform = face_transform(_pipeline().identify(photo)[0].points)
    return transform.factor, _places(transform, shape)


def _places(transform, shape):
    rows, columns = np.indices(shape[:2])
    return (columns + 1j * rows - transform.shift) / transform.factor


def _bump(places, x, y, width, height):
    return np.exp(-(((places.real - x) / width) ** 2) - ((places.imag - y) / height) ** 2)


def _relief(places):
    """Of a head, towards the camera, in eye distances: the curve of the face and the nose."""
    return 0.7 * _bump(places, 0, 0.45, 1.1, 1.7) + 0.3 * _bump(places, 0, 0.55, 0.22, 0.35)


def _moved(photo, motion):
    factor, places = _on_mean_face(photo.tobytes(), photo.shape)
    shift, (rows, columns) = factor * motion(places), np.indices(photo.shape[:2])
    maps = (columns - shift.real).astype(np.float32), (rows - shift.imag).astype(np.float32)
    return cv2.remap(photo, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def talking(photo, seconds):
    """The photo with a mouth that opens by 8 mm, a little under twice a second."""
    opening = math.sin(1.7 * math.pi * seconds) ** 2
    moved = _moved(photo, lambda places: 0.13j * opening * _bump(places, 0, 1.3, 0.45, 0.25))
    places = _on_mean_face(photo.tobytes(), photo.shape)[1]
    light = 1 - 0.7 * opening * _bump(places, 0, 1.14, 0.3, 0.06)
    return (moved.T * light.T).T.astype(np.uint8, order="C")


def listening(photo, seconds):
    """The photo with a head that sways by 2 degrees, and eyes that blink every 4 seconds."""
    sway = math.radians(2) * complex(math.sin(0.7 * seconds), 0.5 * math.sin(0.45 * seconds))
    lids = 0.1 * math.exp(-(((seconds % 4 - 3) / 0.13) ** 2))

    def motion(places):
        eyes = _bump(places, -0.5, -0.03, 0.22, 0.1) + _bump(places, 0.5, -0.03, 0.22, 0.1)
        return sway * _relief(places) + 1j * lids * eyes

    return _moved(photo, motion)


def filmed(frame, seconds, rng, noise=4.0, pace=1.0):
    """The frame as a plane before a camera that drives, turns and shakes, with noise and blur."""
    height, width = frame.shape[:2]

    def view(at):
        t = pace * at
        turn = np.array([0.1 * math.sin(1.1 * t), 0.45 * math.sin(0.8 * t), 0.06 * math.sin(2 * t)])
        axes = cv2.Rodrigues(turn)[0]
        place = [0.06 * math.sin(1.7 * t), 0.02 * math.sin(5 * t), 1 + 0.15 * math.sin(0.6 * t)]
        matrix = np.array([[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]])
        return matrix @ np.column_stack([axes[:, :2], place]) @ np.linalg.inv(matrix)

    first, last = (
        cv2.warpPerspective(frame, view(at), (width, height), borderMode=cv2.BORDER_REPLICATE)
        for at in (seconds, seconds + 0.01)
    )
    gain = 0.5 + 0.05 * math.sin(1.3 * seconds)
    return noisy(cv2.addWeighted(first, gain, last, gain, 0), rng, noise)


def noisy(frame, rng, sigma=4.0):
    cv2.setRNGSeed(int(rng.integers(2**31)))
    noise = cv2.randn(np.empty((len(frame), frame[0].size), np.int16), 0, sigma)
    return cv2.add(frame, noise.reshape(frame.shape), dtype=cv2.CV_8U)


def depth_of(face, shape, range_m, flat=False):
    """Float metres: a head or a flat card with its eyes at this depth, and a wall 1 m behind."""
    places = _places(face_transform(face.points), shape)
    relief = _relief(places) - _relief(np.array(0.5 + 0j))
    near = range_m - (0.0 if flat else 0.063 * relief)
    return np.where(np.abs(places - 0.4j) < 1.5, near, range_m + 1).astype(np.float32)
