"""Times one contestant on the scenes that run.py wrote, in a process of its own. Prints JSON.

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

FRAMES_A_SECOND = 30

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


def timed(process: Process, paths: list[Path], start_s: float) -> dict:
    process(cv2.imread(str(paths[0])), start_s - 100)  # a new frame size may cost once
    times_ms, boxes = [], []
    for number, path in enumerate(paths):
        bgr = cv2.imread(str(path))
        began_s = time.perf_counter()
        boxes.append(process(bgr, start_s + number / FRAMES_A_SECOND))
        times_ms.append(1000 * (time.perf_counter() - began_s))
    return {
        "mean": np.mean(times_ms),
        "p99": np.percentile(times_ms, 99),
        "faces": np.mean([len(own) for own in boxes]),
        "boxes": [[list(map(float, box)) for box in own] for own in boxes],
        "memory_mb": peak_memory_mb(),
    }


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
    process, results = peer.process if peer else ours(name, people, models), {}
    for place, scene in enumerate(json.loads((scenes / "scenes.json").read_text()), 1):
        paths = sorted((scenes / scene["folder"]).iterdir())
        paths = paths[: scene["frames"] or None]
        unlike = paths[: scene.get("repeats_from")]
        photos = unlike[:: len(unlike) // scene["photos"] or 1][: scene["photos"]]
        if "track" in name and not scene["frames"]:
            continue
        notes = {}
        if isinstance(peer, YunetSface):
            our_boxes = json.loads((scenes / "ours.json").read_text())[scene["title"]]["boxes"]
            notes["width"] = peer.fit([cv2.imread(str(path)) for path in photos], our_boxes)
        times = timed(process, paths if "track" in name else photos, 1000.0 * place)
        results[scene["title"]] = times | notes
    print(json.dumps({"title": peer and peer.title, "scenes": results}))


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
