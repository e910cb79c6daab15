"""Writes the frames that every contestant gets. All come from the test sets."""

import itertools
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from face_perception import Pipeline
from face_perception.evaluation.conditions import with_noise
from face_perception.evaluation.sets import read_table
from face_perception.imaging.arrays import ColorImage
from face_perception.media.photos import read_photo
from face_perception.media.sources import VideoFile
from face_perception.training.datasets import photos_in

PHOTO, VIDEO, EMPTY = "`imm` photos", "webcam video", "an empty room with sensor noise"
SIZES = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080)}
VGA = SIZES["480p"]
GRIDS = {0: (1, 1), 1: (1, 2), 5: (3, 2), 10: (4, 3), 20: (5, 4)}  # columns and rows, by faces
GRID_FRAMES, GRID_PHOTOS, PHOTOS = 40, 4, 30
CLIPS = ("webcam_a_2.mp4", "studio_b_2.mpg", "studio_c.mpg", "studio_d.mpg")
HEAD_PX, HEAD_FACES = 360, 1.7  # the side of a head's square, in pixels and in face widths


def frames_of(video: Path, count: int | None = None) -> Iterator[ColorImage]:
    return (frame.bgr for frame in itertools.islice(VideoFile(video).frames(), count))


def people_in(scenes: Path) -> dict[str, list[ColorImage]]:
    """The ten people who are enrolled."""
    return {own.name: list(map(read_photo, photos_in(own))) for own in scenes.glob("people/*")}


def head_films(videos: Path) -> list[list[ColorImage]]:
    """Each clip, cut to a fixed square in which the head moves and talks."""
    films, pipeline = [], Pipeline()
    for clip in CLIPS:
        frames = list(frames_of(videos / clip, GRID_FRAMES))
        x, y, width, height = pipeline.identify(frames[0])[0].box
        side, centre = round(HEAD_FACES * width), (x + width / 2, y + height / 2)
        squares = (cv2.getRectSubPix(bgr, (side, side), centre) for bgr in frames)
        films.append([cv2.resize(square, (HEAD_PX, HEAD_PX)) for square in squares])
    return films


def pasted(room: ColorImage, heads: list[ColorImage]) -> ColorImage:
    room, (height, width, _), (columns, rows) = room.copy(), room.shape, GRIDS[len(heads)]
    side = min(width // columns, height // rows)
    for place, head in enumerate(heads):
        x, y = place % columns * (width // columns), place // columns * (height // rows)
        room[y : y + side, x : x + side] = cv2.resize(
            head, (side, side), interpolation=cv2.INTER_AREA
        )
    return room


def talking_heads(
    rooms: list[ColorImage], films: list[list[ColorImage]], size: tuple[int, int], count: int
) -> Iterator[ColorImage]:
    for number, room in enumerate(rooms):
        heads = [films[place % len(films)][number] for place in range(count)]
        yield pasted(cv2.resize(room, size), heads)


def write_frames(folder: Path, frames: Iterable[ColorImage], suffix: str = ".jpg") -> None:
    folder.mkdir(parents=True)
    for number, bgr in enumerate(frames):
        cv2.imwrite(str(folder / f"{number:04d}{suffix}"), bgr)


def write_people(test: Path, folder: Path) -> None:
    """Nine people of `imm` and the one in the webcam video, with three photos each."""
    imm = photos_in(test / "imm")
    for person, index in itertools.product(range(9), range(3)):
        (folder / f"people/{person}").mkdir(parents=True, exist_ok=True)
        shutil.copy(imm[6 * person + index], folder / f"people/{person}")
    take = list(frames_of(test / "videos/webcam_a_1.mp4", 90))[::30]
    write_frames(folder / "people/9", (cv2.resize(bgr, VGA) for bgr in take))
    webcam = frames_of(test / "videos/webcam_a_2.mp4")
    write_frames(folder / "1", (cv2.resize(bgr, VGA) for bgr in webcam))


def write_scenes(test: Path, folder: Path) -> None:
    """scenes.json gives each scene's folder, and how many frames to time as photos and as video."""
    scenes = [{"title": VIDEO, "folder": "1", "photos": PHOTOS, "frames": 300}]

    def write(
        title: str, frames: Iterable[ColorImage], photos: int, count: int, suffix: str = ".jpg"
    ) -> None:
        own = f"scene_{len(scenes)}"
        scenes.append({"title": title, "folder": own, "photos": photos, "frames": count})
        write_frames(folder / own, frames, suffix)

    def some(paths: list[Path]) -> Iterator[ColorImage]:
        return map(read_photo, (paths[k] for k in rng.permutation(len(paths))[:PHOTOS]))

    videos, rng = test / "videos", np.random.default_rng(0)
    films, rooms = head_films(videos), list(frames_of(videos / "no_faces.mp4", GRID_FRAMES))
    room, poses = cv2.resize(rooms[0], VGA), test / "head_poses"
    turned = [
        poses / row["file"]
        for row in read_table(poses / "poses.csv")
        if abs(float(row["pan_deg"])) >= 45 and abs(float(row["tilt_deg"])) <= 30
    ]
    masked = sorted(test.glob("masks/*/masked_*"))
    write(PHOTO, some(photos_in(test / "imm")), PHOTOS, 0)
    write("heads turned 45 to 90 degrees", (cv2.resize(b, VGA) for b in some(turned)), PHOTOS, 0)
    write("masked faces", (pasted(room, [bgr]) for bgr in some(masked)), PHOTOS, 0)
    # JPEG would smooth the noise away.
    write(EMPTY, (with_noise(room, rng) for _ in range(150)), PHOTOS, 150, ".bmp")
    for (name, size), count in itertools.product(SIZES.items(), (0, 1, 5, 20)):
        frames = list(talking_heads(rooms, films, size, count))
        if (size, count) == (VGA, 5):  # to and fro: in a short clip, the p99 is the first frame
            frames = (frames + frames[::-1]) * 4
        write(f"{name}, {count} pasted", frames, GRID_PHOTOS, len(frames))
        scenes[-1]["repeats_from"] = GRID_FRAMES
    crowd = frames_of(videos / "crowd_1080p.mp4", GRID_FRAMES)
    write("1080p, a real crowd", crowd, GRID_PHOTOS, GRID_FRAMES)
    (folder / "scenes.json").write_text(json.dumps(scenes))
