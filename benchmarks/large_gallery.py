"""A gallery of 10,000 made-up people with three samples each."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from tables import print_table

from face_perception import Gallery, Pipeline
from face_perception.gallery import Sample
from face_perception.imaging.geometry import MEAN_FACE
from face_perception.imaging.warping import Frame
from face_perception.threads import use_one_core

PEOPLE = 10_000


def milliseconds(call: Callable[[int], object], repeats: int) -> float:
    times = []
    for number in range(repeats):
        start = time.perf_counter()
        call(number)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def measure(scenes: Path) -> None:
    use_one_core()
    people = [[cv2.imread(str(p)) for p in d.iterdir()] for d in scenes.glob("people/*")]
    path, rng, first = scenes / "large.db", np.random.default_rng(0), Pipeline()
    recognizer, photo = first.index.recognizer, people[0][0]
    description = recognizer.embed(Frame(photo), first.identify(photo)[0].points)
    tiny = [Sample(np.full((8, 8, 3), shade, np.uint8), MEAN_FACE) for shade in range(3)]
    with Gallery(path) as gallery:
        for person in range(PEOPLE):
            vector = np.append(rng.permutation(description[:-1]), description[-1])
            gallery.add(f"made up {person}", [(sample, vector) for sample in tiny], recognizer.key)

    pipeline = Pipeline(Gallery(path))
    match = pipeline.index.snapshot().match

    def enroll(number: int) -> None:
        pipeline.enroll(str(number), people[number])
        pipeline.index.snapshot()

    rows = [
        ("`Pipeline(Gallery(path))`", milliseconds(lambda _: Pipeline(Gallery(path)), 3)),
        ("matching one face", milliseconds(lambda _: match(description), 200)),
        ("`identify`, 640x480", milliseconds(lambda _: pipeline.identify(photo), 50)),
        ("`enroll`, three photos, until they are matched", milliseconds(enroll, len(people))),
    ]
    print_table([f"with {PEOPLE:,} people", "median, ms"], rows)
