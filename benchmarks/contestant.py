"""Times one contestant on the scenes that run.py wrote, in a process of its own. Prints JSON.

Usage: python contestant.py NAME SCENES PEER_MODELS
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from peers import PEERS

PHOTOS_A_GRID_SCENE = 12
stage_s: dict[str, float] = defaultdict(float)


def clocked(stage: str, function: Callable) -> Callable:
    def call(*arguments: object) -> object:
        start = time.perf_counter()
        result = function(*arguments)
        stage_s[stage] += time.perf_counter() - start
        return result

    return call


def peer(name: str, people: list, models: Path) -> tuple[str, Callable]:
    method = PEERS[name](models)
    method.enroll(people)
    find, recognise = clocked("detect", method.find), clocked("recognise", method.name)
    return method.title, lambda bgr, _: [recognise(bgr, face) for face in find(bgr)]


def ours(name: str, people: list, models: Path) -> tuple[str, Callable]:
    from face_perception import Pipeline, Settings
    from face_perception.alignment.aligner import Aligner
    from face_perception.detection import detector
    from face_perception.detection.scout import Scout

    call, _, recognizer = name.partition(":")
    model = models / "face_recognition_sface_2021dec_int8bq.onnx"
    pipeline = Pipeline(settings=Settings(recognizer=recognizer or "hog-bow", model=model))
    for number, own in enumerate(people):
        pipeline.enroll(str(number), own)
    for stage, owner, attribute in (
        ("scout", detector, "Levels"),
        ("scout", Scout, "hints"),
        ("cascade", detector, "confirm"),
        ("align", Aligner, "align"),
        ("follow", Aligner, "follow"),
        ("recognise", pipeline.index.recognizer, "embed"),
    ):
        setattr(owner, attribute, clocked(stage, getattr(owner, attribute)))
    title = f"`{call}`{recognizer and f' with `{recognizer}`'}"
    return title, pipeline.track if call == "track" else lambda bgr, _: pipeline.identify(bgr)


def main(name: str, scenes: Path, models: Path) -> None:
    cv2.setNumThreads(1)
    people = [[cv2.imread(str(p)) for p in sorted(d.iterdir())] for d in scenes.glob("people/*")]
    title, process = (peer if name in PEERS else ours)(name, people, models)
    results, is_video = {}, name.startswith("track")
    for scene in json.loads((scenes / "scenes.json").read_text()):
        paths = sorted((scenes / scene["folder"]).iterdir())
        if not scene["video"] and is_video:
            continue
        if not is_video:
            paths = paths[:: len(paths) // (PHOTOS_A_GRID_SCENE if scene["grid"] else 120) or 1]
        stage_s.clear()
        times_ms, faces = [], 0
        for number, path in enumerate(paths):
            bgr = cv2.imread(str(path))
            start = time.perf_counter()
            faces += len(process(bgr, number / 30))
            times_ms.append(1000 * (time.perf_counter() - start))
        results[scene["title"]] = {
            "mean": np.mean(times_ms),
            "p50": np.percentile(times_ms, 50),
            "p99": np.percentile(times_ms, 99),
            "faces": faces / len(paths),
            "stages": {stage: 1000 * total / len(paths) for stage, total in stage_s.items()},
            "memory_mb": peak_memory_mb(),
        }
    print(json.dumps({"title": title, "scenes": results}))


def peak_memory_mb() -> float:
    """Not from getrusage, which starts from the parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
