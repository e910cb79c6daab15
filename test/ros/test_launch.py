"""The installed launch files, read with stand-ins for `launch`, which has no wheels.

The processes that they describe are then really started.
"""

import os
import runpy
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import Peer, installed, running_node
from support import ADA, readme_commands, scene, write_video

SHARE = "share/face_perception"


@pytest.fixture
def launch_nodes(monkeypatch):
    """A launch file's nodes, with each substitution replaced by its text."""

    def nodes_of(file, **given):
        nodes, declared = [], set()

        def declare(name, default_value, description):
            declared.add(name)
            given.setdefault(name, default_value)

        def read(path):
            runpy.run_path(str(path))["generate_launch_description"]()

        context = SimpleNamespace(launch_configurations=given)
        everything = SimpleNamespace(
            DeclareLaunchArgument=declare,
            FindPackageShare=lambda _: installed(SHARE),
            IncludeLaunchDescription=read,
            LaunchConfiguration=lambda name: lambda: given[name],
            LaunchContext=None,
            LaunchDescription=list,
            Node=type("Node", (), {"__init__": lambda _, **node: nodes.append(node)}),
            OpaqueFunction=lambda function: function(context),
            ParameterValue=lambda value, value_type: value,
            PathJoinSubstitution=lambda parts: str(Path(*parts)),
            PythonLaunchDescriptionSource=str,
        )
        for module in (
            *("launch", "launch.actions", "launch.launch_description_sources"),
            *("launch.substitutions", "launch_ros", "launch_ros.actions"),
            *("launch_ros.parameter_descriptions", "launch_ros.substitutions"),
        ):
            monkeypatch.setitem(sys.modules, module, everything)
        read(installed(f"{SHARE}/launch/{file}"))
        assert set(given) == declared
        return nodes

    return nodes_of


def text(value):
    return value() if callable(value) else value


def started(node, folder):
    arguments = ["-r", f"__ns:=/{text(node['namespace'])}", "-r", f"__node:={node['name']}"]
    for old, new in node["remappings"]:
        arguments += ["-r", f"{old}:={text(new)}"]
    values = {}
    for entry in node["parameters"]:
        if isinstance(entry, dict):
            values |= {name: text(value) for name, value in entry.items()}
        else:
            arguments += ["--params-file", entry]
    command = [installed(f"lib/{node['package']}/{node['executable']}")]
    environment = os.environ | node.get("additional_env", {})
    log = folder / f"{node['name']}.log"
    return running_node(log, *arguments, command=command, env=environment, **values)


def test_the_node_alone_leaves_its_settings_to_the_parameter_file(launch_nodes):
    [node] = launch_nodes("face_perception.launch.py")
    assert node["parameters"] == [str(installed(f"{SHARE}/config/face_perception.yaml"))]


def test_the_camera_and_the_node(launch_nodes, gallery_path, tmp_path):
    nodes = launch_nodes(
        "camera.launch.py",
        source=write_video(tmp_path / "hall.avi", [scene(ADA)] * 10),
        field_of_view_deg="60",
        namespace="head",
        image="eye/image_raw",
        gallery=gallery_path,
        allow_gallery_edits="true",
        depth="eye/range",
        publish_tf="true",
    )
    [profile] = {path for node in nodes for path in node.get("additional_env", {}).values()}
    assert "segment_size" in Path(profile).read_text()
    with ExitStack() as stack:
        peer = stack.enter_context(closing(Peer(["faces", "/tf"], namespace="head", camera=False)))
        for node in nodes:
            stack.enter_context(started(node, tmp_path))
        peer.wait_until(lambda: any(f.has_position for m in peer.heard["faces"] for f in m.faces))
        assert peer.heard["faces"][-1].faces[0].name == "Ada"
        assert peer.get("allow_gallery_edits") is True
        assert peer.node.count_subscribers("/head/eye/range") == 1
        [head, _] = peer.wait_until(lambda: peer.heard["/tf"])[0].transforms
        assert head.header.frame_id == "camera"
    assert "XMLPARSER" not in (tmp_path / "camera.log").read_text()


@pytest.mark.parametrize("words", readme_commands("ros2"), ids=" ".join)
def test_the_readmes_launch_lines(launch_nodes, words):
    _, package, file, *arguments = words
    nodes = launch_nodes(file, **dict(argument.split(":=") for argument in arguments))
    assert {node["package"] for node in nodes} == {package}
