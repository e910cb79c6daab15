"""OpenCV Zoo's SFace (Zhong et al., 2021) in onnxruntime, behind our detector and alignment."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import Similarity
from face_perception.imaging.warping import Frame
from face_perception.learning.codebook import unit_rows
from face_perception.models import fingerprint, load_model
from face_perception.recognition.methods.method import Cosine
from face_perception.recognition.methods.sface_file import SHA_256, read_sface
from face_perception.recognition.quality import Quality
from face_perception.settings import Settings

_SIDE_PX = 112
# Where ArcFace's training crops have the five points.
_TEMPLATE = np.array(
    [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]]
)


def _open_session(model_path: str, threads: int) -> Any:
    try:
        import onnx
        import onnxruntime
    except ImportError as error:
        raise FacePerceptionError(
            f"sface needs {error.name}: in the clone, run pip install '.[sface]'"
        ) from error
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    # The two changes that let the weights be unpacked once, and not for each face.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    network = onnx.load_from_string(read_sface(model_path))
    del network.graph.input[1:]
    return onnxruntime.InferenceSession(
        network.SerializeToString(), options, ["CPUExecutionProvider"]
    )


@dataclass(frozen=True)
class Centre:
    """What SFace gives all faces, and poor ones most. Without it, strangers are less alike."""

    mean: Array


class SFace(Cosine):
    def __init__(self, settings: Settings) -> None:
        self._centre = load_model(Centre, settings.models_path, "sface_centre")
        self.key = f"sface/{SHA_256[:16]}/{fingerprint(self._centre)}"
        self._session = _open_session(settings.model, settings.threads)
        self._input = self._session.get_inputs()[0].name

    def features(self, frame: Frame, points: Points, quality: Quality) -> Array:
        return unit_rows(self.aligned_features(frame, points) - self._centre.mean)

    def aligned_features(self, frame: Frame, points: Points) -> Array:
        bgr = frame.color_view(Similarity.fit(points, _TEMPLATE).inverse, (_SIDE_PX, _SIDE_PX))
        rgb_planes = bgr.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C")
        return unit_rows(self._session.run(None, {self._input: rgb_planes})[0][0])
