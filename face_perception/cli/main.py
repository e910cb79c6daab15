"""The entry point of the command line."""

import io
import logging
import signal
import sys

import click

from face_perception.cli.commands.enroll import enroll
from face_perception.cli.commands.evaluate import evaluate
from face_perception.cli.commands.gallery import gallery
from face_perception.cli.commands.identify import identify
from face_perception.cli.commands.play import demo, run
from face_perception.cli.commands.train import train
from face_perception.errors import FacePerceptionError
from face_perception.runtime.process import exit_promptly, silence_video_libraries


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="face_perception")
def commands() -> None:
    """Find, level and name faces in photos, videos and cameras.

    Exit codes: 0 success, 1 failure, 2 wrong usage, 3 some inputs were skipped.
    """


for command in (demo, run, identify, enroll, gallery, train, evaluate):
    commands.add_command(command)


def main() -> None:
    # KeyboardInterrupt would break noisily into imports and compiles. The gallery survives a kill,
    # and a command that has a recording to finish sets a handler of its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    silence_video_libraries()
    exit_promptly()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("face_perception").setLevel(logging.INFO)
    try:
        commands(prog_name="face-perception")
    except (FacePerceptionError, OSError, UnicodeError) as error:
        sys.exit(f"Error: {error}")
