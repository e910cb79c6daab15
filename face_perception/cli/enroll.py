"""The `enroll` command."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import click
from tqdm import tqdm

from face_perception.cli.outcome import BatchOutcome
from face_perception.cli.results import table
from face_perception.cli.startup import open_pipeline
from face_perception.enrollment.collection import Embedded, Enrollment
from face_perception.enrollment.live import SAMPLES_NEEDED
from face_perception.errors import EnrollmentError, GalleryError, ImageError
from face_perception.gallery import clean_name
from face_perception.media.photos import NotAPhotoError, read_photo
from face_perception.media.sources import VideoFile, open_source
from face_perception.runtime.batch import in_parallel
from face_perception.settings import Settings

_log = logging.getLogger(__name__)
_FRAME_INTERVAL_S = 0.2

_Files = Mapping[Enrollment, Sequence[Path]]


def enroll_files(name: str, paths: Sequence[Path], settings: Settings, force: bool) -> int:
    enrollment, outcome = open_pipeline(settings).start_enrollment(name, force), BatchOutcome()
    for filled in _filled({enrollment: list(outcome.files_in(paths))}, outcome):
        _say_enrolled(filled.name, filled.commit())
        outcome.done += 1
    return outcome.exit_code


def enroll_folder(folder: Path, settings: Settings, force: bool) -> int:
    """From <person>/<photo> and from <person>.jpg."""
    pipeline, outcome, files = open_pipeline(settings), BatchOutcome(quiet=True), defaultdict(list)
    for file in outcome.files_in([folder]):
        name = file.stem if file.parent == folder else file.relative_to(folder).parts[0]
        try:
            files[clean_name(name)].append(file)
        except GalleryError as error:
            outcome.skip(file, error)
    for entry in sorted(folder.iterdir()):
        if entry.is_dir() and not entry.name.startswith((".", "__MACOSX")):
            next(outcome.files_in([entry]), None)  # so that a person with no photo is listed
    enrollments = {pipeline.start_enrollment(name, force): own for name, own in files.items()}
    added = {}
    for enrollment in _filled(enrollments, outcome):
        if enrollment.has_samples:
            added[enrollment.name] = enrollment.commit()
        elif len(enrollments[enrollment]) > 1:
            outcome.skip(enrollment.name, "not enrolled: none of their files is usable")
    outcome.done = len(added)
    rows = [
        (p.name, added[p.name], p.samples) for p in pipeline.gallery.people() if p.name in added
    ]
    click.echo(table(("enrolled", "new samples", "in all"), rows))
    if outcome.skipped:
        reasons = (f"{what}: {why}" for what, why in outcome.skipped)
        click.echo("\n" + table(("skipped",), zip(reasons)), err=True)
    return outcome.exit_code


def enroll_camera(name: str, camera: str, settings: Settings, force: bool) -> None:
    pipeline = open_pipeline(settings)
    live = pipeline.start_live_enrollment(name, force=force)
    pipeline.warm_up()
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
    _say_enrolled(live.name, live.commit())


def _say_enrolled(name: str, added: int) -> None:
    with tqdm.external_write_mode():
        click.echo(f"Enrolled {name}: {added} new sample{'s' * (added != 1)}")


def _filled(files: _Files, outcome: BatchOutcome) -> Iterator[Enrollment]:
    """Each enrolment in turn, with its files added. Photos are prepared ahead, on every core."""
    jobs = [(enrollment, file) for enrollment, own in files.items() for file in own]
    results = iter(tqdm(in_parallel(_prepare, jobs), total=len(jobs), unit="file", disable=None))
    for enrollment, own in files.items():
        for file, result in zip(own, results, strict=False):
            try:
                if isinstance(result, NotAPhotoError):
                    _add_video(enrollment, file)
                elif isinstance(result, Exception):
                    raise result
                else:
                    enrollment.add(result)
            except (EnrollmentError, ImageError) as error:
                outcome.skip(file, error)
        yield enrollment
    next(results, None)  # ends the progress bar and the threads


def _prepare(job: tuple[Enrollment, Path]) -> Embedded | Exception:
    enrollment, file = job
    try:
        return enrollment.prepare(read_photo(file))
    except (EnrollmentError, ImageError) as error:
        return error


def _add_video(enrollment: Enrollment, file: Path) -> None:
    """A few frames of each second."""
    try:
        video = VideoFile(file)
    except ImageError as error:
        raise ImageError("not a photo or a video in a known format") from error
    due_s, usable, refusals = 0.0, False, Counter[str]()
    for frame in video.frames():
        if frame.stamp_s >= due_s:
            due_s = frame.stamp_s + _FRAME_INTERVAL_S
            try:
                enrollment.add_video_frame(frame.bgr)
                usable = True
            except EnrollmentError as error:
                refusals[str(error)] += 1
    enrollment.end_video()
    if not usable:
        raise EnrollmentError(refusals.most_common(1)[0][0])
