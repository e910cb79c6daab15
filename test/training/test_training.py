"""`train` on a small part of the data, with the shipped detector standing in for the teachers."""

import csv
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from face_perception import Pipeline, Settings
from face_perception.cli.main import commands
from face_perception.imaging.warping import Frame
from face_perception.learning.codebook import unit_rows
from face_perception.media.photos import read_photo
from face_perception.models import fingerprint, load_model
from face_perception.recognition.methods.hog_bow import word_embedding
from face_perception.settings import SHIPPED_MODELS
from face_perception.training import trials
from face_perception.training.datasets import photos_in
from face_perception.training.sets import ROOMS, TrainingSets
from face_perception.training.teacher import Teacher, make_lessons
from support import ADA, GRACE

SMALL_SETS = {
    **{"landmarks": 250, "wild_faces": 60, "no_faces": 8, "scenes": 8, "studio_singles": 12},
    **{"identities": 110, "profiles": 2, "masks": 4, "head_poses": 1},
    **{"orl": 4, "studio_pairs": 8, "office": 1},
}


@pytest.fixture(scope="module")
def small(data, tmp_path_factory):
    folder, pipeline = tmp_path_factory.mktemp("small"), Pipeline()
    for name, count in SMALL_SETS.items():
        (folder / name).mkdir()
        entries = sorted((data / "train" / name).iterdir())
        for path in {*entries[:count], *(entry for entry in entries if entry.suffix == ".csv")}:
            (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / name / path.name)
    with (folder / "teacher.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file"])
        for photo in photos_in(folder):
            for face in pipeline.identify(read_photo(photo)):
                points, angles = face.points.ravel(), (0.85 * face.yaw_deg, face.pitch_deg)
                writer.writerow(
                    [photo.relative_to(folder), 1, *face.box, *points, *points, *angles]
                )
    return folder


@pytest.mark.slow
def test_no_held_out_person_is_learnt_from(small):
    sets = TrainingSets(small, small / "teacher.csv")
    learnt, held_out = (
        {f.person for f in read("identities")} for read in (sets.faces, sets.held_out)
    )
    assert learnt
    assert held_out
    assert not learnt & held_out
    assert sets.faces(*ROOMS) == []


@pytest.mark.slow
def test_train_makes_working_models_and_fits_their_thresholds(small, sface, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "CONDITIONS", trials.CONDITIONS[:2])
    monkeypatch.setattr("face_perception.training.published._PATCHES", 50_000)
    words = ["train", "--data", small, "--labels", small / "teacher.csv", "--output", tmp_path]
    words += ["--model", sface, "--only", "alignment", "--only", "published"]
    assert (
        CliRunner().invoke(commands, list(map(str, words)), catch_exceptions=False).exit_code == 0
    )

    shipped = SHIPPED_MODELS.glob("*.npz")
    kept = {
        path.stem for path in shipped if path.read_bytes() == (tmp_path / path.name).read_bytes()
    }
    assert kept == {"proposal_network", "cascade", "face_network", "word_network", "hog_bow_cohort"}
    pipeline = Pipeline(settings=Settings(models_dir=tmp_path))
    pipeline.enroll("Ada", [ADA], force=True)
    assert [pipeline.identify(photo[:, ::-1])[0].name for photo in (ADA, GRACE)] == ["Ada", None]


@pytest.mark.slow
def test_the_networks_parts_give_models_of_the_shipped_form(small, tmp_path, monkeypatch):
    """A few steps cannot make them good: test_networks.py shows that the steps learn."""
    from face_perception.training import recipe, viola_jones

    monkeypatch.setattr(viola_jones, "_FEATURES", 400)
    shutil.copy(SHIPPED_MODELS / "proposal_network.npz", tmp_path)
    settings, rng = Settings(models_dir=tmp_path), np.random.default_rng(0)
    parts = recipe.Recipe(TrainingSets(small, small / "teacher.csv"), settings, effort=1e-4)
    models = parts.proposals(rng) | parts.detection(rng)
    assert len(models) == 3
    for name, model in models.items():
        shipped = load_model(type(model), SHIPPED_MODELS, name)
        assert fingerprint(model) != fingerprint(shipped)
        for field in model.__dataclass_fields__:
            assert getattr(model, field).shape == getattr(shipped, field).shape
            assert not np.isnan(getattr(model, field)).any()


@pytest.mark.slow
def test_hog_bow_learns_the_teachers_embeddings(small, sface, tmp_path, monkeypatch):
    from face_perception.training import hog_bow, networks

    for module in (hog_bow, networks):
        monkeypatch.setattr(module, "BATCH", 32)
    courses = [course._replace(samples=40 * 32) for course in hog_bow.COURSES]
    monkeypatch.setattr(hog_bow, "COURSES", courses)
    sets, rng = TrainingSets(small, small / "teacher.csv"), np.random.default_rng(0)
    named, unnamed = sets.faces("identities")[:10], sets.faces("wild_faces")[:10]
    lessons = make_lessons(Teacher(sface), named, unnamed, 10, rng)
    loss, steps = hog_bow._loss, []

    def interrupted_in_the_second_course(*arguments):
        steps.append(None)
        if len(steps) == 42:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(hog_bow, "_loss", interrupted_in_the_second_course)
    with pytest.raises(KeyboardInterrupt):
        hog_bow.train_word_network(lessons, 1.0, tmp_path, np.random.default_rng(0))
    network = hog_bow.train_word_network(lessons, 1.0, tmp_path, np.random.default_rng(0))
    assert len(steps) == 42 + 40
    assert list(tmp_path.iterdir()) == []

    learnt = unit_rows(
        np.array([word_embedding(network, Frame(f.gray), f.points) for f in lessons.faces])
    )
    cosines = learnt @ lessons.embeddings.T
    assert cosines.shape == (30, 30)
    assert np.diag(cosines).mean() > cosines.mean() + 0.4
    shipped = load_model(type(network), SHIPPED_MODELS, "word_network")
    assert np.array_equal(network.layers, shipped.layers)


def test_the_shipped_models_fit_their_budget():
    assert 0 < sum(path.stat().st_size for path in SHIPPED_MODELS.glob("*.npz")) < 25e6
