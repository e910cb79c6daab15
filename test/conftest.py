import ctypes
import ctypes.util
import os
from pathlib import Path

import cv2
import hypothesis
import pytest

from face_perception import Gallery, Pipeline
from face_perception.media.sources import VideoFile
from stream_camera import serving
from support import ADA, cli, scene, unavailable

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.settings.load_profile("seeded")

_LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
_FLOAT_MODE = ctypes.create_string_buffer(256)  # room for any processor's fenv_t
_LIBM.fegetenv(_FLOAT_MODE)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Under xdist a file stays on one worker, as do all ROS tests, which hear each other."""
    if config.pluginmanager.hasplugin("xdist"):
        for item in items:
            is_ros = item.path.parent.name == "ros"
            item.add_marker(pytest.mark.xdist_group("ros" if is_ros else item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_files(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("user_data")))
        patch.delenv("DISPLAY", raising=False)
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        yield


@pytest.fixture(autouse=True)
def _with_the_usual_floats():
    """Loading sface makes its thread round tiny floats to zero, which hypothesis refuses."""
    yield
    _LIBM.fesetenv(_FLOAT_MODE)


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("FACE_PERCEPTION_DATA")
    if not folder:
        unavailable("needs the face data: set FACE_PERCEPTION_DATA (see docs/training.md)")
    return Path(folder).resolve()


@pytest.fixture
def gallery_path(tmp_path):
    """A gallery that knows Ada."""
    path = tmp_path / "people.db"
    with Gallery(path) as gallery:
        Pipeline(gallery).enroll("Ada", [ADA])
    return path


@pytest.fixture
def pipeline(gallery_path):
    with Gallery(gallery_path) as gallery:
        yield Pipeline(gallery)


@pytest.fixture(scope="session")
def visit(data, tmp_path_factory):
    """A gallery made from one webcam take; and at 640x480, a second take and then a stranger."""
    videos, gallery = data / "test/videos", tmp_path_factory.mktemp("visit") / "people.db"
    cli("enroll", "Ada", videos / "webcam_a_1.mp4", "--gallery", gallery)
    takes = [
        [cv2.resize(frame.bgr, scene().shape[1::-1]) for frame in VideoFile(videos / name).frames()]
        for name in ("webcam_a_2.mp4", "studio_c.mpg")
    ]
    return gallery, *takes


@pytest.fixture
def url():
    """Of a camera, with the password s3cret."""
    with serving() as address:
        yield address


@pytest.fixture(scope="session")
def sface():
    if not (path := os.environ.get("FACE_PERCEPTION_SFACE")):
        unavailable("needs SFace's model file: set FACE_PERCEPTION_SFACE")
    return Path(path).resolve()
