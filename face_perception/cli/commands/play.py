"""The `demo` and `run` commands: arguments and help."""

import sys
from typing import Any

import click

from face_perception.cli.options import playback_options, with_settings
from face_perception.settings import Settings


@click.command()
@playback_options
@with_settings("method", "photos", "crops", "video")
def demo(settings: Settings, **outputs: Any) -> None:
    """Show the pipeline on two animated portraits. Needs no camera or gallery."""
    from face_perception.cli.playback import Outputs, play_demo

    sys.exit(play_demo(settings, Outputs(**outputs)))


@click.command()
@click.argument("source", default="0")
@click.option("--temporary", is_flag=True, help="Keep nobody who is enrolled during this run.")
@playback_options
@with_settings("gallery", "method", "photos", "crops", "video")
def run(source: str, temporary: bool, settings: Settings, **outputs: Any) -> None:
    """Name the faces in SOURCE: a camera's number (default 0), a video file or a stream URL."""
    from face_perception.cli.playback import Outputs, play_source

    sys.exit(play_source(source, settings, Outputs(**outputs), temporary))
