import shutil

from face_perception import Pipeline, Settings
from face_perception.settings import SHIPPED_MODELS as SHIPPED
from support import ADA, GRACE, cli

SMALL_SETS = {"no_faces": 8, "identities": 160, "studio_singles": 20, "orl": 4, "studio_pairs": 8}


def test_train_makes_working_models_from_a_small_data_set(data, tmp_path):
    small, models = tmp_path / "train", tmp_path / "models"
    (small / "landmarks").mkdir(parents=True)
    rows = (data / "train/landmarks/labels.csv").read_text().splitlines()[:301]
    (small / "landmarks/labels.csv").write_text("\n".join(rows))
    for row in rows[1:]:
        shutil.copy(data / "train/landmarks" / row.split(",")[0], small / "landmarks")
    for name, count in SMALL_SETS.items():
        (small / name).mkdir()
        for path in sorted((data / "train" / name).iterdir())[:count]:
            copy = shutil.copytree if path.is_dir() else shutil.copy
            copy(path, small / name / path.name)

    cli("train", "--data", tmp_path, "--output", models)

    kept = [
        p.name for p in SHIPPED.glob("*.npz") if p.read_bytes() == (models / p.name).read_bytes()
    ]
    assert kept == ["calibration_sface.npz"]
    pipeline = Pipeline(settings=Settings(models_dir=models))
    pipeline.enroll("Ada", [ADA], force=True)
    pipeline.enroll("Grace", [GRACE], force=True)
    assert [pipeline.identify(photo[:, ::-1])[0].nearest for photo in (ADA, GRACE)] == [
        "Ada",
        "Grace",
    ]


def test_the_shipped_models_fit_their_budget():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.glob("*.npz")) < 25e6
