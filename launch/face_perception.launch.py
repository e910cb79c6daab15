"""Starts the node on a camera's topic."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

PACKAGE = "face_perception"
# Each of these, if given, overrides the parameter file.
OVERRIDES = {
    "gallery": (str, "The gallery file."),
    "allow_gallery_edits": (bool, "true lets anyone on the ROS network enrol, rename and forget."),
    "image_transport": (str, "raw or compressed."),
    "publish_tf": (bool, "true publishes each face's frames on /tf."),
    "publish_ros4hri": (bool, "true publishes REP-155's /humans topics, and /tf."),
}


def generate_launch_description() -> LaunchDescription:
    defaults = PathJoinSubstitution([FindPackageShare(PACKAGE), "config", f"{PACKAGE}.yaml"])
    arguments = [
        ("image", "image", "The camera's sensor_msgs/Image topic."),
        ("depth", "depth/image", "A depth topic that is registered to the image."),
        ("namespace", "", "The namespace of the node and its topics."),
        ("params_file", defaults, "A YAML file of settings."),
        *((name, "", description) for name, (_, description) in OVERRIDES.items()),
    ]
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_node)])


def _node(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    overrides = {
        name: ParameterValue(LaunchConfiguration(name), value_type=kind)
        for name, (kind, _) in OVERRIDES.items()
        if given[name]
    }
    node = Node(
        package=PACKAGE,
        executable="face_perception_node",
        name=PACKAGE,
        namespace=given["namespace"],
        parameters=[given["params_file"], *([overrides] if overrides else [])],
        remappings=[("image", given["image"]), ("depth/image", given["depth"])],
        output="screen",
    )
    return [node]
