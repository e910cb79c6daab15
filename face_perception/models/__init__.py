"""Trained models: dataclasses of plain arrays, one .npz file each, with no pickle."""

import dataclasses
import hashlib
import zipfile
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from face_perception.errors import FacePerceptionError

_Model = TypeVar("_Model")


def load_model(kind: type[_Model], folder: Path, name: str) -> _Model:
    path = folder / f"{name}.npz"
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return kind(**arrays)
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise FacePerceptionError(
            f"cannot load the model {path} ({error}): install face_perception again, "
            "or rebuild the models with 'face-perception train'"
        ) from error


def save_model(model: Any, folder: Path, name: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / f"{name}.npz", **dataclasses.asdict(model))


def fingerprint(*models: Any) -> str:
    """A short name that changes whenever the models' arrays do."""
    digest = hashlib.sha256()
    for model in models:
        for field in dataclasses.fields(model):
            digest.update(np.ascontiguousarray(getattr(model, field.name)).data)
    return digest.hexdigest()[:16]
