"""OpenCV Zoo's SFace (Zhong et al., 2021) in onnxruntime, behind our detector and alignment."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import TEMPLATE_SIZE, template_transform
from face_perception.imaging.warping import Frame
from face_perception.models import fingerprint, load_model
from face_perception.recognition.methods.cohort import Cohort
from face_perception.recognition.methods.method import Cosine
from face_perception.recognition.methods.sface_file import SHA_256, read_sface
from face_perception.settings import Settings


def open_session(model_path: str, threads: int, inner_maps: Sequence[str] = ()) -> Any:
    """Its outputs are the embedding, and then these maps from inside the network."""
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
    replace_prelus(network.graph)
    network.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner_maps)
    return onnxruntime.InferenceSession(
        network.SerializeToString(), options, ["CPUExecutionProvider"]
    )


def replace_prelus(graph: Any) -> None:
    """PReLU(x) is a x + (1 - a) ReLU(x), and each product is a depthwise convolution.

    onnxruntime has no PReLU for the layout in which it convolves, and to change the layout around
    each one takes half of its time.
    """
    from onnx import helper, numpy_helper

    constants = {tensor.name: tensor for tensor in graph.initializer}
    for place, node in reversed(list(enumerate(graph.node))):
        if node.op_type != "PRelu":
            continue
        (given, slopes), [name] = node.input, node.output
        slopes = numpy_helper.to_array(constants[slopes]).reshape(-1, 1, 1, 1)
        steps = [helper.make_node("Relu", [given], [f"{name}_positive"])]
        for source, factors in ((f"{name}_positive", 1 - slopes), (given, slopes)):
            graph.initializer.append(numpy_helper.from_array(factors, f"{source}_factors"))
            inputs = [source, f"{source}_factors"]
            steps.append(helper.make_node("Conv", inputs, [f"{source}_scaled"], group=len(slopes)))
        node.CopyFrom(helper.make_node("Add", [step.output[0] for step in steps[1:]], [name]))
        for step in reversed(steps):
            graph.node.insert(place, step)


class SFace(Cosine):
    def __init__(self, settings: Settings) -> None:
        self._cohort = load_model(Cohort, settings.models_path, "sface_cohort")
        self.key = f"sface/{SHA_256[:16]}/{fingerprint(self._cohort)}"
        self._session = open_session(settings.model, settings.threads)
        self._input = self._session.get_inputs()[0].name

    def features(self, frame: Frame, points: Points) -> Array:
        return self._cohort.centred(self.embedding(frame, points))

    def embedding(self, frame: Frame, points: Points) -> Array:
        """The network's own."""
        bgr = frame.color_view(template_transform(points), TEMPLATE_SIZE)
        rgb_planes = bgr.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C")
        return np.asarray(self._session.run(None, {self._input: rgb_planes})[0][0])
