"""A camera and a listener in this process, for a node that runs in another."""

import array
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from support import ROOT, unavailable

try:
    import rclpy
    from diagnostic_msgs.msg import DiagnosticArray
    from face_perception_msgs import srv
    from face_perception_msgs.action import Enroll
    from face_perception_msgs.msg import FaceArray, FaceCropArray, FaceEvent
    from rcl_interfaces.srv import GetParameters, SetParameters
    from rclpy.action import ActionClient
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.parameter import Parameter, parameter_value_to_python
    from rclpy.qos import QoSProfile, ReliabilityPolicy
    from sensor_msgs.msg import Image
    from std_msgs.msg import String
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
    "/diagnostics": DiagnosticArray,
}
SERVICES = {
    "list_people": srv.ListPeople,
    "rename": srv.Rename,
    "forget": srv.Forget,
    "identify": srv.Identify,
    "get_parameters": GetParameters,
    "set_parameters": SetParameters,
}
PATIENCE_S = 60


def keep_to_this_host():
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_LOCALHOST_ONLY"] = "1" if os.environ.get("ROS_DISTRO") == "humble" else "0"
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
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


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


def image_message(bgr, number=0, encoding="bgr8"):
    height, width = bgr.shape[:2]
    data = array.array("B", bgr.tobytes())
    image = Image(height=height, width=width, encoding=encoding, step=bgr[0].nbytes, data=data)
    image.header.frame_id = f"frame {number}"
    image.header.stamp.sec, image.header.stamp.nanosec = divmod(number * 33_333_333, 10**9)
    return image


class Peer:
    def __init__(self, topics=("faces", "faces/names"), namespace="", camera=True):
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context)
        self.node = rclpy.create_node("peer", namespace=namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.heard, self.camera = defaultdict(list), None
        self.listen(*topics)
        if camera:
            self.start_camera(reliable=True)

    def close(self):
        self.executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def listen(self, *topics, kind=None, callback=None):
        for topic in topics:
            take = callback or self.heard[topic].append
            self.node.create_subscription(kind or TOPICS[topic], topic, take, 200)

    def start_camera(self, reliable=True, kind=Image, topic="image"):
        if self.camera:
            self.node.destroy_publisher(self.camera)
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        profile = QoSProfile(depth=5, reliability=reliability)
        self.camera = self.node.create_publisher(kind, topic, profile)

    def spin(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.executor.spin_once(left)

    def send_until(self, image, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, "the node did not do what was expected"
            if image is not None:
                self.camera.publish(image)
            self.spin(0.05)
        return result

    def wait_until(self, condition):
        return self.send_until(None, condition)

    def answers(self, image, topics=("faces", "faces/names")):
        """The newest message on each topic, once this image has been answered on all of them."""
        self.spin(0.2)
        self.forget()
        self.send_until(image, lambda: all(self.heard[topic] for topic in topics))
        return [self.heard[topic][-1] for topic in topics]

    def forget(self):
        for messages in self.heard.values():
            messages.clear()

    def stream(self, frames, hz=30):
        start = time.monotonic()
        for number, bgr in enumerate(frames):
            self.camera.publish(image_message(bgr, number))
            self.spin(start + (number + 1) / hz - time.monotonic())
        self.spin(1)

    def health(self):
        """The latest diagnostics' values, with their level and message."""
        [status] = self.heard["/diagnostics"][-1].status if self.heard["/diagnostics"] else [None]
        values = {value.key: value.value for value in status.values} if status else {}
        return values | {
            "level": status and ord(status.level),
            "message": status.message if status else "",
        }

    def result(self, future, image=None):
        self.send_until(image, future.done)
        return future.result()

    def call(self, service, kind=None, node="face_perception", **request):
        kind = kind or SERVICES[service]
        client = self.node.create_client(kind, f"{node}/{service}")
        self.wait_until(client.service_is_ready)
        self.spin(0.1)  # for the server to discover the client as well
        return self.result(client.call_async(kind.Request(**request)))

    def set(self, name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self.call("set_parameters", parameters=[parameter]).results[0]

    def get(self, name, node="face_perception"):
        return parameter_value_to_python(
            self.call("get_parameters", node=node, names=[name]).values[0]
        )

    def start_enrollment(self, **goal):
        """The goal's handle. Feedback gathers in `heard`."""
        client = ActionClient(self.node, Enroll, "face_perception/enroll")
        self.wait_until(client.server_is_ready)
        self.spin(0.1)

        def note(message):
            self.heard["feedback"].append(message.feedback)

        return self.result(client.send_goal_async(Enroll.Goal(**goal), note))

    def enroll(self, image, **goal):
        return self.result(self.start_enrollment(**goal).get_result_async(), image).result
