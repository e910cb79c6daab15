import numpy as np
import pytest

from face_perception.recognition.methods.sface import open_session


def test_our_rewritten_graph_gives_the_published_file_s_embedding(sface):
    import onnx
    import onnxruntime

    network = onnx.load(sface)
    del network.graph.input[1:]  # the file lists its weights as inputs too
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    published = onnxruntime.InferenceSession(network.SerializeToString(), options)
    ours = open_session(str(sface), 1)
    given = {"data": np.random.default_rng(0).uniform(0, 255, (1, 3, 112, 112)).astype(np.float32)}
    assert ours.run(None, given)[0] == pytest.approx(published.run(None, given)[0], abs=1e-4)
