"""The peers, each set up the fastest way we know that still finds a 48 px face at 640x480.

`find` gives a frame's faces in whatever form `name` wants them.
"""

from pathlib import Path

import cv2
import numpy as np

ARCFACE_POINTS = np.array(
    [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]], np.float32
)


class Embedding:
    """The nearest mean of unit vectors."""

    def enroll(self, people: list[list[np.ndarray]]) -> None:
        self.people = np.array(
            [
                np.mean([self.embed(bgr, face) for bgr in own for face in self.find(bgr)[:1]], 0)
                for own in people
            ]
        )

    def name(self, bgr: np.ndarray, face: object) -> int:
        return int((self.people @ self.embed(bgr, face)).argmax())


class HaarLbph:
    title = "OpenCV cascade + LBPH"

    def __init__(self, _: Path) -> None:
        path = cv2.data.haarcascades + "haarcascade_frontalface_alt.xml"
        self.cascade, self.lbph = cv2.CascadeClassifier(path), cv2.face.LBPHFaceRecognizer_create()

    def find(self, bgr: np.ndarray) -> list:
        gray = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        boxes = self.cascade.detectMultiScale(gray, 1.2, 3, minSize=(48, 48))
        return [cv2.resize(gray[y : y + h, x : x + w], (100, 100)) for x, y, w, h in boxes]

    def enroll(self, people: list[list[np.ndarray]]) -> None:
        faces = [(f, k) for k, own in enumerate(people) for bgr in own for f in self.find(bgr)]
        self.lbph.train([face for face, _ in faces], np.array([k for _, k in faces]))

    def name(self, _: np.ndarray, face: np.ndarray) -> int:
        return self.lbph.predict(face)[0]


class Dlib(Embedding):
    """As face_recognition does, but with no upsampling: quicker, though blind below 80 px."""

    def __init__(self, _: Path) -> None:
        import dlib
        import face_recognition_models as files

        self.title = f"dlib, {'with' if dlib.DLIB_USE_BLAS else 'without'} BLAS"
        self.detector = dlib.get_frontal_face_detector()
        self.points = dlib.shape_predictor(files.pose_predictor_five_point_model_location())
        self.network = dlib.face_recognition_model_v1(files.face_recognition_model_location())

    def find(self, bgr: np.ndarray) -> list:
        self.rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        return list(self.detector(self.rgb, 0))

    def embed(self, _: np.ndarray, box: object) -> np.ndarray:
        return np.array(self.network.compute_face_descriptor(self.rgb, self.points(self.rgb, box)))


class YunetSface(Embedding):
    title = "YuNet at 320 px + SFace, onnxruntime"
    STRIDES = (8, 16, 32)

    def __init__(self, models: Path) -> None:
        self.yunet = _session(models / "face_detection_yunet_2023mar_int8bq.onnx", any_size=True)
        self.sface = _session(models / "face_recognition_sface_2021dec_int8bq.onnx")

    def find(self, bgr: np.ndarray) -> list:
        scale = 320 / bgr.shape[1]
        small = cv2.resize(bgr, None, fx=scale, fy=scale)
        small = cv2.copyMakeBorder(small, 0, -len(small) % 32, 0, 0, cv2.BORDER_CONSTANT)
        outputs = self.yunet.run(None, {"input": cv2.dnn.blobFromImage(small)})
        boxes, scores, points = [], [], []
        for level, stride in enumerate(self.STRIDES):
            is_face, is_object, box, five = (output[0] for output in outputs[level::3])
            for cell in np.flatnonzero(is_face[:, 0] * is_object[:, 0] > 0.5):
                corner = np.array(divmod(cell, 320 // stride)[::-1])
                size = np.exp(box[cell, 2:]) * stride
                boxes.append([*((corner + box[cell, :2]) * stride - size / 2), *size])
                scores.append(float(is_face[cell, 0] * is_object[cell, 0]))
                points.append((corner + five[cell].reshape(5, 2)) * stride / scale)
        return [points[index] for index in cv2.dnn.NMSBoxes(boxes, scores, 0.5, 0.3)]

    def embed(self, bgr: np.ndarray, points: np.ndarray) -> np.ndarray:
        matrix, _ = cv2.estimateAffinePartial2D(points, ARCFACE_POINTS, method=cv2.LMEDS)
        blob = cv2.dnn.blobFromImage(cv2.warpAffine(bgr, matrix, (112, 112)), swapRB=True)
        vector = self.sface.run(None, {"data": blob})[0][0]
        return vector / np.linalg.norm(vector)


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


PEERS = {"haar": HaarLbph, "dlib": Dlib, "yunet": YunetSface}
