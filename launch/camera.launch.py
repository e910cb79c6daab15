"""Starts a camera and the node. It takes the arguments of face_perception.launch.py too."""

import os

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

PACKAGE = "face_perception"
PARAMETERS = {
    "source": (str, "0", "A camera's number or device, a video file, or a stream's URL."),
    "field_of_view_deg": (float, "0.0", "Across the picture, for 3D positions. 0 gives none."),
}
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def generate_launch_description() -> LaunchDescription:
    share = FindPackageShare(PACKAGE)
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (_, default, description) in PARAMETERS.items()
    ]
    node = PathJoinSubstitution([share, "launch", f"{PACKAGE}.launch.py"])
    profile = PathJoinSubstitution([share, "config", "large_frames.xml"])
    # The user's own profile may be what keeps their frames off the network.
    has_profile = any(variable in os.environ for variable in PROFILE_VARIABLES)
    values = {
        name: ParameterValue(LaunchConfiguration(name), value_type=kind)
        for name, (kind, *_) in PARAMETERS.items()
    }
    camera = Node(
        package=PACKAGE,
        executable="camera_node",
        name="camera",
        namespace=LaunchConfiguration("namespace"),
        parameters=[values],
        remappings=[("image", LaunchConfiguration("image"))],
        additional_env={} if has_profile else dict.fromkeys(PROFILE_VARIABLES, profile),
        output="screen",
    )
    return LaunchDescription(
        [*declared, IncludeLaunchDescription(PythonLaunchDescriptionSource(node)), camera]
    )
