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
from locate_core.motion.formats.model import Influence, MeshPart, Model, joined_mesh, still_rig
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.formats.rates import rate_of_keys
from locate_core.motion.formats.scene import (
    PARTS,
    Channel,
    SceneNode,
    choose_animation,
    distinct,
    scene_rig,
)
from locate_core.motion.limits import check_nodes, check_rate, check_size
from locate_core.motion.rigs.rig import Rig

_CHILD = Path(__file__).with_name("fbx_child.py")
_AXES: dict[int, Axis] = {0: "x", 1: "-x", 2: "y", 3: "-y", 4: "z", 5: "-z"}
_PATIENCE_S, _PATIENCE_S_PER_MB = 15, 2
_CRASHED = "is damaged: the FBX reader crashed on it, or took too long"


def read(path: Path, options: ReadOptions) -> Rig:
    with _child(path) as (about, requests, answers):
        lengths_s = [np.ptp(take["keyed_s"]) for take in about["takes"]]
        chosen, doubts = choose_animation(_names(about), lengths_s, options.animation)
        take = about["takes"][chosen]
        start_s, fps, frames = _clock(take, about["fps"])
        check_nodes(len(take["moving"]))
        requests.write(json.dumps([chosen, start_s, fps, frames]).encode() + b"\n")
        requests.flush()
        scene, times_s = _scene(about), np.arange(frames) / fps
        for node in take["moving"]:
            data = answers.read(frames * 40)
            if len(data) < frames * 40:
                raise InputError(_CRASHED)
            numbers = np.frombuffer(data, np.float32).reshape(frames, 10)
            scene[node].tracks = {
                name: Channel(times_s, numbers[:, part]) for name, part in PARTS.items()
            }
    return replace(_in_its_axes(scene_rig(scene, 0, times_s[-1], fps), about), doubts=doubts)


def animation_names(path: Path) -> list[str]:
    with _child(path) as (about, _, _):
        return _names(about)


def read_model(path: Path) -> Model:
    with _child(path, "model") as (about, _, _):
        scene = _scene(about)
    rig = _in_its_axes(still_rig(scene), about)
    return Model(rig, joined_mesh(rig, scene, [_mesh_part(mesh) for mesh in about["meshes"]]))


def _mesh_part(mesh: dict[str, Any]) -> MeshPart:
    vertices = np.array(mesh["vertices"], np.float32).reshape(-1, 3)
    influences = [
        Influence(bone, np.array(matrix).T, np.array(indices, int), np.array(weights))
        for bone, matrix, indices, weights in mesh["clusters"]
    ]
    rigid = Influence.whole(mesh["node"], np.array(mesh["to_world"]).T, len(vertices))
    return MeshPart(vertices, np.array(mesh["faces"], int).reshape(-1, 3), influences or [rigid])


def _names(about: dict[str, Any]) -> list[str]:
    return distinct([take["name"] for take in about["takes"]])


def _scene(about: dict[str, Any]) -> list[SceneNode]:
    return [SceneNode(name, up, np.array(rest), *kind) for name, up, rest, *kind in about["nodes"]]


def _in_its_axes(rig: Rig, about: dict[str, Any]) -> Rig:
    return replace(
        rig,
        up=_AXES.get(about["up"], "y"),
        states_up=about["up"] in _AXES,
        metres_per_unit=about["metres_per_unit"],
    )


def _clock(take: dict[str, Any], scene_fps: float) -> tuple[float, float, int]:
    """The keyed part of what the take plays. Captures often have more keys than scene frames."""
    (start_s, end_s), (first_s, last_s) = take["played_s"], take["keyed_s"]
    if max(start_s, first_s) < min(end_s, last_s):
        first_s, last_s = max(start_s, first_s), min(end_s, last_s)
    fps = rate_of_keys(np.array(take["keys_s"] or [0.0]), round(scene_fps, 3))
    check_rate(fps)
    check_size(max(last_s - first_s, 0) * fps, 10 * len(take["moving"]))
    return first_s, fps, round(max(last_s - first_s, 0) * fps) + 1


@contextmanager
def _child(path: Path, *arguments: str) -> Iterator[tuple[dict[str, Any], IO[bytes], IO[bytes]]]:
    """The child's description of the file, and its input and output.

    Not `multiprocessing`: its daemonic workers may have no children, and forks break Qt.
    """
    size = path.stat().st_size
    child = subprocess.Popen(
        [sys.executable, "-P", _CHILD, *arguments],  # -P keeps this folder's modules off its path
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
        about = json.loads(child.stdout.readline() or json.dumps({"error": _CRASHED}))
        if "error" in about:
            raise InputError(about["error"])
        yield about, child.stdin, child.stdout
    except (BrokenPipeError, json.JSONDecodeError) as error:
        raise InputError(_CRASHED) from error
    finally:
        watchdog.cancel()
        child.kill()
        with suppress(OSError), child:  # closes the pipes, and waits
            watchdog.join()
