"""The recognizers besides the default, on one gallery."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from face_perception import FacePerceptionError, Gallery, Pipeline, Settings
from face_perception.recognition.methods import hog_bow_svm, sface_file
from face_perception.settings import RECOGNIZERS
from support import ADA, GRACE, cli, json_lines, scene, write_photo


@pytest.mark.parametrize("recognizer", RECOGNIZERS[1:])
def test_each_works_from_one_person_up_with_nobody_enrolled_again(
    gallery_path, recognizer, request, monkeypatch
):
    if recognizer == "hog-bow-svm":  # it names nobody in headwear, and Ada's hair is suspected
        monkeypatch.setattr("face_perception.recognition.quality._SUSPICION", (1, 1, 0.1, 1))
    model = request.getfixturevalue("sface") if recognizer == "sface" else ""
    pipeline = Pipeline(Gallery(gallery_path), Settings(recognizer=recognizer, model=model))
    ada, grace = scene(ADA, degrees=3), scene(GRACE, degrees=-3)
    assert [pipeline.identify(photo)[0].name for photo in (ada, grace)] == ["Ada", None]
    Pipeline(Gallery(gallery_path)).enroll("Grace", [GRACE])
    tracked = [
        pipeline.track(frame, k / 30)[0].name for k, frame in enumerate([ada] * 3 + [grace] * 3)
    ]
    assert tracked[:3] + tracked[-1:] == ["Ada"] * 3 + ["Grace"]
    assert "Ada" not in tracked[3:]


def test_the_svm_refuses_a_gallery_past_its_limit(gallery_path, monkeypatch):
    monkeypatch.setattr(hog_bow_svm, "MAX_SAMPLES", 0)
    with pytest.raises(FacePerceptionError, match="takes 0 samples at most, got 1"):
        Pipeline(Gallery(gallery_path), Settings(recognizer="hog-bow-svm"))


class Hub(BaseHTTPRequestHandler):
    """Serves `server.model` as the Hugging Face Hub serves a file."""

    def do_HEAD(self):
        self.server.requests.append(self.path)
        wanted = f"/{sface_file.REPOSITORY}/resolve/main/{sface_file.FILE}"
        self.found = self.path == wanted and self.server.model is not None
        self.send_response(200 if self.found else 404)
        self.send_header("Content-Length", str(len(self.server.model) if self.found else 0))
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(self.server.model or b"").hexdigest())
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.model if self.found else b"")

    def log_message(self, *_):
        pass


def test_sface_is_downloaded_once_and_checked(sface, gallery_path, tmp_path):
    photo = write_photo(tmp_path / "a.png", ADA)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {key: value for key, value in os.environ.items() if "HF_" not in key} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
        }

        def identify(model, code):
            hub.model, hub.requests = model, []
            options = ("--recognizer", "sface", "--gallery", gallery_path, "--json")
            return cli("identify", photo, *options, env=environment, code=code)

        assert "name the file in the model setting" in identify(None, 1).stderr
        assert f"expected {sface_file.SHA_256}" in identify(b"something else", 1).stderr
        done = identify(sface.read_bytes(), 0)
        assert "Downloading" in done.stderr
        assert json_lines(done)[0]["faces"][0]["name"] == "Ada"
        assert "Downloading" not in identify(None, 0).stderr
        assert hub.requests == []
        hub.shutdown()


def test_a_named_model_that_is_wrong_is_refused_and_left_alone(tmp_path):
    settings = Settings(recognizer="sface", model=tmp_path / "m.onnx")
    with pytest.raises(FacePerceptionError, match="No such file"):
        Pipeline(settings=settings)
    (tmp_path / "m.onnx").write_text("something else")
    with pytest.raises(FacePerceptionError, match="SHA-256"):
        Pipeline(settings=settings)
    assert (tmp_path / "m.onnx").exists()
