"""Times us beside the peers: each in a process of its own, on one core, with the same frames."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

from peers import PEERS, SFACE_FILE, YUNET_FILE
from scenes import EMPTY, PHOTO, VIDEO
from tables import print_table, text

from face_perception.recognition.methods.sface import replace_prelus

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


def measure(scenes: Path, peer_python: str, models: Path, without: Collection[str]) -> None:
    results, titles = {}, {}

    def run(name: str, title: str = "", key: str = "", models: Path = models, **env: str) -> None:
        python, core = (
            peer_python if name in PEERS else sys.executable,
            max(os.sched_getaffinity(0)),
        )
        script = [python, Path(__file__).with_name("contestant.py"), name, scenes, models]
        command = ["taskset", "-c", str(core), *script]
        done = json.loads(subprocess.check_output(command, env=os.environ | env))
        results[key or name], titles[key or name] = done["scenes"], title or done["title"]

    run("identify", "`identify`")
    (scenes / "ours.json").write_text(json.dumps(results["identify"]))
    run("track", "`track`")
    if "sface" not in without:
        run("track:sface", "`track` with `sface`")
    for name in PEERS:
        if name not in without:
            run(name)
    if "avx2" not in without and has_avx512():
        for call in ("identify", "track"):
            run(call, f"`{call}`, AVX2 alone", f"{call} avx2", **AVX2_ALONE)
    if "rewritten" not in without:
        folder = rewritten_models(models, scenes / "rewritten")
        for name in ("yunet", "tracking"):
            run(name, f"{titles[name]}, rewritten", f"{name} rewritten", folder)
    print_summary(results, titles)
    print_photos(results, titles)
    print_video(results, titles)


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
