"""The peers, each with its published files, set up in the fastest way that we know."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

YUNET_FILE = "face_detection_yunet_2023mar_int8bq.onnx"
SFACE_FILE = "face_recognition_sface_2021dec_int8bq.onnx"
# Where SFace wants the five points in its 112 px input.
SFACE_POINTS = np.array(
    [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]], np.float32
)


class Found(NamedTuple):
    box: list[float]  # x, y, width, height
    detail: Any  # whatever the peer needs to name the face


class Peer(ABC):
    """It names a face after the nearest mean of unit vectors."""

    title: str

    @abstractmethod
    def find(self, bgr: np.ndarray) -> list[Found]: ...

    def embed(self, bgr: np.ndarray, face: Found) -> np.ndarray:
        raise NotImplementedError

    def enroll(self, people: list[list[np.ndarray]]) -> None:
        vectors = [[self.embed(b, f) for b in own for f in self.find(b)[:1]] for own in people]
        self.people = np.array([np.mean(own, axis=0) for own in vectors])

    def name(self, bgr: np.ndarray, face: Found) -> int:
        return int((self.people @ self.embed(bgr, face)).argmax())

    def process(self, bgr: np.ndarray, stamp_s: float) -> list[list[float]]:
        faces = self.find(bgr)
        for face in faces:
            self.name(bgr, face)
        return [face.box for face in faces]


class HaarLbph(Peer):
    title = "OpenCV cascade + LBPH"

    def __init__(self, _: Path) -> None:
        path = cv2.data.haarcascades + "haarcascade_frontalface_alt.xml"
        self.cascade, self.lbph = cv2.CascadeClassifier(path), cv2.face.LBPHFaceRecognizer_create()

    def find(self, bgr: np.ndarray) -> list[Found]:
        gray = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        return [
            Found([x, y, w, h], cv2.resize(gray[y : y + h, x : x + w], (100, 100)))
            for x, y, w, h in self.cascade.detectMultiScale(gray, 1.2, 3, minSize=(48, 48))
        ]

    def enroll(self, people: list[list[np.ndarray]]) -> None:
        faces = [(f, k) for k, own in enumerate(people) for bgr in own for f in self.find(bgr)]
        self.lbph.train([face.detail for face, _ in faces], np.array([k for _, k in faces]))

    def name(self, _: np.ndarray, face: Found) -> int:
        return self.lbph.predict(face.detail)[0]


class Dlib(Peer):
    """As face_recognition does, but with no upsampling: quicker, though blind below 80 px."""

    def __init__(self, _: Path) -> None:
        import dlib
        import face_recognition_models as files

        self.title = f"dlib, {'with' if dlib.DLIB_USE_BLAS else 'without'} BLAS"
        self.detector = dlib.get_frontal_face_detector()
        self.points = dlib.shape_predictor(files.pose_predictor_five_point_model_location())
        self.network = dlib.face_recognition_model_v1(files.face_recognition_model_location())

    def find(self, bgr: np.ndarray) -> list[Found]:
        self.rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        boxes = self.detector(self.rgb, 0)
        return [Found([box.left(), box.top(), box.width(), box.height()], box) for box in boxes]

    def embed(self, _: np.ndarray, face: Found) -> np.ndarray:
        points = self.points(self.rgb, face.detail)
        return np.array(self.network.compute_face_descriptor(self.rgb, points))


class YunetSface(Peer):
    """In onnxruntime, which runs these files faster than OpenCV does."""

    title = "YuNet + SFace"
    STRIDES = (8, 16, 32)
    # At the first, it still finds a 48 px face in a frame of 640x480.
    WIDTHS = (320, 480, 640, 800, 960, 1280, 1920)
    ENOUGH = 0.95  # of our faces, which leaves room for a false one

    def __init__(self, models: Path) -> None:
        self.yunet, self.sface = _session(models / YUNET_FILE, True), _session(models / SFACE_FILE)
        self.width = self.WIDTHS[0]

    def fit(self, frames: list[np.ndarray], our_boxes: list[list[list[float]]]) -> int:
        """Take the smallest input width that finds our faces, or as many as any width does."""
        wanted, hits = sum(map(len, our_boxes)), {}
        for width in (width for width in self.WIDTHS if width <= frames[0].shape[1]):
            self.width = width
            hits[width] = sum(
                any(_holds_centre(box, face.box) for face in faces)
                for faces, own in zip(map(self.find, frames), our_boxes, strict=True)
                for box in own
            )
            if hits[width] >= self.ENOUGH * wanted:
                break
        self.width = min(
            w for w, count in hits.items() if count >= self.ENOUGH * max(hits.values())
        )
        return self.width

    def find(self, bgr: np.ndarray) -> list[Found]:
        scale = self.width / bgr.shape[1]
        small = cv2.resize(bgr, None, fx=scale, fy=scale)
        small = cv2.copyMakeBorder(small, 0, -len(small) % 32, 0, 0, cv2.BORDER_CONSTANT)
        outputs = self.yunet.run(None, {"input": cv2.dnn.blobFromImage(small)})
        boxes, scores, points = [], [], []
        for level, stride in enumerate(self.STRIDES):
            is_face, is_object, box, five = (output[0] for output in outputs[level::3])
            score, pixel = is_face[:, 0] * is_object[:, 0], stride / scale
            cells = np.flatnonzero(score > 0.5)
            corners = np.column_stack(np.divmod(cells, self.width // stride)[::-1])
            sizes = np.exp(box[cells, 2:])
            boxes += (pixel * np.hstack([corners + box[cells, :2] - sizes / 2, sizes])).tolist()
            scores += score[cells].tolist()
            points += list(pixel * (corners[:, None] + five[cells].reshape(-1, 5, 2)))
        return [Found(boxes[k], points[k]) for k in cv2.dnn.NMSBoxes(boxes, scores, 0.5, 0.3)]

    def embed(self, bgr: np.ndarray, face: Found) -> np.ndarray:
        matrix, _ = cv2.estimateAffinePartial2D(face.detail, SFACE_POINTS, method=cv2.LMEDS)
        blob = cv2.dnn.blobFromImage(cv2.warpAffine(bgr, matrix, (112, 112)), swapRB=True)
        vector = self.sface.run(None, {"data": blob})[0][0]
        return vector / np.linalg.norm(vector)


class TrackingPeer(YunetSface):
    """YuNet on every frame, and SFace three times a second for each face."""

    title = "the tracking peer"
    INTERVAL_S = 1 / 3 - 1e-6

    def __init__(self, models: Path) -> None:
        super().__init__(models)
        self.tracks: list[tuple[list[float], float]] = []  # each box, and when it was last named

    def process(self, bgr: np.ndarray, stamp_s: float) -> list[list[float]]:
        before, self.tracks = self.tracks, []
        for face in self.find(bgr):
            named_s = next((at for box, at in before if _holds_centre(box, face.box)), -np.inf)
            if stamp_s - named_s >= self.INTERVAL_S:
                self.name(bgr, face)
                named_s = stamp_s
            self.tracks.append((face.box, named_s))
        return [box for box, _ in self.tracks]


def _holds_centre(box: list[float], other: list[float]) -> bool:
    return all(0 <= other[k] + other[k + 2] / 2 - box[k] <= box[k + 2] for k in (0, 1))


def _session(path: Path, any_size: bool = False) -> object:
    """With the weights unpacked once, here, which is what makes these files fast."""
    import onnx
    import onnxruntime
    from onnx.reference import ReferenceEvaluator

    network = onnx.load(path)
    graph = network.graph
    del graph.input[1:], graph.value_info[:]
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "DequantizeLinear"]:
        [weights] = ReferenceEvaluator(node).run(None, {key: constants[key] for key in node.input})
        graph.initializer.append(onnx.numpy_helper.from_array(weights, node.output[0]))
        graph.node.remove(node)
    if any_size:
        for axis in (2, 3):
            graph.input[0].type.tensor_type.shape.dim[axis].dim_param = f"side_{axis}"
        for output in graph.output:
            output.type.tensor_type.ClearField("shape")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    return onnxruntime.InferenceSession(network.SerializeToString(), options)


PEERS = {"yunet": YunetSface, "tracking": TrackingPeer, "haar": HaarLbph, "dlib": Dlib}
