import json
import logging
from typing import NamedTuple

import pytest

from face_perception.cli.main import commands


class Done(NamedTuple):
    lines: list[str]  # of standard output
    said: str  # standard error and the log

    @property
    def json(self):
        return [json.loads(line) for line in self.lines]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys, caplog):
    """Runs a command in this process, in an empty folder and with an empty default gallery."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user_data"))
    caplog.set_level(logging.INFO, "face_perception")

    def run(*arguments, code=0):
        caplog.clear()
        with pytest.raises(SystemExit) as ended:
            commands([str(argument) for argument in arguments])
        output, errors = capsys.readouterr()
        assert (ended.value.code or 0) == code, errors + caplog.text
        return Done(output.splitlines(), errors + caplog.text)

    return run
