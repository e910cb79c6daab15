"""One person a name, and one name a person: decides from embeddings which faces may be stored.

A take is one photo, or the frames of one video. The takes that are offered for a name are sorted
into groups of one face each. A group that belongs to another name is refused. Of the groups that
are left, the name keeps the one that matches its stored samples, or else the largest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from face_perception.errors import AlreadyEnrolledError, EnrollmentError
from face_perception.identification.index import Snapshot
from face_perception.imaging.arrays import Array, Embeddings
from face_perception.recognition.decision import threshold
from face_perception.recognition.recognizer import Matcher, Recognizer

# From this mean score on, two groups of photos may show one person.
SAME_PERSON = threshold(0.1)  # it catches 98% of other people in each training room
# Photos from many places agree less with each other, and strangers agree less with them too. So
# the limit lies this far below the mean score within the groups, down to a floor. On the training
# data that catches over 98% of other people in each room, and refuses 1% of right news photos.
_BELOW_OWN_MEAN, _FLOOR = 7.0, -1.5
# Two photos have no such mean. But in a large folder, the other names' photos show how well a
# misfiled one would fit, and the limit need only be the score that one in so many of them reaches.
_ONE_IN, _LEAST_BY_OTHERS = 100, 0.0  # the second is that score among held-out news photos

Refusals = dict[int, EnrollmentError]  # by the take's index


class Claim(NamedTuple):
    """Takes that are said to show one person."""

    name: str
    takes: Sequence[Embeddings]
    stored: Embeddings | None = None  # the samples that the name has already
    person_id: str | None = None
    ordered: bool = True  # of two equal groups the earlier one stays; otherwise neither does
    priority: int = 0  # decides between two names whose claims to a face are equal


@dataclass(eq=False)
class _Group:
    claim: int
    takes: list[int]
    has_stored: bool
    strength: tuple[float, ...] = ()
    # Other names' people and groups, by their place among the competitors, and each take's score.
    likenesses: dict[int, Array] = field(default_factory=dict)


def pair_scores(recognizer: Recognizer, embeddings: Embeddings) -> Array:
    """Each face against each, as a symmetric matrix."""
    match = recognizer.matcher([recognizer.template(one[None]) for one in embeddings])
    scores = np.array([match(one) for one in embeddings], float)
    return (scores + scores.T) / 2


def group_takes(
    recognizer: Recognizer, takes: Sequence[Embeddings], highest_limit: float = SAME_PERSON
) -> list[list[int]]:
    """Joins the two closest groups for as long as their mean score reaches the limit."""
    if len(takes) < 2:
        return [[0]] * len(takes)
    sizes = np.array([len(take) for take in takes], float)
    starts = (np.cumsum(sizes) - sizes).astype(int)
    scores = pair_scores(recognizer, np.concatenate(takes))
    np.fill_diagonal(scores, 0)
    sums = np.add.reduceat(np.add.reduceat(scores, starts, 0), starts, 1)
    within = sums.diagonal().copy()
    np.fill_diagonal(sums, -np.inf)
    groups = {number: [number] for number in range(len(takes))}
    while True:
        pairs = np.add.outer(sizes * (sizes - 1), sizes * (sizes - 1))
        own_means = np.where(pairs > 0, np.add.outer(within, within) / np.maximum(pairs, 1), np.inf)
        means = sums / np.outer(sizes, sizes)
        means[means < np.clip(own_means - _BELOW_OWN_MEAN, _FLOOR, highest_limit)] = -np.inf
        if means.max() == -np.inf:
            return [sorted(group) for group in groups.values()]
        kept, gone = sorted(divmod(int(means.argmax()), len(takes)))
        within[kept] += within[gone] + 2 * sums[kept, gone]
        sums[kept] = sums[:, kept] = sums[kept] + sums[gone]
        sums[gone] = sums[:, gone] = -np.inf
        sizes[kept] += sizes[gone]
        groups[kept] += groups.pop(gone)


def one_person(recognizer: Recognizer, first: Embeddings, second: Embeddings) -> bool:
    """Whether two sets of samples may show the same person."""
    return bool(len(first) and len(second)) and len(group_takes(recognizer, [first, second])) == 1


def screen(
    recognizer: Recognizer, claims: Sequence[Claim], snapshot: Snapshot, stranger_rate: float
) -> list[Refusals]:
    """The refused takes of each claim. The order of the claims does not matter."""
    return _Screening(recognizer, claims, snapshot, stranger_rate).refusals


class _Screening:
    def __init__(
        self, recognizer: Recognizer, claims: Sequence[Claim], snapshot: Snapshot, rate: float
    ) -> None:
        self._recognizer, self._claims, self._people = recognizer, claims, snapshot.people
        self._claim_of_take = np.repeat(range(len(claims)), [len(claim.takes) for claim in claims])
        self._groups = [group for number in range(len(claims)) for group in self._grouped(number)]
        new_names = sum(claim.person_id is None for claim in claims)
        self._threshold = threshold(rate, max(1, len(snapshot.people) + new_names - 1))
        self.refusals: list[Refusals] = [{} for _ in claims]
        self._find_likenesses(snapshot)
        kept = self._one_group_a_name(self._one_name_a_group())
        for group in kept:
            self._refuse_strays(group, kept)

    def _grouped(self, number: int) -> list[_Group]:
        claim = self._claims[number]
        stored = [claim.stored] if claim.stored is not None and len(claim.stored) else []
        grouped = group_takes(self._recognizer, [*claim.takes, *stored])
        if (
            len(grouped) > 1
            and not stored
            and (limit := self._limit_by_others(number)) < SAME_PERSON
        ):
            grouped = group_takes(self._recognizer, claim.takes, limit)
        groups = [
            _Group(number, [t for t in takes if t < len(claim.takes)], len(claim.takes) in takes)
            for takes in grouped
        ]
        for group in groups:
            size, others = len(group.takes), [len(g.takes) for g in groups if g is not group]
            leads = not stored and size > max(others, default=0)
            share = size / max(len(claim.takes), 1)
            group.strength = group.has_stored, leads, size, share, claim.priority
        return [group for group in groups if group.takes]

    def _limit_by_others(self, number: int) -> float:
        """What few of the other claims' takes score against this one's, if there are enough."""
        takes, is_other = self._claims[number].takes, self._claim_of_take != number
        if is_other.sum() < _ONE_IN / 2 or not self._recognizer.is_cosine:
            return SAME_PERSON
        scores = np.concatenate([self._match_takes(take[0])[is_other] for take in takes])
        rank = len(scores) // _ONE_IN  # at least 1, since the claim has two takes or more
        return max(float(np.partition(scores, -rank)[-rank]), _LEAST_BY_OTHERS)

    @cached_property
    def _match_takes(self) -> Matcher:
        takes = (take for claim in self._claims for take in claim.takes)
        return self._recognizer.matcher([self._recognizer.template(take[:1]) for take in takes])

    def _find_likenesses(self, snapshot: Snapshot) -> None:
        """The competitors are the enrolled people, followed by the groups."""
        matchers = [snapshot.match]
        if len(self._claims) > 1 and self._groups:
            templates = [self._recognizer.template(self._faces(group)) for group in self._groups]
            matchers.append(self._recognizer.matcher(templates))
        for group in self._groups:
            claim = self._claims[group.claim]
            scores = np.array(
                [
                    np.concatenate([np.mean([m(face) for face in take], 0) for m in matchers])
                    for take in (claim.takes[number] for number in group.takes)
                ]
            )
            for competitor in np.flatnonzero(scores.max(axis=0) >= self._threshold).tolist():
                if other := self._group_at(competitor):
                    is_own = other.claim == group.claim
                else:
                    is_own = self._people[competitor].person_id == claim.person_id
                if not is_own:
                    group.likenesses[competitor] = scores[:, competitor]

    def _one_name_a_group(self) -> list[_Group]:
        """The groups that no enrolled person, and no group that is as strong, lays claim to."""
        beaten: set[_Group] = set()
        for group in sorted(self._groups, key=lambda group: group.strength, reverse=True):
            likenesses = sorted(group.likenesses.items(), key=lambda item: -item[1].mean())
            for competitor, scores in () if group.has_stored else likenesses:
                other = self._group_at(competitor)
                is_equal = other is not None and other.strength == group.strength
                is_stronger = not other or (other.strength > group.strength and other not in beaten)
                # Each take is a chance for a false match, so more takes need a higher best score.
                is_sure = scores.max() >= self._threshold + np.log(len(scores))
                if (is_equal or is_stronger) and is_sure and scores.mean() >= SAME_PERSON:
                    self._refuse(group.claim, group.takes, self._taken(competitor, is_equal))
                    beaten.add(group)
                    break
        return [group for group in self._groups if group not in beaten]

    def _one_group_a_name(self, groups: list[_Group]) -> set[_Group]:
        by_claim: dict[int, list[_Group]] = {}
        for group in groups:
            by_claim.setdefault(group.claim, []).append(group)
        kept = set()
        for number, own in by_claim.items():
            claim = self._claims[number]
            best, *others = sorted(own, key=lambda g: (not g.has_stored, -len(g.takes), g.takes))
            error = EnrollmentError(
                f"this face does not look like {claim.name!r}: give it another name, "
                "or use force if it is the same person",
                f"does not look like {claim.name}",
            )
            if claim.stored is not None and len(claim.stored):
                stays = best.has_stored
            elif not (
                stays := claim.ordered or not others or len(best.takes) > len(others[0].takes)
            ):
                error = EnrollmentError(
                    f"the photos of {claim.name!r} seem to show different people: remove the wrong "
                    "ones, or use force if they show one person"
                )
            for group in others if stays else own:
                self._refuse(number, group.takes, error)
            kept |= {best} if stays else set()
        return kept

    def _refuse_strays(self, group: _Group, kept: set[_Group]) -> None:
        """Single takes that fit another name better than the rest of their own group."""
        claim = self._claims[group.claim]
        for competitor, scores in sorted(group.likenesses.items(), key=lambda item: item[1].max()):
            if (other := self._group_at(competitor)) and other not in kept:
                continue
            for take, score in zip(group.takes, scores, strict=True):
                rest = [claim.takes[number] for number in group.takes if number != take]
                rest += [claim.stored] if group.has_stored and claim.stored is not None else []
                if rest and score >= self._threshold and score > self._fit(claim.takes[take], rest):
                    self._refuse(group.claim, [take], self._taken(competitor, False))

    def _fit(self, take: Embeddings, rest: list[Embeddings]) -> float:
        match = self._recognizer.matcher([self._recognizer.template(np.concatenate(rest))])
        return float(np.mean([match(face) for face in take]))

    def _faces(self, group: _Group) -> Embeddings:
        return np.concatenate([self._claims[group.claim].takes[number] for number in group.takes])

    def _group_at(self, competitor: int) -> _Group | None:
        return (
            self._groups[competitor - len(self._people)]
            if competitor >= len(self._people)
            else None
        )

    def _taken(self, competitor: int, is_equal: bool) -> EnrollmentError:
        other = self._group_at(competitor)
        name = self._claims[other.claim].name if other else self._people[competitor].name
        if is_equal:
            return AlreadyEnrolledError(
                f"this face is also filed under {name!r}: keep it under one name, "
                "or use force if they are two people"
            )
        return AlreadyEnrolledError(
            f"this face is already enrolled as {name!r}: enrol it under that name, "
            "or use force if it is someone else",
            f"already enrolled as {name}",
        )

    def _refuse(self, claim: int, takes: list[int], error: EnrollmentError) -> None:
        self.refusals[claim] |= dict.fromkeys(takes, error)
