"""The real window under Xvfb, with real key presses."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import cv2
import numpy as np
import PIL.ImageGrab
import pytest

from face_perception import Gallery, Status
from face_perception.display.canvas import Canvas
from face_perception.display.colors import COLORS, RING_COLOR
from face_perception.display.drawing import annotated
from face_perception.display.text import text_tile
from face_perception.display.window import TITLE
from support import ADA, COMMAND, GRACE, pair, scene, unavailable, write_video

KNOWN, UNKNOWN = COLORS[Status.KNOWN], COLORS[Status.UNKNOWN]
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
    def running(self, *arguments):
        command, output = [*COMMAND, "run", *map(str, arguments)], self.folder / "output"
        with output.open("w") as file:
            process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=file)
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
            ["xdotool", *words], env=self.environment, text=True, timeout=30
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


def where(bgr, color):
    return np.argwhere(np.all(bgr == color, axis=2))


def shows(bgr, color):
    return len(where(bgr, color)) > 200


def test_enrol_and_forget_by_typing_a_name(desktop, url, tmp_path):
    def enrolled():
        return [person.name for person in Gallery(tmp_path / "g.db").people()]

    with desktop.running(url, "--gallery", "g.db"):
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
    assert shows(cv2.imread(str(next(tmp_path.glob("snapshot_*.png")))), KNOWN)


def test_mirror_pause_stages_and_closing(desktop, gallery_path, tmp_path):
    video = write_video(tmp_path / "long.avi", [pair(ADA, GRACE)] * 300, fps=4)
    with desktop.running(video, "--gallery", gallery_path, "--mirror", "--json") as output:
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
        time.sleep(0.6)
        assert output.read_text().splitlines() == lines
        desktop.type(" ")
        eventually(lambda: len(output.read_text().splitlines()) > len(lines))
        subprocess.run(
            [COMMAND[0], "-c", CLOSE, desktop.window], env=desktop.environment, check=True
        )


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", [False, True])
def test_points_go_where_their_pixels_do(rotate, mirror):
    frame = np.zeros((40, 60, 3), np.uint8)
    frame[6:9, 10:13] = 255
    canvas = Canvas(frame, rotate, mirror, fit=(180, 180))
    assert canvas.place([(11, 7)])[0] == pytest.approx(
        where(canvas.pixels, (255,) * 3).mean(0)[::-1], abs=0.01
    )


def test_a_box_turns_with_the_head(pipeline):
    frame = scene(ADA, degrees=42)
    [face] = pipeline.identify(frame)
    outline = where(annotated(frame, [face])[:380], KNOWN)
    assert outline[:, 1].max() - outline[:, 1].min() > 1.3 * face.box[2]


def test_names_in_other_scripts_are_drawn_as_themselves():
    letters = ["李", "明", "Ж", "é", "\U0010fffd"]
    tiles = [text_tile(letter, 20, (0, 0, 0)) for letter in letters]
    assert len({tile.tobytes() for tile in tiles}) == len(letters)
    assert np.array_equal(tiles[-1], text_tile("[10FFFD]", 20, (0, 0, 0)))
    if tiles[0].shape[1] > 40:
        unavailable("needs a font with Chinese")


def test_drawing_leaves_the_frame_alone_and_copes_with_a_long_name_at_the_edge(pipeline):
    pipeline.gallery.rename("Ada", "José " * 39)
    frame = scene(ADA, x=585, y=80)
    picture = annotated(frame, pipeline.identify(frame), "a caption")
    assert np.array_equal(frame, scene(ADA, x=585, y=80))
    assert shows(picture, KNOWN)
