"""A recognition method with its calibration: all that the rest of the package needs from one."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from face_perception.alignment.landmarks import OCCLUSIONS
from face_perception.imaging.arrays import Array, Embedding, Embeddings, Points, Scores
from face_perception.imaging.warping import Frame
from face_perception.recognition.calibration import Calibration, joined_terms, view_terms
from face_perception.recognition.methods.method import Cosine, Method
from face_perception.recognition.quality import DEFECTS, Quality

Matcher = Callable[[Embedding], Scores]
_BEST_PEOPLE = 3  # only so many people's single views are compared with a face
# A person with n views has n more chances to resemble a stranger. Taking log(n) and this off
# each view's score keeps those chances to a third of what the mean of the views already has.
_VIEW_PENALTY = 1.0
_COVERINGS = slice(-len(OCCLUSIONS), 2 - len(OCCLUSIONS))  # the terms for a mask and for sunglasses


class Template(NamedTuple):
    """One person."""

    mean: Any  # in the method's own form
    terms: Array
    views: Embeddings


class Recognizer:
    """An embedding is the method's features, followed by the calibration's terms for that view."""

    def __init__(self, method: Method, calibration: Calibration, quality_key: str) -> None:
        self.method, self._calibration, self._split = method, calibration, method.size
        self.key = f"{method.key}/{quality_key}"  # a gallery caches embeddings under it
        self.size = method.size + len(view_terms(np.zeros(DEFECTS)))
        self.confidence = calibration.confidence
        self.is_cosine = isinstance(method, Cosine)  # it is quick, and has means of views

    def embed(self, frame: Frame, points: Points, quality: Quality) -> Embedding:
        parts = self.method.features(frame, points), view_terms(quality.defects)
        return np.concatenate(parts, dtype=np.float32)

    def join(self, embeddings: Embeddings) -> Embedding:
        """Several views of one face as one: their mean, or the best where a method has no mean."""
        terms, weights = joined_terms(embeddings[:, self._split :])
        if not self.is_cosine:
            return np.asarray(embeddings[weights.argmax()])
        return np.concatenate([self.method.template(embeddings[:, : self._split], weights), terms])

    def template(self, embeddings: Embeddings) -> Template:
        """From the embeddings of a person's samples."""
        terms, weights = joined_terms(embeddings[:, self._split :])
        mean = self.method.template(embeddings[:, : self._split], weights)
        if self.is_cosine:
            return Template(mean, terms, embeddings)
        # The other methods match each sample, so one covered sample counts for the whole person.
        terms[_COVERINGS] = embeddings[:, _COVERINGS].max(axis=0)
        return Template(mean, terms, embeddings[:0].copy())

    def matcher(self, templates: Sequence[Template], is_gallery: bool = False) -> Matcher:
        """For one or more people. In a gallery, the others show how hard a face is to tell."""
        means, terms, views = zip(*templates, strict=True)
        similarities, their_terms = self.method.matcher(means), np.array(terms)
        split, calibrated = self._split, self._calibration.scores

        def match(embedding: Embedding) -> Scores:
            features, own_terms = embedding[:split], embedding[split:]
            to_means = similarities(features)
            scores = calibrated(to_means, their_terms, own_terms)
            for person in np.argpartition(scores, -min(len(scores), _BEST_PEOPLE))[-_BEST_PEOPLE:]:
                if len(own := views[person]) > 1:
                    best = calibrated(own[:, :split] @ features, own[:, split:], own_terms).max()
                    scores[person] = max(scores[person], best - math.log(len(own)) - _VIEW_PENALTY)
            return scores + self._calibration.relief(to_means) if is_gallery else scores

        return match

    def score(self, embedding: Embedding, others: Embeddings) -> float:
        """The score of a face against one person who has these samples."""
        return float(self.matcher([self.template(others)])(embedding)[0])
