"""SFace's model file: the user's own, or downloaded once from its makers."""

import hashlib
import logging
from pathlib import Path

import platformdirs

from face_perception.errors import FacePerceptionError

_log = logging.getLogger(__name__)

REPOSITORY = "opencv/face_recognition_sface"
FILE = "face_recognition_sface_2021dec_int8bq.onnx"
SHA_256 = "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee"


def read_sface(named: str) -> bytes:
    """Only this very file is taken, since the threshold for a name was measured on it."""
    path = Path(named).expanduser() if named else _downloaded()
    try:
        model = path.read_bytes()
    except OSError as error:
        raise FacePerceptionError(f"cannot read the model {path}: {error.strerror}") from error
    if (found := hashlib.sha256(model).hexdigest()) != SHA_256:
        if not named:
            path.unlink()
        raise FacePerceptionError(
            f"{path} is not OpenCV Zoo's {FILE}: its SHA-256 is {found}, expected {SHA_256}"
        )
    return model


def _downloaded() -> Path:
    folder = platformdirs.user_cache_path("face_perception")
    if (folder / FILE).is_file():
        return folder / FILE
    _log.warning("Downloading %s (11 MB, Apache-2.0) from %s to %s", FILE, REPOSITORY, folder)
    try:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(REPOSITORY, FILE, local_dir=folder, token=False))
    except Exception as error:  # its errors come from whichever HTTP library it has
        raise FacePerceptionError(
            f"cannot download {FILE} from {REPOSITORY} on Hugging Face ({error}). "
            "Get it by other means, and name the file in the model setting"
        ) from error
