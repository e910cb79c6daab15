"""Ten thousand people."""

import numpy as np
import pytest
from gallery_support import eventually, noise
from postgres import Postgres

from face_perception import Gallery, Pipeline
from face_perception.gallery.details import Details
from support import ADA, GRACE

PEOPLE = 10_000


def fill(gallery, recognizer, embedding, side=8):
    rng = np.random.default_rng(0)
    rows = [noise(rng, side).encoded({}) for _ in range(3)]
    with gallery.editing() as editor:
        for number in range(PEOPLE):
            vectors = {recognizer.key: rng.permutation(embedding).tobytes()}
            own = [row._replace(vectors=vectors) for row in rows]
            editor.enroll(f"made up {number}", own, Details())


@pytest.mark.slow
def test_they_reach_a_new_mirror_while_frames_go_on(tmp_path, monkeypatch):
    with Postgres(tmp_path) as postgres:
        url = postgres.url(postgres.new_database())
        with Gallery(tmp_path / "desk.db", url) as desk:
            pipeline = Pipeline(desk)
            pipeline.enroll("Ada", [ADA])
            fill(desk, pipeline.index.recognizer, pipeline.observe(GRACE)[0].embedding)
        with Gallery(tmp_path / "robot.db", url, wait=False) as mirror:
            index, sizes = Pipeline(mirror).index, set()
            monkeypatch.setattr(index, "embed", None)  # the server has the embeddings too
            eventually(
                lambda: sizes.add(len(index.snapshot(wait=False).people)) or PEOPLE + 1 in sizes,
                120,
            )
            assert len(sizes) > 3
            assert Pipeline(mirror).identify(ADA)[0].nearest == "Ada"
