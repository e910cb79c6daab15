"""The real window under Xvfb, with real key presses."""

import json
import os
import pty
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import cv2
import numpy as np
import PIL.ImageGrab
import pytest
from pictures import KNOWN, UNKNOWN, shows, where

from face_perception import Gallery
from face_perception.display.colors import ALERT_COLOR, PICKED_COLOR, RING_COLOR
from face_perception.display.window import TITLE
from support import ADA, COMMAND, GRACE, pair, unavailable, write_video

# A window manager's close button sends this message. Xvfb has no manager.
CLOSE = """
import sys
from Xlib import X, display, protocol
server = display.Display()
window = server.create_resource_object("window", int(sys.argv[1]))
data = (32, [server.intern_atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0])
kind = server.intern_atom("WM_PROTOCOLS")
window.send_event(protocol.event.ClientMessage(window=window, client_type=kind, data=data))
server.sync()
"""


class Desktop:
    def __init__(self, display, folder):
        self.display, self.folder = display, folder
        self.environment = os.environ | {"DISPLAY": display, "LC_ALL": "C.UTF-8"}

    @contextmanager
    def running(self, *arguments, terminal=None):
        command, output = [*COMMAND, *map(str, arguments)], self.folder / "output"
        with output.open("w") as file:
            options = {"env": self.environment, "cwd": self.folder, "stdout": terminal or file}
            process = subprocess.Popen(command, **options)
        try:
            self.window = self.xdotool(
                "search", "--sync", "--onlyvisible", "--name", TITLE
            ).split()[0]
            self.xdotool("windowfocus", "--sync", self.window)
            yield output
            assert process.wait(20) == 0
        finally:
            process.kill()
            process.wait()

    def xdotool(self, *words):
        return subprocess.check_output(
            ["xdotool", *words], env=self.environment, text=True, timeout=120
        )

    def type(self, text):
        self.xdotool("type", "--delay", "60", text.replace("\n", ""))
        if text.endswith("\n"):
            self.xdotool("key", "Return")

    def screen(self):
        return np.asarray(PIL.ImageGrab.grab(xdisplay=self.display))[..., ::-1]

    def wait_for(self, color):
        eventually(lambda: shows(self.screen(), color))


@pytest.fixture
def desktop(tmp_path):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        unavailable("needs Xvfb and xdotool")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        "640x480x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield Desktop(f":{server.stdout.readline().strip()}", tmp_path)
        server.terminate()


def eventually(condition):
    for _ in range(400):
        if condition():
            return
        time.sleep(0.1)
    raise AssertionError("it never came about")


def test_enrol_and_forget_by_typing_a_name(desktop, url, tmp_path):
    def enrolled():
        return [person.name for person in Gallery(tmp_path / "g.db").people()]

    with desktop.running("run", url, "--gallery", "g.db"):
        desktop.wait_for(UNKNOWN)
        desktop.type("eQuitter\n")
        desktop.wait_for(RING_COLOR)
        desktop.xdotool("key", "Escape")
        desktop.type("eO'Neil qx")
        desktop.xdotool("key", "BackSpace", "Return")
        desktop.wait_for(KNOWN)
        assert enrolled() == ["O'Neil q"]
        desktop.type("f")
        desktop.xdotool("key", "Escape")
        desktop.type("p")
        eventually(lambda: list(tmp_path.glob("snapshot_*.png")))
        assert enrolled() == ["O'Neil q"]
        desktop.type("f\n")
        desktop.wait_for(UNKNOWN)
        assert enrolled() == []
        desktop.type("q")
    [snapshot] = tmp_path.glob("snapshot_*.png")
    assert shows(cv2.imread(str(snapshot)), KNOWN)
    assert snapshot.stat().st_mode & 0o777 == 0o600


def test_mirror_pause_stages_and_closing(desktop, gallery_path, tmp_path):
    video = write_video(tmp_path / "long.avi", [pair(ADA, GRACE)] * 300, fps=4)
    with desktop.running("run", video, "--gallery", gallery_path, "--mirror", "--json") as output:
        desktop.wait_for(KNOWN)
        desktop.type(" ")
        time.sleep(1)
        plain, lines = desktop.screen(), output.read_text().splitlines()
        assert (
            where(plain[60:330], KNOWN)[:, 1].min()
            > 320
            > where(plain[60:330], UNKNOWN)[:, 1].max()
        )
        [ada] = [face for face in json.loads(lines[0])["faces"] if face["name"]]
        assert ada["box"][0] < 320
        desktop.type("s")
        eventually(lambda: np.mean(desktop.screen()[345:455] != plain[345:455]) > 0.5)
        assert where(desktop.screen()[:340], UNKNOWN)[:, 0].max() < 0.75 * 330  # it made room
        time.sleep(0.6)
        assert output.read_text().splitlines() == lines
        desktop.type(" ")
        eventually(lambda: len(output.read_text().splitlines()) > len(lines))
        subprocess.run(
            [COMMAND[0], "-c", CLOSE, desktop.window], env=desktop.environment, check=True
        )


def test_an_open_day_fills_the_screen_enrols_by_a_click_and_keeps_nobody(desktop, tmp_path):
    small = cv2.resize(pair(ADA, GRACE)[60:420], (480, 270), interpolation=cv2.INTER_AREA)
    video = write_video(tmp_path / "long.avi", [small] * 600, fps=10)
    flags = ("--temporary", "--fullscreen", "--mirror", "--gallery", "g.db")
    with desktop.running("run", video, *flags, "--json") as output:
        desktop.wait_for(UNKNOWN)
        assert "640x480" in desktop.xdotool("getwindowgeometry", desktop.window)
        desktop.xdotool("mousemove", "480", "210", "click", "1")
        eventually(lambda: len(where(desktop.screen()[100:340, 320:], PICKED_COLOR)) > 200)
        desktop.type("eAda\n")
        desktop.wait_for(KNOWN)
        desktop.type("q")
    faces = json.loads(output.read_text().splitlines()[-1])["faces"]
    assert [face["name"] for face in sorted(faces, key=lambda face: face["box"])] == ["Ada", None]
    assert not Gallery(tmp_path / "g.db").people()


def test_a_dead_stream_is_said_on_the_screen(desktop, url):
    with desktop.running("run", f"{url}/dies"):
        desktop.wait_for(ALERT_COLOR)
        assert not shows(desktop.screen(), UNKNOWN)
        assert np.median(desktop.screen()) == 0
        desktop.type("q")


@pytest.mark.slow
def test_in_a_terminal_the_demo_stays_open(desktop):
    ours, theirs = pty.openpty()
    with desktop.running("demo", "--json", terminal=theirs), os.fdopen(ours) as lines:
        os.close(theirs)
        assert any(json.loads(line)["stamp_s"] > 8.2 for line in lines)
        desktop.type("q")
        with suppress(OSError):  # reading a terminal fails once its program has ended
            lines.read()
