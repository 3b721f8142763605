"""FBX, ASCII or binary, by way of `fbx_child.py`."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Timer
from typing import IO, Any

import numpy as np

from locate_core.errors import InputError
from locate_core.motion.cleanup.conventions import Axis
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.formats.rates import rate_of_keys
from locate_core.motion.formats.scene import PARTS, Channel, SceneNode, choice_doubts, scene_rig
from locate_core.motion.limits import check_nodes, check_rate, check_size
from locate_core.motion.rigs.rig import Rig

_CHILD = Path(__file__).with_name("fbx_child.py")
_AXES: dict[int, Axis] = {0: "x", 1: "-x", 2: "y", 3: "-y", 4: "z", 5: "-z"}
_PATIENCE_S, _PATIENCE_S_PER_MB = 15, 2
_CRASHED = "is damaged: the FBX reader crashed on it, or took too long"


def read(path: Path, options: ReadOptions) -> Rig:
    with _child(path) as (requests, answers):
        about = json.loads(answers.readline() or json.dumps({"error": _CRASHED}))
        if "error" in about:
            raise InputError(about["error"])
        start_s, fps, frames = _clock(about)
        check_nodes(len(about["moving"]))
        requests.write(json.dumps([start_s, fps, frames]).encode() + b"\n")
        requests.flush()
        scene = [
            SceneNode(name, up, np.array(rest), *kind) for name, up, rest, *kind in about["nodes"]
        ]
        times_s = np.arange(frames) / fps
        for node in about["moving"]:
            data = answers.read(frames * 40)
            if len(data) < frames * 40:
                raise InputError(_CRASHED)
            numbers = np.frombuffer(data, np.float32).reshape(frames, 10)
            scene[node].tracks = {
                name: Channel(times_s, numbers[:, part]) for name, part in PARTS.items()
            }
    return replace(
        scene_rig(scene, 0, times_s[-1], fps),
        up=_AXES.get(about["up"], "y"),
        states_up=about["up"] in _AXES,
        metres_per_unit=about["metres_per_unit"],
        doubts=choice_doubts(about["name"], about["takes"]),
    )


def _clock(about: dict[str, Any]) -> tuple[float, float, int]:
    """The keyed part of what the take plays. Captures often have more keys than scene frames."""
    (start_s, end_s), (first_s, last_s) = about["played_s"], about["keyed_s"]
    if max(start_s, first_s) < min(end_s, last_s):
        first_s, last_s = max(start_s, first_s), min(end_s, last_s)
    fps = rate_of_keys(np.array(about["keys_s"] or [0.0]), round(about["fps"], 3))
    check_rate(fps)
    check_size(max(last_s - first_s, 0) * fps, 10 * len(about["moving"]))
    return first_s, fps, round(max(last_s - first_s, 0) * fps) + 1


@contextmanager
def _child(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Not `multiprocessing`: its daemonic workers may have no children, and forks break Qt."""
    size = path.stat().st_size
    child = subprocess.Popen(
        [sys.executable, "-P", _CHILD],  # -P keeps this folder's modules off its path
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert child.stdin and child.stdout
    watchdog = Timer(_PATIENCE_S + _PATIENCE_S_PER_MB * size / 2**20, child.kill)
    watchdog.start()
    try:
        with path.open("rb") as file:
            child.stdin.write(b"%d\n" % size)
            shutil.copyfileobj(file, child.stdin)
            child.stdin.flush()
        yield child.stdin, child.stdout
    except (BrokenPipeError, json.JSONDecodeError) as error:
        raise InputError(_CRASHED) from error
    finally:
        watchdog.cancel()
        child.kill()
        with suppress(OSError), child:  # closes the pipes, and waits
            watchdog.join()
