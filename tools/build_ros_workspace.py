"""Builds both packages and the stand-ins with colcon, on this Python's ROS wheels."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
PREFIX = Path(sys.prefix)


def point_wheels_at_this_python() -> None:
    """Their CMake files name the include folders of the machine that built them."""
    includes = f'"{sysconfig.get_path("include")};{np.get_include()}"'
    for path in (PREFIX / "share").rglob("*.cmake"):
        text, count = re.subn(r'"/opt/python/[^"]*"', includes, path.read_text())
        if count:
            path.write_text(text)


def build(workspace: Path) -> None:
    environment = os.environ | {
        "AMENT_PREFIX_PATH": str(PREFIX),
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    workspace.mkdir(parents=True, exist_ok=True)
    folders = (ROOT, ROOT / "interfaces", ROOT / "test/ros/stand_ins")
    command = ["colcon", "build", "--base-paths", *map(str, folders)]
    subprocess.run(command, cwd=workspace, env=environment, check=True)


if __name__ == "__main__":
    point_wheels_at_this_python()
    build(Path(sys.argv[1]))
