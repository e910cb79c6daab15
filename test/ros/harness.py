"""A camera and a listener in this process, for a node that runs in another."""

import array
import ctypes
import itertools
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import cv2

from face_perception import Gallery, Pipeline
from support import ADA, ROOT, scene, unavailable

try:
    import rclpy
    from diagnostic_msgs.msg import DiagnosticArray
    from face_perception_msgs import srv
    from face_perception_msgs.action import Enroll
    from face_perception_msgs.msg import (
        FaceArray,
        FaceCropArray,
        FaceEvent,
        PresenceArray,
        PresenceEvent,
    )
    from hri_msgs.msg import IdsList, IdsMatch
    from lifecycle_msgs.msg import Transition
    from lifecycle_msgs.srv import ChangeState, GetState
    from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters
    from rclpy.action import ActionClient
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.parameter import Parameter, parameter_value_to_python
    from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
    from sensor_msgs.msg import CameraInfo, CompressedImage, Image
    from std_msgs.msg import String
    from tf2_msgs.msg import TFMessage
    from vision_msgs.msg import Detection2DArray
    from visualization_msgs.msg import MarkerArray
except ImportError as error:
    unavailable(
        f"needs ROS 2 and the built messages, which 'make test' has on Linux x86_64: {error}"
    )

NODE = [sys.executable, "-m", "face_perception.ros"]
CAMERA = [sys.executable, "-c", "from face_perception.ros.main import camera_main; camera_main()"]
LARGE_FRAMES = {
    f"{name}_DEFAULT_PROFILES_FILE": str(ROOT / "config/large_frames.xml")
    for name in ("FASTRTPS", "FASTDDS")
}
TOPICS = {
    "faces": FaceArray,
    "faces/names": String,
    "faces/crops": FaceCropArray,
    "faces/aligned": Image,
    "faces/events": FaceEvent,
    "faces/debug_image": Image,
    "faces/markers": MarkerArray,
    "faces/detections": Detection2DArray,
    "people": PresenceArray,
    "people/events": PresenceEvent,
    "/tf": TFMessage,
    "/humans/faces/tracked": IdsList,
    "/humans/candidate_matches": IdsMatch,
    "/diagnostics": DiagnosticArray,
}
SERVICES = {
    "list_people": srv.ListPeople,
    "rename": srv.Rename,
    "forget": srv.Forget,
    "identify": srv.Identify,
    "enroll_photos": srv.EnrollPhotos,
    "change_state": ChangeState,
    "get_state": GetState,
    "describe_parameters": DescribeParameters,
    "get_parameters": GetParameters,
    "set_parameters": SetParameters,
}
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
FOCAL_PX, CENTRE_PX = 500.0, (319.5, 239.5)
RATE_HZ = 30
PATIENCE_S = 60
_ROOMS = itertools.count()


def keep_to_this_host():
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)


keep_to_this_host()


def installed(path):
    """A file of the built workspace."""
    prefixes = map(Path, os.environ["AMENT_PREFIX_PATH"].split(os.pathsep))
    return next(prefix / path for prefix in prefixes if (prefix / path).exists())


def without_package(name):
    paths = [path for path in sys.path if f"/install/{name}/" not in path]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def cpu_seconds(pid):
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def memory_mb(pid, field):
    """VmRSS is the memory in use now, and VmHWM its peak."""
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024


@contextmanager
def running_node(log, *ros_arguments, command=NODE, stop=signal.SIGINT, **options):
    """Keywords that are not Popen's are parameters."""
    popen = {key: options.pop(key) for key in ("env", "cwd") if key in options}
    parameters = [word for item in options.items() for word in ("-p", "{}:={}".format(*item))]
    with log.open("w") as file:
        arguments = [*command, "--ros-args", *map(str, ros_arguments), *parameters]
        process = subprocess.Popen(arguments, stdout=file, stderr=file, **popen)
    try:
        yield process
        process.send_signal(stop)
        assert process.wait(30) == 0, log.read_text()
        assert "Traceback" not in log.read_text()
    finally:
        process.kill()
        process.wait()
        print(log.read_text())


@contextmanager
def node_and_peer(folder, *ros_arguments, topics=(), **options):
    """A node that knows Ada, and a peer that has its `log`, `gallery` and `process`.

    A start takes seconds, so the tests of a file share one. It has a namespace of its own.
    """
    gallery, log, namespace = folder / "people.db", folder / "node.log", f"room_{next(_ROOMS)}"
    if "gallery_server" not in options:
        with Gallery(gallery) as people:
            Pipeline(people).enroll("Ada", [ADA])
    options.setdefault("search_interval_s", 0)  # so that a face is found in its first frame
    arguments = ["-r", f"__ns:=/{namespace}", *ros_arguments]
    with (
        running_node(log, *arguments, gallery=gallery, **options) as process,
        closing(Peer(["faces", "/diagnostics", *topics], namespace)) as peer,
    ):
        for service in (*SERVICES, "enroll"):
            peer.client(service)  # now, so that the node has long known it when it must answer
        peer.log, peer.gallery, peer.process = log, gallery, process
        peer.wait_until(lambda: process.poll() is not None or "ready on" in log.read_text())
        assert process.poll() is None
        yield peer


def failed_start(command, *parameters, **options):
    """The last line that a node prints as it refuses to start."""
    arguments = [word for parameter in parameters for word in ("-p", parameter)]
    done = subprocess.run(
        [*command, "--ros-args", *arguments], capture_output=True, text=True, timeout=60, **options
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr.splitlines()[-1]


def stamped(image, number):
    image.header.frame_id = f"frame {number}"
    image.header.stamp.sec, image.header.stamp.nanosec = divmod(number * 10**9 // RATE_HZ, 10**9)
    return image


def image_message(pixels, number=0, encoding="bgr8"):
    """Frame 0 has no stamp."""
    (height, width), data = pixels.shape[:2], array.array("B", pixels.tobytes())
    image = Image(height=height, width=width, encoding=encoding, step=pixels[0].nbytes, data=data)
    return stamped(image, number)


def compressed(pixels, extension=".jpg", label="jpeg"):
    data = pixels if isinstance(pixels, bytes) else cv2.imencode(extension, pixels)[1].tobytes()
    return CompressedImage(format=label, data=array.array("B", data))


def camera_info(**fields):
    """Of a 640x480 camera with no distortion."""
    k = [FOCAL_PX, 0.0, CENTRE_PX[0], 0.0, FOCAL_PX, CENTRE_PX[1], 0.0, 0.0, 1.0]
    return CameraInfo(**{"width": 640, "height": 480, "k": k} | fields)


class Peer:
    """Its camera has a clock of its own, `number`, so that a test need not wait for seconds."""

    def __init__(self, topics=("faces",), namespace="", camera=True):
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context)
        # With the default profile, a frame that is lost may be sent again only seconds later.
        with mock.patch.dict(os.environ, LARGE_FRAMES):
            self.node = rclpy.create_node(
                "peer", namespace=namespace, context=self.context, start_parameter_services=False
            )
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.heard, self.camera, self.depth_camera, self.number = defaultdict(list), None, None, 0
        self._clients = {}
        self.listen(*topics)
        if camera:
            self.start_camera(reliable=True)

    def close(self):
        self.executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def listen(self, *topics, kind=None, callback=None, qos=200):
        return [
            self.node.create_subscription(
                kind or TOPICS[topic], topic, callback or self.heard[topic].append, qos
            )
            for topic in topics
        ]

    @contextmanager
    def listening(self, *topics, **options):
        subscriptions = self.listen(*topics, **options)
        yield
        for subscription in subscriptions:
            self.node.destroy_subscription(subscription)

    def start_camera(self, reliable=True, kind=Image, topic="image"):
        self.stop_camera()
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        profile = QoSProfile(depth=5, reliability=reliability)
        self.camera = self.node.create_publisher(kind, topic, profile)

    def stop_camera(self):
        if self.camera:
            self.node.destroy_publisher(self.camera)
        self.camera = None

    def calibrate(self, info=None):
        """Once, latched. Returns when faces have a position."""
        self.infos = self.node.create_publisher(CameraInfo, "camera_info", LATCHED)
        self.infos.publish(info or camera_info())
        self.wait_until(lambda: self.faces(scene(ADA))[0].has_position)

    def spin(self, seconds, until=lambda: False):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and not until():
            self.executor.spin_once(left)

    def send_until(self, image, condition, interval_s=0.05):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, "the node did not do what was expected"
            if image is not None:
                self.camera.publish(image)
            self.spin(interval_s)
        return result

    def wait_until(self, condition):
        return self.send_until(None, condition, 0.02)

    def answers(self, image, topics=("faces",), depth=None):
        """Send it as the next frame, and return each topic's answer to it."""
        self.number += 1
        image = stamped(image if hasattr(image, "header") else image_message(image), self.number)
        counts = [len(self.heard[topic]) for topic in topics]

        def answered():
            latest = [self.heard[t][count:][-1:] for t, count in zip(topics, counts, strict=True)]
            return all(
                one and getattr(one[0], "header", image.header) == image.header for one in latest
            )

        deadline = time.monotonic() + PATIENCE_S
        while not answered():  # again, since the node may not have found this peer yet
            assert time.monotonic() < deadline, f"no answer on {topics}"
            if depth:
                self.depth_camera.publish(stamped(depth, self.number))
            self.camera.publish(image)
            self.spin(0.25, answered)
        return [self.heard[topic][-1] for topic in topics]

    def faces(self, image, **options):
        return self.answers(image, **options)[0].faces

    def names(self, image):
        return sorted(face.name for face in self.faces(image) if face.name)

    def play(self, film, seconds, **options):
        """`film` gives the frame at a time. Returns the faces of the last frame."""
        for _ in range(round(seconds * RATE_HZ / 3)):
            self.number += 2  # every third frame, for speed
            faces = self.faces(film(self.number / RATE_HZ), **options)
        return faces

    def wait_in_empty_room(self, seconds):
        self.faces(scene())
        self.number += round(seconds * RATE_HZ)
        self.faces(scene())

    def forget(self):
        for messages in self.heard.values():
            messages.clear()

    def stream(self, frames):
        """At a camera's pace, numbered from 1. Returns when the last has been answered."""
        start = time.monotonic()
        for number, bgr in enumerate(frames, 1):
            self.camera.publish(image := image_message(bgr, number))
            self.spin(start + number / RATE_HZ - time.monotonic())
        self.wait_until(lambda: any(m.header == image.header for m in self.heard["faces"][-1:]))

    def reports(self):
        """The diagnostics of the node in this namespace: values, level and message."""
        name = f"{self.node.get_namespace().rstrip('/')}/face_perception"
        return [
            {value.key: value.value for value in status.values}
            | {"level": ord(status.level), "message": status.message}
            for report in self.heard["/diagnostics"]
            for status in report.status
            if status.hardware_id == name
        ]

    def reported(self, text, image=None):
        """The next report whose message holds the text, while the image is sent."""
        self.heard["/diagnostics"].clear()

        def found():
            return [report for report in self.reports() if text in report["message"]]

        return self.send_until(image, found, 0.2)[0]  # slowly, so that a busy node drops none

    def result(self, future, image=None):
        self.spin(0.05, future.done)
        self.send_until(image, future.done, 0.01)
        return future.result()

    def client(self, service, node="face_perception"):
        name = f"{node}/{service}"
        if name not in self._clients:
            client = (
                ActionClient(self.node, Enroll, name)
                if service == "enroll"
                else self.node.create_client(SERVICES[service], name)
            )
            self._clients[name] = client, time.monotonic()
        return self._clients[name]

    def ready_client(self, *name):
        client, made_s = self.client(*name)
        self.wait_until(getattr(client, "service_is_ready", None) or client.server_is_ready)
        self.spin(made_s + 0.5 - time.monotonic())  # a server drops its answer to an unknown client
        return client

    def ask(self, service, node="face_perception", **request):
        """The future of a service's answer."""
        return self.ready_client(service, node).call_async(SERVICES[service].Request(**request))

    def call(self, service, **request):
        return self.result(self.ask(service, **request))

    def set(self, name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self.call("set_parameters", parameters=[parameter]).results[0]

    def get(self, name, node="face_perception"):
        return parameter_value_to_python(
            self.call("get_parameters", node=node, names=[name]).values[0]
        )

    def change_state(self, *names):
        """Whether all of the transitions succeed."""
        transitions = [Transition(id=getattr(Transition, f"TRANSITION_{name}")) for name in names]
        return all(self.call("change_state", transition=one).success for one in transitions)

    def state(self):
        return self.call("get_state").current_state.label

    def start_enrollment(self, **goal):
        """The goal's handle. Feedback gathers in `heard`."""

        def note(message):
            self.heard["feedback"].append(message.feedback)

        return self.result(self.ready_client("enroll").send_goal_async(Enroll.Goal(**goal), note))

    def finish(self, goal, bgr):
        """Show the picture until the goal ends. Returns its status and result."""
        future = goal.get_result_async()
        self.wait_until(lambda: future.done() or not [self.faces(bgr) for _ in range(5)])
        return future.result()

    def enroll(self, bgr, **goal):
        return self.finish(self.start_enrollment(**goal), bgr).result
