import json
import subprocess
from contextlib import closing

import numpy as np
import pytest

from face_perception import Gallery, Pipeline
from harness import NODE, Peer, image_message, installed, running_node, without_package
from support import ADA, GRACE, cli, pair, scene, write_photo


def pixels(image):
    assert (image.encoding, image.step) == ("bgr8", 3 * image.width)
    return np.reshape(image.data, (image.height, image.width, 3))


def test_the_four_topics_carry_what_the_library_finds(peer, log, gallery_path):
    frame = scene(GRACE, scene(ADA, x=180, degrees=9, scale=1.2), x=500)
    sent, pipeline = image_message(frame, 45), Pipeline(Gallery(gallery_path))
    tracked = [pipeline.track(frame, 1.5)[0] for _ in range(60)]  # the node may see any number
    expected = tracked[-1]
    with running_node(log, "-p", f"gallery:={gallery_path}"):
        peer.listen("faces/crops", "faces/aligned")
        faces, names, crops, aligned = peer.answers(sent, list(peer.heard))
        peer.send_until(image_message(scene(), 46), lambda: not peer.heard["faces"][-1].faces)
        peer.send_until(None, lambda: peer.heard["faces/names"][-1].data == "[]")

    ada, grace = faces.faces
    assert faces.header == crops.header == aligned.header == sent.header
    assert json.loads(names.data) == ["Ada"]
    assert (ada.status, ada.name, ada.person_id) == (ada.KNOWN, "Ada", expected.person_id)
    assert (grace.status, grace.name, grace.person_id) == (grace.UNKNOWN, "", "")
    box = ada.box.x_offset, ada.box.y_offset, ada.box.width, ada.box.height
    assert box == pytest.approx(expected.box, abs=2)
    eyes = np.array([(eye.x, eye.y) for eye in ada.eyes])
    assert eyes == pytest.approx(np.array(expected.eyes), abs=2)
    assert min(np.abs(eyes - face.eyes).max() for face in tracked) <= 1
    assert ada.roll_deg == pytest.approx(expected.roll_deg, abs=1)
    assert [crop.track_id for crop in crops.crops] == [ada.track_id, grace.track_id]
    for image in (aligned, crops.crops[0].image):
        assert min(np.abs(pixels(image).astype(int) - face.crop).mean() for face in tracked) < 2


def test_someone_enrolled_while_it_runs_is_named(peer, log, tmp_path):
    gallery, frame = tmp_path / "new.db", image_message(pair(ADA, GRACE))
    with running_node(log, "-p", f"gallery:={gallery}"):
        assert peer.answers(frame)[1].data == "[]"
        cli("enroll", "李明", write_photo(tmp_path / "g.png", GRACE), "--gallery", gallery)
        assert json.loads(peer.answers(frame)[1].data) == ["李明"]


def test_the_installed_executable_with_the_installed_parameters_in_a_namespace(log, tmp_path):
    arguments = [
        "--params-file",
        installed("share/face_perception/config/face_perception.yaml"),
        "-r",
        "__ns:=/head",
    ]
    arguments += ["-p", "crop_size_px:=64", "-p", "search_interval_s:=1"]
    command = [installed("lib/face_perception/face_perception_node")]
    with (
        closing(Peer(["faces/aligned"], "head")) as peer,
        running_node(log, *arguments, command=command, cwd=tmp_path),
    ):
        assert peer.answers(image_message(ADA), ["faces/aligned"])[0].width == 64


def test_without_its_messages_it_serves_the_standard_topics(log, gallery_path):
    with (
        closing(Peer(["faces/names", "faces/aligned"])) as peer,
        running_node(
            log, "-p", f"gallery:={gallery_path}", env=without_package("face_perception_msgs")
        ),
    ):
        assert peer.answers(image_message(ADA), ["faces/names"])[0].data == '["Ada"]'
    assert log.read_text().count("colcon build --base-paths . interfaces") == 1


@pytest.mark.parametrize("parameter", ["min_face:=60", "min_face_px:=1", "search_interval_s:=.nan"])
def test_a_bad_parameter_is_refused_by_name(parameter):
    command = [*NODE, "--ros-args", "-p", parameter]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert parameter.split(":")[0] in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_a_visit_at_30_hz(visit, peer, log):
    gallery, enrolled, stranger = visit
    peer.listen("faces/aligned")
    with running_node(log, "-p", f"gallery:={gallery}"):
        peer.answers(image_message(ADA))
        peer.spin(0.3)
        peer.forget()
        peer.stream(enrolled + stranger)
    answers = {int(one.header.frame_id.split()[1]): one.faces for one in peer.heard["faces"]}
    assert len(answers) >= 0.95 * (len(enrolled) + len(stranger))
    first = [face.name for k, faces in answers.items() if k < len(enrolled) for face in faces]
    second = [face.status for k, faces in answers.items() if k >= len(enrolled) for face in faces]
    assert first.count("Ada") >= 0.95 * len(first)
    assert set(second) == {peer.heard["faces"][-1].faces[0].UNKNOWN}

    pipeline, crops = Pipeline(), peer.heard["faces/aligned"][::10]
    rolls = [face.roll_deg for crop in crops for face in pipeline.identify(pixels(crop))]
    assert np.abs(rolls).mean() < 1
