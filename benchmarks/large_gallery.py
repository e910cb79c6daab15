"""Galleries of 1,000 and 10,000 made-up people with three samples each, and their mirrors."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from commands import cost
from gallery_support import noise
from postgres import Postgres
from scenes import people_in
from tables import print_table

from face_perception import Gallery, Pipeline
from face_perception.gallery.details import Details
from face_perception.media.photos import read_photo
from face_perception.training.datasets import photos_in

SIZES = (1_000, 10_000)
FACES = 100  # whose embeddings the made-up people share


def median_ms(call: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        began_s = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - began_s))
    return statistics.median(times)


def fill(gallery: Gallery, people: int, faces: list[np.ndarray], model: str) -> None:
    """The pictures are tiny, so a mirror of real people takes longer to fetch."""
    rng = np.random.default_rng(people)
    with gallery.editing() as editor:
        for person in range(people):
            rows = [noise(rng, 8).encoded({model: faces[person % len(faces)]}) for _ in range(3)]
            editor.enroll(f"made up {person}", rows, Details())


def column(url: str, people: int, faces: list[np.ndarray], scenes: Path) -> dict[str, float]:
    path, newcomers = scenes / f"large_{people}.db", people_in(scenes)
    photo, file = newcomers["0"][0], ("--gallery", path)
    with Gallery(scenes / f"writer_{people}.db", url) as writer:
        fill(writer, people, faces, Pipeline().index.recognizer.key)
    rows = {"a new mirror fetches everyone": median_ms(lambda: Gallery(path, url).close())}

    def enroll(pipeline: Pipeline) -> None:
        pipeline.enroll(*newcomers.popitem())
        pipeline.index.snapshot()

    with Gallery(path, url) as mirror:
        pipeline = Pipeline(mirror)
        rows["`identify`, on a mirror"] = median_ms(lambda: pipeline.identify(photo), 30)
        rows["`enroll` three photos, on a mirror"] = median_ms(lambda: enroll(pipeline), 5)
    rows["`Pipeline(Gallery(path))`"] = median_ms(lambda: Pipeline(Gallery(path)))
    one = ("identify", next((scenes / "people/0").iterdir()), *file)
    for title, arguments in {
        "the command `identify`, one photo": one,
        "the same on a mirror": (*one, "--gallery-server", url),
        "the command `gallery list`": ("gallery", "list", *file),
        "the command `gallery log`": ("gallery", "log", *file),
    }.items():
        rows[title] = 1000 * cost(*arguments).seconds
    return rows


def measure(test: Path, scenes: Path) -> None:
    photos, pipeline = map(read_photo, photos_in(test / "lfw_strangers")[:FACES]), Pipeline()
    faces = [face.embedding for bgr in photos for face in pipeline.identify(bgr)[:1]]
    (scenes / "server").mkdir()
    server = Postgres(scenes / "server")
    try:
        columns = [column(server.url(server.new_database()), n, faces, scenes) for n in SIZES]
    finally:
        server.stop()
    rows = [[title, *(own[title] for own in columns)] for title in columns[0]]
    print_table("Large galleries", ["ms", *(f"{size:,} people" for size in SIZES)], rows)
