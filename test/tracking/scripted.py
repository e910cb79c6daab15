"""Observations with scripted scores and no image.

An embedding has one axis for each letter. Against an enrolled person it scores its value on that
person's axis, and against another view its length along that view.
"""

import string
from types import SimpleNamespace

import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.gallery import Person
from face_perception.identification.index import Snapshot
from face_perception.identification.view import View
from face_perception.imaging.geometry import MEAN_FACE
from face_perception.tracking.tracker import Tracker

RATE, FRAME_S = 0.01, 1 / 30
_APPEARANCES = np.random.default_rng(0).standard_normal((100, 4096), np.float32)
_OUTLINES = np.random.default_rng(0).integers(0, 256, (100, 32, 32), np.uint8)


class Recognizer:
    @staticmethod
    def confidence(scores):
        return float(1 - np.exp(-max(scores.max(), 0)))

    @staticmethod
    def join(embeddings):
        return embeddings.mean(axis=0)

    @staticmethod
    def template(embeddings):
        return embeddings.sum(axis=0) / np.linalg.norm(embeddings.sum(axis=0))

    @staticmethod
    def matcher(templates):
        return np.array(templates).dot


def embedding(**scores):
    return np.array([scores.get(letter, 0) for letter in string.ascii_uppercase], np.float32)


def gallery(names):
    match = Recognizer.matcher(np.array([embedding(**{name: 1}) for name in names]).reshape(-1, 26))
    return Snapshot([Person(f"id of {name}", name, 1) for name in names], match)


class Seen:
    """An observation. Those with the same `shot` look alike, and others differ abruptly.

    Those with the same `head` have the same outline. It is the shot's own unless given.
    """

    recognizer = Recognizer()

    def __init__(
        self, x=100, shot=0, yaw=0, covering=None, weight=1.0, flaw=None, head=None, **scores
    ):
        points, appearance = 40 * MEAN_FACE + [x, 100], _APPEARANCES[shot]
        self.landmarks = Landmarks(points, 9.0, appearance, yaw_deg=yaw, covering=covering)
        poor = flaw or covering or ("poor" if abs(yaw) > 30 or weight < 0.5 else None)
        self.quality = SimpleNamespace(flaw=flaw, enrollment_flaw=poor, weight=weight)
        outline = _OUTLINES[shot if head is None else head]
        self.frame = SimpleNamespace(gray=SimpleNamespace(view=lambda *_: outline))
        self._embedding, self.embedded = embedding(**scores), False

    @property
    def embedding(self):
        self.embedded = True
        return self._embedding


def view(at_s=0.0, **script):
    return View.of(Seen(**script), at_s)


def name_of(verdict, snapshot):
    """The name, or ? for unknown, ~ for ambiguous and ! for unusable."""
    marks = {"unknown": "?", "ambiguous": "~", "unusable": "!"}
    return marks.get(verdict.status) or snapshot.people[verdict.nearest].name


class Film:
    """Plays scripted frames to a tracker. Tracks are numbered from 1 as they appear."""

    def __init__(self, enrolled="AB"):
        self.tracker, self.snapshot, self.now_s = Tracker(), gallery(enrolled), 0.0
        self.tracks, self.embeddings, self._numbers = [], [], {}

    def frame(self, *scripts):
        """What each face shows, such as "A1" for the name A on the first track."""
        self.now_s += FRAME_S
        observations = [Seen(**script) for script in scripts]
        self.tracks = self.tracker.update(observations, self.snapshot, RATE, self.now_s)
        self.embeddings.append(sum(seen.embedded for seen in observations))
        numbers = [
            self._numbers.setdefault(t.track_id, len(self._numbers) + 1) for t in self.tracks
        ]
        names = [name_of(track.verdict, self.snapshot) for track in self.tracks]
        return " ".join(f"{name}{number}" for name, number in zip(names, numbers, strict=True))

    def play(self, *steps):
        """Each step is seconds and then faces. Gives what was shown, without repeats."""
        shown = []
        for seconds, *scripts in steps:
            for _ in range(max(1, round(seconds / FRAME_S))):
                if [now := self.frame(*scripts)] != shown[-1:]:
                    shown.append(now)
        return shown
