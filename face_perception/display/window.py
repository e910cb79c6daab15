"""The live window, on SDL. OpenCV's own drops keys, and knows no capitals or other scripts."""

import locale
import os
from enum import Enum, auto
from typing import NamedTuple

from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import ColorImage

TITLE = "face_perception"
_SMALLEST_WIDTH, _LARGEST = 640, (1280, 800)
_SCREENLESS_DRIVERS = ("offscreen", "dummy", "evdev", "kmsdrm")


class Key(Enum):
    """The keys that type no letter."""

    ENTER = auto()
    ESCAPE = auto()
    BACKSPACE = auto()
    CLOSE = auto()  # the window's own button


class Click(NamedTuple):
    """Of the left mouse button, in the window's pixels."""

    x: int
    y: int


class NoWindowError(FacePerceptionError):
    """This computer cannot show a window."""


class Window:
    """Shows pictures, and reports what the user types and clicks."""

    def __init__(self, fullscreen: bool = False) -> None:
        self._fullscreen = fullscreen
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would land among the JSON
        os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")  # the first click counts too
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        try:
            import pygame
        except ImportError as error:
            raise NoWindowError("pygame is not installed") from error
        self._sdl = pygame
        try:
            pygame.display.init()
            if pygame.display.get_driver().lower() in _SCREENLESS_DRIVERS:
                raise pygame.error("no desktop")
        except pygame.error as error:
            pygame.display.quit()
            raise NoWindowError("there is no display") from error
        self._keys = {
            pygame.K_RETURN: Key.ENTER,
            pygame.K_KP_ENTER: Key.ENTER,
            pygame.K_ESCAPE: Key.ESCAPE,
            pygame.K_BACKSPACE: Key.BACKSPACE,
        }

    def size_for(self, width: int, height: int) -> tuple[int, int]:
        """The window's size. The first picture opens it, and then the user may change it."""
        surface = self._sdl.display.get_surface()
        if surface is None:
            scale = min(max(1, _SMALLEST_WIDTH / width), _LARGEST[0] / width, _LARGEST[1] / height)
            size = max(1, round(width * scale)), max(1, round(height * scale))
            if self._fullscreen:
                surface = self._sdl.display.set_mode((0, 0), self._sdl.FULLSCREEN)
            else:
                surface = self._sdl.display.set_mode(size, self._sdl.RESIZABLE)
            self._set_title()
        return surface.get_size()

    def _set_title(self) -> None:
        """In a UTF-8 locale SDL gives X11 a title that tools such as xdotool cannot read."""
        before = locale.setlocale(locale.LC_CTYPE)
        locale.setlocale(locale.LC_CTYPE, "C")
        self._sdl.display.set_caption(TITLE)
        locale.setlocale(locale.LC_CTYPE, before)

    def show(self, bgr: ColorImage) -> None:
        if surface := self._sdl.display.get_surface():
            picture = self._sdl.image.frombuffer(bgr.data, bgr.shape[1::-1], "BGR")
            surface.blit(picture, (0, 0))
            self._sdl.display.flip()

    def events(self) -> list[Key | Click | str]:
        """Since the last call. Letters come as the user's keyboard or input method made them."""
        events: list[Key | Click | str] = []
        for event in self._sdl.event.get():
            if event.type == self._sdl.QUIT:
                events.append(Key.CLOSE)
            elif event.type == self._sdl.TEXTINPUT:
                events += event.text
            elif event.type == self._sdl.KEYDOWN and event.key in self._keys:
                events.append(self._keys[event.key])
            elif event.type == self._sdl.MOUSEBUTTONDOWN and event.button == self._sdl.BUTTON_LEFT:
                events.append(Click(*event.pos))
        return events

    def close(self) -> None:
        self._sdl.display.quit()
