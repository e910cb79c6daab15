"""Times us beside the peers: each in a process of its own, on one core, with the same frames."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from peers import PEERS, SFACE_FILE, YUNET_FILE
from scenes import EMPTY, PHOTO, VIDEO
from tables import print_table, text

from face_perception.recognition.methods.sface import replace_prelus

FRAMES_A_SECOND, TURNS = 30, 4
OPTIONAL = ("haar", "dlib", "sface", "avx2", "rewritten")
# These keep our kernels, OpenCV and OpenBLAS from AVX-512. The peers keep all that there is.
AVX2_ALONE = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma",
    "OPENCV_CPU_DISABLE": "AVX512-SKX,AVX512-ICL",
    "OPENBLAS_CORETYPE": "Haswell",
}


def has_avx512() -> bool:
    return "avx512f" in Path("/proc/cpuinfo").read_text()


class Contestant:
    """A process that waits for its turn."""

    def __init__(self, process: subprocess.Popen, is_tracking: bool) -> None:
        self._process, self.is_tracking = process, is_tracking
        self.title = json.loads(process.stdout.readline())

    def ask(self, frames: list[tuple[str, float]], boxes_to_find: list | None = None) -> dict:
        """The frames' times; or with boxes, the input width at which YuNet finds them."""
        print(json.dumps([frames, boxes_to_find]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def measure(scenes: Path, peer_python: str, models: Path, without: Collection[str]) -> None:
    contestants, titles, running = {}, {}, ExitStack()

    def start(name: str, title: str = "", key: str = "", models: Path = models, **env: str) -> None:
        python, core = (
            peer_python if name in PEERS else sys.executable,
            max(os.sched_getaffinity(0)),
        )
        script = [python, Path(__file__).with_name("contestant.py"), name, scenes, models]
        command, pipe = ["taskset", "-c", str(core), *script], subprocess.PIPE
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=os.environ | env, text=True
        )
        contestants[key or name] = Contestant(running.enter_context(process), "track" in name)
        titles[key or name] = title or contestants[key or name].title

    with running:
        start("identify", "`identify`")
        start("track", "`track`")
        if "sface" not in without:
            start("track:sface", "`track` with `sface`")
        for name in PEERS:
            if name not in without:
                start(name)
        if "avx2" not in without and has_avx512():
            for call in ("identify", "track"):
                start(call, f"`{call}`, AVX2 alone", f"{call} avx2", **AVX2_ALONE)
        if "rewritten" not in without:
            folder = rewritten_models(models, scenes / "rewritten")
            for name in ("yunet", "tracking"):
                start(name, f"{titles[name]}, rewritten", f"{name} rewritten", folder)
        results = {key: {} for key in contestants}
        for place, scene in enumerate(json.loads((scenes / "scenes.json").read_text()), 1):
            for key, own in in_turns(contestants, scenes, scene, 1000.0 * place).items():
                results[key][scene["title"]] = own
    print_summary(results, titles)
    print_photos(results, titles)
    print_video(results, titles)


def in_turns(contestants: dict[str, Contestant], scenes: Path, scene: dict, start_s: float) -> dict:
    """Each does a part of the scene at a time, so that a slow minute of the host slows them all."""
    paths = sorted(map(str, (scenes / scene["folder"]).iterdir()))[: scene["frames"] or None]
    unlike = paths[: scene.get("repeats_from")]
    video, photos = (
        [(path, start_s + number / FRAMES_A_SECOND) for number, path in enumerate(own)]
        for own in (paths, unlike[:: len(unlike) // scene["photos"] or 1][: scene["photos"]])
    )
    playing = {
        key: one for key, one in contestants.items() if scene["frames"] or not one.is_tracking
    }
    our_boxes = contestants["identify"].ask(photos)["boxes"]
    notes = {key: one.ask(photos, our_boxes) for key, one in playing.items()}
    for one in playing.values():
        one.ask([(paths[0], start_s - 100)])  # a new frame size may cost once
    answers = {key: [] for key in playing}
    for turn, (key, one) in itertools.product(range(TURNS), playing.items()):
        frames = video if one.is_tracking else photos
        first, end = (len(frames) * edge // TURNS for edge in (turn, turn + 1))
        answers[key].append(one.ask(frames[first:end]))
    return {key: summed_up(answers[key]) | notes[key] for key in playing}


def summed_up(answers: list[dict]) -> dict:
    times_ms = np.concatenate([answer["times_ms"] for answer in answers])
    return {
        "mean": times_ms.mean(),
        "p99": np.percentile(times_ms, 99),
        "faces": np.mean([len(own) for answer in answers for own in answer["boxes"]]),
        "memory_mb": answers[-1]["memory_mb"],
    }


def rewritten_models(models: Path, folder: Path) -> Path:
    """The peers' files, with the change that makes SFace faster for us."""
    import onnx

    folder.mkdir()
    shutil.copy(models / YUNET_FILE, folder)
    network = onnx.load(models / SFACE_FILE)
    replace_prelus(network.graph)
    onnx.save(network, folder / SFACE_FILE)
    return folder


def gain(results: dict, scene: str, ours: str, *peers: str) -> float | str:
    """Over the fastest of these peers. Empty if one side was left out."""
    times = [results[peer][scene]["mean"] for peer in peers if peer in results]
    return min(times) / results[ours][scene]["mean"] if times and ours in results else ""


def print_summary(results: dict, titles: dict) -> None:
    rows = []
    for words, scene, ours, peer in (
        ("`identify`, one face, against YuNet + SFace", PHOTO, "identify", "yunet"),
        ("`track`, against YuNet + SFace on every frame", VIDEO, "track", "yunet"),
        ("`track`, against the tracking peer", VIDEO, "track", "tracking"),
        ("`track` in an empty room, against YuNet alone", EMPTY, "track", "tracking"),
        ("`track` with `sface`, against the tracking peer", VIDEO, "track:sface", "tracking"),
    ):
        if ours in results:
            times = [results[one][scene]["mean"] for one in (ours, peer)]
            pairs = (ours, peer), (ours, f"{peer} rewritten"), (f"{ours} avx2", peer)
            rows.append([words, *times, *(gain(results, scene, *pair) for pair in pairs)])
    gains = ["gain", "gain if the peer has our rewritten SFace", "gain with AVX2 alone"]
    heading = ["640x480", "ours, ms", "the peer, ms", *gains]
    columns = len(heading) - ("track avx2" not in results)
    print_table("Beside the peers", heading[:columns], [row[:columns] for row in rows])
    rows = [[titles[name], own[VIDEO]["memory_mb"]] for name, own in results.items()]
    print_table("Memory", ["on the webcam video", "peak MB"], rows)


def cell(times: dict, *keys: str) -> str:
    return f"{' / '.join(text(times[key]) for key in keys)} ({text(times['faces'])})"


def print_photos(results: dict, titles: dict) -> None:
    names = [name for name in ("identify", "yunet", "haar", "dlib") if name in results]
    rows = [
        [
            scene,
            *(cell(results[name][scene], "mean") for name in names),
            results["yunet"][scene]["width"],
            gain(results, scene, "identify", "yunet"),
            gain(results, scene, "identify", *names[1:]),
        ]
        for scene in results["identify"]
    ]
    ends = ["YuNet's input, px", "gain over YuNet + SFace", "over the fastest peer"]
    print_table("Photos", ["mean ms (faces found)", *map(titles.get, names), *ends], rows)


def print_video(results: dict, titles: dict) -> None:
    names = [name for name in ("track", "track:sface", "tracking") if name in results]
    rows = [
        [
            scene,
            *(cell(results[name][scene], "mean", "p99") for name in names),
            *(gain(results, scene, name, "tracking") for name in names[:-1]),
        ]
        for scene in results["track"]
    ]
    ends = ["gain", "gain with `sface`"][: len(names) - 1]
    print_table("Video", ["mean / p99 ms (faces found)", *map(titles.get, names), *ends], rows)
