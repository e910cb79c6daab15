"""The entry point of the command line."""

import io
import logging
import signal
import sys
from typing import Any

import click

from face_perception.cli.commands.enroll import enroll
from face_perception.cli.commands.evaluate import evaluate
from face_perception.cli.commands.gallery import gallery
from face_perception.cli.commands.identify import identify
from face_perception.cli.commands.play import demo, run
from face_perception.cli.commands.train import train
from face_perception.errors import FacePerceptionError
from face_perception.runtime.process import (
    exit_promptly,
    return_photo_memory,
    silence_video_libraries,
)


class _Commands(click.Group):
    """Shows an error that the user can act on as one line, with exit code 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # the reader has had enough: click ends quietly
            raise
        except (FacePerceptionError, OSError, UnicodeError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="face_perception")
def commands() -> None:
    """Find, level and name faces in photos, videos and cameras.

    Exit codes: 0 success, 1 failure, 2 wrong usage, 3 some inputs were skipped or damaged.
    """


for command in (demo, run, identify, enroll, gallery, train, evaluate):
    commands.add_command(command)


def main() -> None:
    # Ctrl-C ends the process at once, with no traceback from an import or a compile. The gallery
    # survives that, and a command that has a recording to finish sets a handler of its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    silence_video_libraries()
    return_photo_memory()
    exit_promptly()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("face_perception").setLevel(logging.INFO)
    commands(prog_name="face-perception")
