"""Our camera node, alone and feeding the node across a network."""

import os
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from harness import CAMERA, LARGE_FRAMES, Image, Peer, failed_start, running_node
from support import ADA, scene, unavailable, write_video

OWN_ADDRESS, OTHER_ADDRESS = "192.0.2.1", "192.0.2.2"  # reserved for examples


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "hall.avi", [scene(ADA, degrees=k) for k in range(10)])


def test_a_file_ends_it_unless_it_loops(video):
    command = [*CAMERA, "--ros-args", "-p", f"source:={video}", "-p", "loop:=false"]
    assert subprocess.run(command, timeout=60).returncode == 0


@pytest.mark.parametrize(
    ("parameter", "message"),
    [("source:=97", "cannot open camera 97"), ("sorce:=1", "no parameter 'sorce'")],
)
def test_a_mistake_is_explained(parameter, message):
    assert message in failed_start(CAMERA, parameter)


@pytest.mark.parametrize("fault", ["drops", "stalls"])
def test_a_stream_that_fails_is_opened_again_and_its_password_stays_secret(url, log, fault):
    with (
        closing(Peer([], camera=False)) as peer,
        running_node(log, command=CAMERA, source=f"{url}/{fault}"),
    ):
        peer.listen("image", kind=Image)
        peer.wait_until(lambda: "opening it again" in log.read_text())
        peer.forget()
        peer.wait_until(lambda: peer.heard["image"])
        shown = peer.get("source", node="camera")
    assert shown.endswith(fault)
    assert "s3cret" not in shown + log.read_text()


def test_three_cameras_with_the_large_frame_profile_fit_in_dockers_shared_memory(video):
    if not os.environ.get("FACE_PERCEPTION_ISOLATED"):
        unavailable("needs a user namespace, as tools/isolated gives")
    camera = [*CAMERA, "--ros-args", "-p", f"source:={video}"]
    script = """
        mount -t tmpfs -o size=64m tmpfs /dev/shm || exit
        for _ in 1 2 3; do "$@" & started="$started $!"; done
        for _ in $(seq 300); do
            [ "$(find /dev/shm -size +12M | wc -l)" = 3 ] && sleep 0.3 && break
            sleep 0.1
        done
        find /dev/shm -size +12M | wc -l
        kill $started; wait
    """
    command = ["unshare", "--mount", "sh", "-c", script, "sh", *camera]
    done = subprocess.run(command, env=os.environ | LARGE_FRAMES, capture_output=True, text=True)
    # Kilted warns that Jazzy's name for the profile's variable is deprecated.
    errors = [line for line in done.stderr.splitlines() if "FASTRTPS_DEFAULT" not in line]
    assert (done.stdout.strip(), errors) == ("3", [])


@contextmanager
def another_host():
    """A second network namespace on a veth pair. Yields the words that run a command there."""
    if not os.environ.get("FACE_PERCEPTION_ISOLATED"):
        unavailable("needs a network namespace of its own, as tools/isolated gives")
    with subprocess.Popen(["unshare", "--net", "sleep", "600"]) as host:
        while Path(f"/proc/{host.pid}/ns/net").samefile("/proc/self/ns/net"):
            time.sleep(0.01)
        there = ["nsenter", f"--net=/proc/{host.pid}/ns/net"]
        subprocess.run(f"ip link add near type veth peer far netns {host.pid}".split(), check=True)
        try:
            for prefix, link, address in (([], "near", OWN_ADDRESS), (there, "far", OTHER_ADDRESS)):
                for words in (
                    f"address add {address}/24 dev {link}",
                    f"link set {link} up",
                    "link set lo up",
                ):
                    subprocess.run([*prefix, "ip", *words.split()], check=True)
            for prefix in ([], there):  # DDS lists the interfaces that are running when it starts
                while b"state UP" not in subprocess.check_output([*prefix, "ip", "link"]):
                    time.sleep(0.05)
            yield there
        finally:
            subprocess.run(["ip", "link", "delete", "near"], check=True)
            host.terminate()


@pytest.mark.parametrize("introduced", [True, False])
def test_compressed_frames_cross_a_network_only_between_static_peers(
    video, gallery_path, log, introduced
):
    """So the shipped profile does not widen discovery."""

    def knowing(address):
        return os.environ | LARGE_FRAMES | ({"ROS_STATIC_PEERS": address} if introduced else {})

    node = {"gallery": gallery_path, "image_transport": "compressed", "env": knowing(OTHER_ADDRESS)}
    camera = {"source": video, "env": knowing(OWN_ADDRESS)}
    with (
        another_host() as there,
        closing(Peer(["faces/names"], camera=False)) as peer,
        running_node(log.with_name("camera.log"), command=[*there, *CAMERA], **camera),
        running_node(log, **node),
    ):
        names = peer.heard["faces/names"]
        peer.wait_until(lambda: len(names) > 30 if introduced else "no frames" in log.read_text())
    assert {message.data for message in names} == ({'["Ada"]'} if introduced else set())
