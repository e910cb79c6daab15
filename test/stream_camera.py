"""An MJPEG camera, served over loopback."""

import itertools
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from support import ADA, scene

JPEGS = [cv2.imencode(".jpg", scene(ADA, degrees=k / 4))[1].tobytes() for k in range(40)]
SLOW_START_S = 1.0
_SHORT_PATHS = ("/drops", "/stalls", "/slow", "/dies")


class Camera(BaseHTTPRequestHandler):
    """After 40 frames, /drops hangs up and /stalls falls silent.

    /slow waits before it answers, and then drops. /dies drops, and answers only once.
    """

    def do_GET(self):
        self.server.requests += 1
        if self.path == "/dies" and self.server.requests > 1:
            self.send_error(503)
            return
        if self.path == "/slow":
            time.sleep(SLOW_START_S)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(ConnectionError):
            for jpeg in JPEGS if self.path in _SHORT_PATHS else itertools.cycle(JPEGS):
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                time.sleep(1 / 30)
        if self.path == "/stalls":
            self.server.finished.wait()

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.finished, server.requests = threading.Event(), 0
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://admin:s3cret@127.0.0.1:{server.server_port}"
        server.finished.set()
        server.shutdown()
