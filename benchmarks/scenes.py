"""Writes the frames that every contestant gets. All come from the test sets."""

import itertools
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2

from face_perception import Pipeline
from face_perception.imaging.arrays import Image
from face_perception.imaging.geometry import box_view
from face_perception.imaging.warping import Frame
from face_perception.media.photos import read_photo
from face_perception.media.sources import VideoFile
from face_perception.training.datasets import photos_in

PHOTO, VIDEO, EMPTY = "`imm` photos", "webcam video", "empty room"
SIZES = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080)}
FACE_COUNTS = (0, 1, 5, 20)
GRID_FRAMES = 72
CLIPS = ("webcam_a_2.mp4", "studio_b_2.mpg", "studio_c.mpg", "studio_d.mpg")


def frames_of(video: Path, count: int | None = None) -> Iterator[Image]:
    return (frame.bgr for frame in itertools.islice(VideoFile(video).frames(), count))


def head_films(videos: Path) -> list[list[Image]]:
    """Each clip, cut to a fixed square in which the head moves and talks."""
    films = []
    for clip in CLIPS:
        frames = list(frames_of(videos / clip, GRID_FRAMES))
        square = box_view(Pipeline().identify(frames[0])[0].points, 360, 1.7)
        films.append([Frame(bgr).color_view(square, (360, 360)) for bgr in frames])
    return films


def grid(room: Image, films: list[list[Image]], count: int, number: int) -> Image:
    height, width, _ = room.shape
    columns, rows = {0: (1, 1), 1: (1, 2), 5: (3, 2), 20: (5, 4)}[count]
    side = min(width // columns, height // rows)
    for place in range(count):
        head = cv2.resize(
            films[place % len(films)][number], (side, side), interpolation=cv2.INTER_AREA
        )
        x, y = place % columns * (width // columns), place // columns * (height // rows)
        room[y : y + side, x : x + side] = head
    return room


def write_scenes(test: Path, folder: Path) -> None:
    scenes = []

    def write(title: str, frames: Iterable[Image], video: bool = True, grid: bool = False) -> None:
        scenes.append({"title": title, "folder": str(len(scenes)), "video": video, "grid": grid})
        (own := folder / scenes[-1]["folder"]).mkdir()
        for number, bgr in enumerate(frames):
            cv2.imwrite(str(own / f"{number:04d}.jpg"), bgr)

    imm, videos = photos_in(test / "imm"), test / "videos"
    for person, index in itertools.product(range(9), range(3)):
        (folder / f"people/{person}").mkdir(parents=True, exist_ok=True)
        shutil.copy(imm[6 * person + index], folder / f"people/{person}")
    (folder / "people/9").mkdir()
    for number, bgr in enumerate(list(frames_of(videos / "webcam_a_1.mp4", 90))[::30]):
        cv2.imwrite(str(folder / f"people/9/{number}.jpg"), cv2.resize(bgr, SIZES["480p"]))

    write(PHOTO, map(read_photo, imm), video=False)
    for title, video in ((VIDEO, "webcam_a_2.mp4"), (EMPTY, "no_faces.mp4")):
        write(title, (cv2.resize(bgr, SIZES["480p"]) for bgr in frames_of(videos / video, 765)))
    films, rooms = head_films(videos), list(frames_of(videos / "no_faces.mp4", GRID_FRAMES))
    for (name, size), count in itertools.product(SIZES.items(), FACE_COUNTS):
        frames = (grid(cv2.resize(room, size), films, count, k) for k, room in enumerate(rooms))
        write(f"{name}, {count}", frames, grid=True)
    write("1080p crowd", frames_of(videos / "crowd_1080p.mp4", GRID_FRAMES), grid=True)
    (folder / "scenes.json").write_text(json.dumps(scenes))
