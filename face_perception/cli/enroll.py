"""The `enroll` command."""

import json
import logging
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import click
from tqdm import tqdm

from face_perception.cli.outcome import BatchOutcome
from face_perception.cli.photo_batch import Reader, on_every_core
from face_perception.cli.results import printable, table
from face_perception.cli.startup import open_pipeline
from face_perception.enrollment.clip import embeddings_in
from face_perception.enrollment.collection import Enrollment, Take
from face_perception.enrollment.folders import is_department, people_in
from face_perception.enrollment.live import SAMPLE_INTERVAL_S, SAMPLES_NEEDED
from face_perception.enrollment.screening import screen
from face_perception.errors import (
    AlreadyEnrolledError,
    EnrollmentError,
    ImageError,
    NotAPhotoError,
    NotAVideoError,
)
from face_perception.imaging.arrays import Embeddings
from face_perception.media.photos import is_system_entry
from face_perception.media.sources import VideoFile, open_source
from face_perception.pipeline import Pipeline
from face_perception.settings import Settings

_log = logging.getLogger(__name__)
_SPOOL_BYTES = 200_000_000  # some 2,000 samples: more wait in a nameless temporary file
_DEPARTMENT = (
    "not enrolled: its sub-folders may be different people. If so, use --folder on that folder. "
    "If they show one person, enrol it by name"
)


@dataclass(frozen=True)
class Options:
    force: bool
    dry_run: bool
    as_json: bool
    external_id: str | None
    expires: str | None


@dataclass
class _Usable:
    """A file with a usable face. Its samples wait in the spool until all files are screened."""

    embeddings: Embeddings
    spool_offset: int


@dataclass(eq=False)
class _Candidate:
    """One name, and what becomes of its files."""

    enrollment: Enrollment
    files: Sequence[Path] = ()
    usable: dict[Path, _Usable] = field(default_factory=dict)
    refused: dict[Path, str] = field(default_factory=dict)
    added: int | None = None  # None if the person is not enrolled

    def refuse(self, file: Path, reason: object) -> None:
        self.usable.pop(file, None)
        self.refused[file] = str(reason)


def enroll_files(name: str, paths: Sequence[Path], settings: Settings, options: Options) -> int:
    pipeline, outcome = open_pipeline(settings), BatchOutcome()
    candidate = _Candidate(_start(pipeline, name, options), list(outcome.files_in(paths)))
    _enroll(pipeline, [candidate], options, folder=None)
    for file, reason in candidate.refused.items():
        outcome.skip(file, reason)
    _report_one(pipeline, candidate, options)
    if candidate.added is None:
        raise EnrollmentError(f"no usable face to enrol as {candidate.enrollment.name!r}")
    outcome.done = 1
    return outcome.exit_code


def enroll_folder(folder: Path, settings: Settings, options: Options) -> int:
    pipeline, outcome = open_pipeline(settings), BatchOutcome(quiet=True)
    files = outcome.files_in(e for e in sorted(folder.iterdir()) if not is_system_entry(e.name))
    people, left_out = people_in(folder, files, pipeline.gallery.directory())
    for file, error in left_out.items():
        outcome.skip(file, error)
    if not people and not outcome.skipped:
        outcome.skip(folder, "an empty folder")
    candidates = [_Candidate(_start(pipeline, one.name, options), one.files) for one in people]
    try:
        _enroll(pipeline, candidates, options, folder)
    finally:  # if the disk fills up, those who were stored are still listed
        _report_folder(pipeline, candidates, outcome, options)
    return outcome.exit_code


def enroll_camera(name: str, camera: str, settings: Settings, options: Options) -> None:
    pipeline = open_pipeline(settings)
    pipeline.warm_up()
    live = pipeline.start_live_enrollment(name, force=options.force)
    live.set_details(options.external_id, options.expires)
    source = open_source(camera)
    _log.info("Look at the camera, and turn your head a little.")
    with closing(source.frames()) as frames, tqdm(total=SAMPLES_NEEDED, unit="sample") as progress:
        for frame in frames:
            live.check_time()
            if frame is not None:
                pipeline.track(frame.bgr, frame.stamp_s)
                live.look()
                progress.set_postfix_str(live.hint, refresh=progress.postfix != live.hint)
                progress.update(live.samples - progress.n)
            if live.done:
                break
    if not live.done:
        raise EnrollmentError(f"too few usable frames from {source.name}: {live.hint}")
    candidate = _Candidate(live.enrollment)
    _store(candidate, live.enrollment.finish(), options)
    _report_one(pipeline, candidate, options)


def _start(pipeline: Pipeline, name: str, options: Options) -> Enrollment:
    enrollment = pipeline.start_enrollment(name, options.force)
    enrollment.set_details(options.external_id, options.expires)
    return enrollment


def _enroll(
    pipeline: Pipeline, candidates: Sequence[_Candidate], options: Options, folder: Path | None
) -> None:
    """Reads every file, screens them all together, and only then stores anyone."""
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        for candidate, file, take in _takes(pipeline, candidates):
            candidate.usable[file] = _Usable(embeddings_in(take), spool.tell())
            pickle.dump(take, spool)
        if not options.force:
            _screen(pipeline, [one for one in candidates if one.usable], folder)
        for candidate in candidates:
            if takes := [_unspooled(spool, usable) for usable in candidate.usable.values()]:
                _store(candidate, takes, options)


def _takes(
    pipeline: Pipeline, candidates: Sequence[_Candidate]
) -> Iterator[tuple[_Candidate, Path, Take]]:
    """Photos are prepared ahead, on every core."""
    jobs = [(candidate, file) for candidate in candidates for file in candidate.files]
    results = tqdm(
        on_every_core(_prepare, jobs, pipeline), total=len(jobs), unit="file", disable=None
    )
    for (candidate, file), result in zip(jobs, results, strict=True):
        try:
            if isinstance(result, NotAPhotoError):
                yield candidate, file, _video_take(candidate, file)
            elif isinstance(result, Exception):
                candidate.refuse(file, result)
            else:
                yield candidate, file, result
        except (EnrollmentError, ImageError) as error:
            candidate.refuse(file, error)


def _prepare(read: Reader, job: tuple[_Candidate, Path]) -> Take | Exception:
    candidate, file = job
    try:
        with read(file) as bgr:
            take = candidate.enrollment.prepare(bgr, file.name)
    except (EnrollmentError, ImageError) as error:
        return error.with_traceback(None)
    for sample, _ in take:
        _ = sample.png  # now, on every core, since storing has only one
    return take


def _video_take(candidate: _Candidate, file: Path) -> Take:
    try:
        video = VideoFile(file)
    except NotAVideoError as error:
        raise ImageError("not a photo or a video in a known format") from error
    enrollment, due_s, refusals = candidate.enrollment, 0.0, Counter[str]()
    try:
        for frame in video.frames():
            if frame.stamp_s >= due_s:
                due_s = frame.stamp_s + SAMPLE_INTERVAL_S
                try:
                    enrollment.add_video_frame(frame.bgr, file.name)
                except AlreadyEnrolledError:
                    raise
                except EnrollmentError as error:
                    refusals[str(error)] += 1
    finally:
        take = enrollment.end_video()
    if not take:
        raise EnrollmentError(refusals.most_common(1)[0][0] if refusals else "no frames")
    if video.damage:
        candidate.refused[file] = video.damage  # the rest of it is used
    return take


def _screen(pipeline: Pipeline, candidates: Sequence[_Candidate], folder: Path | None) -> None:
    claims = [
        one.enrollment.claim([usable.embeddings for usable in one.usable.values()])._replace(
            # A folder's files come in no meaningful order. A person's own folder counts for
            # more than a loose file.
            ordered=folder is None,
            priority=any(file.parent != folder for file in one.usable),
        )
        for one in candidates
    ]
    index, rate = pipeline.index, pipeline.settings.max_stranger_rate
    screened = screen(index.recognizer, claims, index.snapshot(), rate)
    for candidate, refusals in zip(candidates, screened, strict=True):
        files = list(candidate.usable)
        others: Mapping[Path, object] = {files[take]: why for take, why in sorted(refusals.items())}
        is_new = candidate.enrollment.person is None
        if folder and is_new and is_department(folder, set(files) - set(others), others):
            others = dict.fromkeys(files, _DEPARTMENT)
        for file, reason in others.items():
            candidate.refuse(file, reason)


def _unspooled(spool: IO[bytes], usable: _Usable) -> Take:
    spool.seek(usable.spool_offset)
    take: Take = pickle.load(spool)
    return take


def _store(candidate: _Candidate, takes: Sequence[Take], options: Options) -> None:
    enrollment = candidate.enrollment
    candidate.added = enrollment.count_new(takes) if options.dry_run else enrollment.store(takes)


def _samples_in_all(candidate: _Candidate) -> int:
    person = candidate.enrollment.person
    return (person.samples if person else 0) + (candidate.added or 0)


def _print_json(pipeline: Pipeline, candidate: _Candidate, options: Options) -> None:
    name = candidate.enrollment.name
    person = candidate.enrollment.person or pipeline.gallery.directory().find(name)
    line = {
        "name": name,
        "person_id": person.person_id if person else None,
        "enrolled": candidate.added is not None,
        "added": candidate.added or 0,
        "samples": _samples_in_all(candidate),
        "refused": [{"file": str(file), "reason": why} for file, why in candidate.refused.items()],
        "dry_run": options.dry_run,
    }
    click.echo(json.dumps(line))


def _report_one(pipeline: Pipeline, candidate: _Candidate, options: Options) -> None:
    if options.as_json:
        _print_json(pipeline, candidate, options)
    elif (added := candidate.added) is not None:
        verb, name = "Would enrol" if options.dry_run else "Enrolled", candidate.enrollment.name
        click.echo(f"{verb} {printable(name)}: {added} new sample{'s' * (added != 1)}")


def _report_folder(
    pipeline: Pipeline, candidates: Sequence[_Candidate], outcome: BatchOutcome, options: Options
) -> None:
    rows = []
    for candidate in sorted(candidates, key=lambda one: one.enrollment.name):
        name = candidate.enrollment.name
        for file, reason in sorted(candidate.refused.items()):
            outcome.skip(file, reason)
        if candidate.added is not None:
            rows.append((name, candidate.added, _samples_in_all(candidate)))
        elif len(candidate.files) > 1 and not candidate.usable:
            outcome.skip(name, "not enrolled: none of their files is usable")
        if options.as_json:
            _print_json(pipeline, candidate, options)
    outcome.done = len(rows)
    if not options.as_json:
        heading = "would enrol" if options.dry_run else "enrolled"
        click.echo(table((heading, "new samples", "in all"), rows))
    if outcome.skipped:
        reasons = (f"{what}: {why}" for what, why in outcome.skipped)
        click.echo("\n" + table(("skipped",), zip(reasons)), err=True)
