"""Runs ufbx in a process of its own, since it can crash. Only `fbx.py` starts this script.

    stdin: the file's size on a line, then the file. ufbx is given no path, so it opens nothing.
    stdout: a line of JSON that describes the scene, or has only "error".
    stdin: a line of JSON: the first time, the rate and the count of frames wanted.
    stdout: for each animated node and each frame, ten floats: translation, rotation and scale.

It imports neither NumPy nor the project, which would take longer than most files do.
"""

import json
import os
import sys
from array import array
from contextlib import suppress
from itertools import chain
from typing import Any

import ufbx

MAX_MEMORY_BYTES = 1800 * 2**20
_kept: list[Any] = []


def keep(wrapper: Any) -> Any:
    """The bindings crash if an element is fetched again after its first wrapper was freed."""
    _kept.append(wrapper)
    return wrapper


def items(elements: Any) -> list[Any]:
    return keep(list(keep(elements)))


def send(message: dict[str, Any]) -> None:
    sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
    sys.stdout.buffer.flush()


def describe(node: Any) -> list[Any]:
    parent = keep(node.parent)
    return [
        node.name,
        -1 if parent is None or parent.is_root else parent.typed_id,
        list(chain(*node.local_transform)),
        node.attrib_type == ufbx.ElementType.BONE,
        node.attrib_type
        in (ufbx.ElementType.MESH, ufbx.ElementType.CAMERA, ufbx.ElementType.LIGHT),
    ]


def main() -> None:
    scene = keep(
        ufbx.load_memory(
            sys.stdin.buffer.read(int(sys.stdin.buffer.readline())),
            file_format=ufbx.FileFormat.FBX,
            ignore_geometry=True,
            ignore_embedded=True,
            inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
            node_depth_limit=1000,
        )
    )
    nodes, takes = items(scene.nodes), []
    for stack in items(scene.anim_stacks):
        # Baked only to learn which nodes move and when they are keyed: no keys are added.
        baked = keep(
            ufbx.bake_anim(scene, keep(stack.anim), resample_rate=1e-3, no_resample_rotation=True)
        )
        if moving := items(baked.nodes):
            takes.append((baked.key_time_max - baked.key_time_min, stack, baked, moving))
    if not takes:
        send({"error": "holds no animation, only a still model"})
        return
    _, stack, baked, moving = max(takes, key=lambda take: take[0])
    tracks = [keep(keys) for node in moving for keys in (node.rotation_keys, node.translation_keys)]
    keys = items(max(tracks, key=len))
    settings = keep(scene.settings)
    send(
        {
            "nodes": [describe(node) for node in nodes],
            "moving": [node.typed_id for node in moving],
            "name": stack.name,
            "takes": len(takes),
            "played_s": [stack.time_begin, stack.time_end],
            "keyed_s": [baked.key_time_min, baked.key_time_max],
            "keys_s": [key.time for key in keys if key.flags & ufbx.BakedKeyFlags.KEYFRAME],
            "fps": settings.frames_per_second,
            "up": int(settings.axes.up),
            "metres_per_unit": settings.unit_meters,
        }
    )
    start_s, fps, frames = json.loads(sys.stdin.buffer.readline())
    animation = keep(stack.anim)
    for node in moving:
        evaluate = nodes[node.typed_id].evaluate_transform
        parts = chain.from_iterable(evaluate(animation, start_s + n / fps) for n in range(frames))
        sys.stdout.buffer.write(array("f", chain.from_iterable(parts)))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit, macOS refuses it
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    try:
        main()
    except Exception as error:
        send({"error": f"not an FBX file, or damaged ({str(error)[:80] or type(error).__name__})"})
    os._exit(0)  # freeing the scene may crash too
