"""One contestant, in a process of its own. It answers each line of JSON from side_by_side.py.

Usage: python contestant.py NAME SCENES PEER_MODELS
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from peers import PEERS, SFACE_FILE, Peer, YunetSface

# From a frame and its time stamp, to the box of each face.
Process = Callable[[np.ndarray, float], list]


def ours(name: str, people: list, models: Path) -> Process:
    from face_perception import Pipeline, Settings
    from face_perception.threads import use_one_core

    call, _, recognizer = name.partition(":")
    settings = Settings(recognizer=recognizer or "hog-bow", model=models / SFACE_FILE)
    pipeline = Pipeline(settings=settings)
    use_one_core()
    for number, own in enumerate(people):
        pipeline.enroll(str(number), own)
    if call == "track":
        return lambda bgr, stamp_s: [face.box for face in pipeline.track(bgr, stamp_s)]
    return lambda bgr, _: [face.box for face in pipeline.identify(bgr)]


def timed(process: Process, frames: list[tuple[str, float]]) -> dict:
    """Each frame is a file and a time stamp."""
    times_ms, boxes = [], []
    for path, stamp_s in frames:
        bgr = cv2.imread(path)
        began_s = time.perf_counter()
        boxes.append(process(bgr, stamp_s))
        times_ms.append(1000 * (time.perf_counter() - began_s))
    boxes = [[list(map(float, box)) for box in own] for own in boxes]
    return {"times_ms": times_ms, "boxes": boxes, "memory_mb": peak_memory_mb()}


def peak_memory_mb() -> float:
    """Not from getrusage, which starts from the parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def main(name: str, scenes: Path, models: Path) -> None:
    cv2.setNumThreads(1)
    people = [[cv2.imread(str(p)) for p in sorted(d.iterdir())] for d in scenes.glob("people/*")]
    peer: Peer | None = PEERS[name](models) if name in PEERS else None
    if peer:
        peer.enroll(people)
    process = peer.process if peer else ours(name, people, models)
    print(json.dumps(peer and peer.title), flush=True)
    for line in sys.stdin:
        frames, boxes_to_find = json.loads(line)
        if boxes_to_find is None:
            answer = timed(process, frames)
        elif isinstance(peer, YunetSface):
            answer = {"width": peer.fit([cv2.imread(path) for path, _ in frames], boxes_to_find)}
        else:
            answer = {}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
