"""What the stages and the features cost, at their usual size and at ten times that."""

import itertools
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
from commands import cost
from scenes import GRID_FRAMES, VGA, frames_of, head_films, pasted, talking_heads, write_frames
from tables import print_table

from face_perception import Camera, Gallery, Pipeline, Settings
from face_perception.evaluation.conditions import with_noise
from face_perception.imaging.arrays import ColorImage
from face_perception.media.photos import read_photo
from face_perception.training.datasets import photos_in
from support import write_video

STEP_S = 1 / 30
CAMERA = Camera([[465, 0, 320], [0, 465, 240], [0, 0, 1]], [-0.1, 0.02, 0, 0, 0])
DEPTH_MM = np.full(VGA[::-1], 1000, np.uint16)  # made up, and flat
HOUR_S = 3600


def mean_ms(call: Callable[..., object], items: Iterable[object]) -> float:
    items, began_s = list(items), time.perf_counter()
    for item in items:
        call(item)
    return 1000 * (time.perf_counter() - began_s) / len(items)


def track_ms(pipeline: Pipeline, frames: list[ColorImage], start_s: float, *sensors) -> float:
    stamps_s = itertools.count(start_s, STEP_S)
    return mean_ms(lambda bgr: pipeline.track(bgr, next(stamps_s), *sensors), frames)


def stages(pipeline: Pipeline, photos: list[ColorImage]) -> None:
    """An observation computes its quality and its embedding when they are first read."""
    seen = []
    pipeline.identify(photos[0])  # loads the kernels
    rows = [
        [
            "detection, alignment and head pose",
            mean_ms(lambda b: seen.extend(pipeline.observe(b)), photos),
        ],
        ["quality", mean_ms(lambda observation: observation.quality, seen)],
        ["embedding", mean_ms(lambda observation: observation.embedding, seen)],
        ["all of `identify`", mean_ms(pipeline.identify, photos)],
    ]
    print_table("Stages", ["640x480, one face", "ms"], rows)


def newcomer(pipeline: Pipeline, room: ColorImage, head: ColorImage) -> None:
    """A head appears after two seconds of an empty room, at ten different moments."""
    rng, waits_s = np.random.default_rng(0), []
    empty, shown = (
        [with_noise(one, rng) for _ in range(7)] for one in (room, pasted(room, [head]))
    )
    for enters in range(60, 70):
        pipeline.end_tracks()
        for number in range(enters + 60):
            frames = shown if number >= enters else empty
            if pipeline.track(frames[number % len(frames)], number * STEP_S):
                break
        waits_s.append((number - enters + 1) * STEP_S)
    row = ["someone enters an empty room", float(np.mean(waits_s)), max(waits_s)]
    print_table("A newcomer", ["", "found after, mean s", "at worst"], [row])


def with_visitors(pipeline: Pipeline, strangers: list[Path], frames: list[ColorImage]) -> str:
    """Each stranger is in view for a few seconds, and then the usual video is timed."""
    pipeline.change_settings(visitor_memory_s=HOUR_S, presence_hold_s=HOUR_S)
    stamps_s, ids = itertools.count(0, 0.45), set()
    for bgr in map(read_photo, strangers):
        pipeline.end_tracks()
        ids |= {f.visitor_id for _ in range(6) for f in pipeline.track(bgr, next(stamps_s))}
    return f"{track_ms(pipeline, frames, next(stamps_s)):.3g} ({len(ids - {None})} remembered)"


def measure(test: Path, scenes: Path, gallery: Path) -> None:
    def fresh() -> Pipeline:
        return Pipeline(Gallery(gallery), Settings())

    videos = test / "videos"
    films, rooms = head_films(videos), list(frames_of(videos / "no_faces.mp4", GRID_FRAMES))
    clips = [list(talking_heads(rooms, films[1:], VGA, count)) for count in (1, 10)]
    clips = [(clip + clip[::-1]) * 2 for clip in clips]  # back and forth, so that there is no cut
    track_ms(fresh(), clips[0], 0, CAMERA, DEPTH_MM)  # loads the kernels
    stages(fresh(), list(map(read_photo, photos_in(test / "imm")[::5])))
    newcomer(fresh(), cv2.resize(rooms[0], VGA), films[0][0])

    rows = [
        [
            f"`track`{words}, ms a frame",
            "1 face",
            *(track_ms(fresh(), c, 0, *sensors) for c in clips),
        ]
        for words, sensors in (
            (", with pose, presence and signs of life", ()),
            (" with a camera", (CAMERA,)),
            (" with a camera and depth", (CAMERA, DEPTH_MM)),
        )
    ]
    strangers = photos_in(test / "lfw_strangers")
    times = [with_visitors(fresh(), strangers[:count], clips[0]) for count in (15, 150)]
    rows.append(["`track` with visitors, ms a frame", "15 strangers seen", *times])

    files = [write_video(scenes / f"heads_{k}.avi", clip) for k, clip in enumerate(clips)]
    run, ten = ("run", "--no-window", "--json"), ("--gallery", gallery)
    for words, options in (("", ()), (" with visitors", ("--visitor-memory-s", HOUR_S))):
        times = [cost(*run, file, *ten, *options).seconds for file in files]
        rows.append([f"`run`{words}, {len(clips[0])} frames, s", "1 face", *times])
    times = []
    for count in (15, 150):
        write_frames(folder := scenes / f"photos_{count}", clips[0][:count])
        times.append(cost("identify", folder, "--annotate", f"{folder}_drawn", *ten).seconds)
    rows.append(["`identify --annotate`, s", "15 photos", *times])
    print_table("Features", ["", "usual size", "at that size", "at ten times that"], rows)
