"""Options that several commands share."""

import functools
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click

from face_perception.settings import Settings

Command = Callable[..., None]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
PATH = click.Path(path_type=Path, readable=False)

data_option = click.option(
    "--data",
    type=EXISTING_FOLDER,
    envvar="FACE_PERCEPTION_DATA",
    show_envvar=True,
    required=True,
    help="The folder that holds train/ and test/.",
)
seed_option = click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
crops_option = click.option("--crops", type=FOLDER, help="Save the aligned crops in this folder.")


def with_settings(*uses: str) -> Callable[[Command], Command]:
    """Give a command `--config` and the flags of these kinds of setting, and pass it `settings`."""
    flags = [setting for setting in fields(Settings) if setting.metadata["use"] in uses]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(config: Path | None, **arguments: Any) -> None:
            given = {flag.name: arguments.pop(flag.name) for flag in flags}
            overrides = {name: value for name, value in given.items() if value is not None}
            settings = Settings.from_file(config) if config else Settings()
            command(settings=replace(settings, **overrides), **arguments)

        decorated: Command = run
        for flag in reversed(flags):
            default = f"  [default: {flag.default}]" if flag.default != "" else ""
            decorated = click.option(
                f"--{flag.name.replace('_', '-')}",
                type=type(flag.default),
                help=flag.metadata["help"] + default,
            )(decorated)
        help_text = "A YAML file of settings, such as the node's. Flags override it."
        return click.option("--config", type=FILE, help=help_text)(decorated)

    return decorate


def playback_options(command: Command) -> Command:
    options = (
        click.option("--no-window", is_flag=True, help="Open no window."),
        click.option("--fullscreen", is_flag=True, help="Fill the screen with the window."),
        click.option(
            "--mirror/--no-mirror", default=None, help="Mirror the window.  [default: for a webcam]"
        ),
        json_option,
        click.option("--record", type=FILE, help="Write the annotated video to this file."),
        click.option("--overwrite", is_flag=True, help="Let --record replace a file."),
        crops_option,
    )
    for option in reversed(options):
        command = option(command)
    return command
