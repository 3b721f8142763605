"""Runs ufbx in a process of its own, since it can crash. Only `fbx.py` starts this script.

    stdin: the file's size on a line, then the file. ufbx is given no path, so it opens nothing.
    stdout: a line of JSON that describes the scene, or has only "error".
    stdin: a line of JSON: the take's index, the first time, the rate and the count of frames.
    stdout: for each animated node and each frame, ten floats: translation, rotation and scale.

With the argument "model", the description has the meshes in place of the takes, and is all.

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


def describe_take(scene: Any, stack: Any) -> dict[str, Any] | None:
    # Baked only to learn which nodes move and when they are keyed: no keys are added.
    baked = keep(
        ufbx.bake_anim(scene, keep(stack.anim), resample_rate=1e-3, no_resample_rotation=True)
    )
    if not (moving := items(baked.nodes)):
        return None
    tracks = [keep(keys) for node in moving for keys in (node.rotation_keys, node.translation_keys)]
    keys = items(max(tracks, key=len))
    return {
        "index": stack.typed_id,
        "name": stack.name,
        "moving": [node.typed_id for node in moving],
        "played_s": [stack.time_begin, stack.time_end],
        "keyed_s": [baked.key_time_min, baked.key_time_max],
        "keys_s": [key.time for key in keys if key.flags & ufbx.BakedKeyFlags.KEYFRAME],
    }


def describe_mesh(node: Any) -> dict[str, Any]:
    """Each cluster is a bone, the matrix that takes the mesh to the scene by it, and its weights."""
    mesh = keep(node.mesh)
    corners = items(mesh.vertex_indices)
    clusters = [c for skin in items(mesh.skin_deformers)[:1] for c in items(skin.clusters)]
    return {
        "node": node.typed_id,
        "to_world": node.geometry_to_world,
        "vertices": items(mesh.vertices),
        "faces": [
            (corners[first], corners[first + n], corners[first + n + 1])
            for first, count in items(mesh.faces)
            for n in range(1, count - 1)
        ],
        "clusters": [
            [bone.typed_id, c.geometry_to_world, items(c.vertices), items(c.weights)]
            for c in clusters
            if (bone := keep(c.bone_node)) is not None
        ],
    }


def main(wants_model: bool) -> None:
    scene = keep(
        ufbx.load_memory(
            sys.stdin.buffer.read(int(sys.stdin.buffer.readline())),
            file_format=ufbx.FileFormat.FBX,
            ignore_geometry=not wants_model,
            ignore_embedded=True,
            inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
            node_depth_limit=1000,
        )
    )
    nodes, stacks, settings = items(scene.nodes), items(scene.anim_stacks), keep(scene.settings)
    about = {
        "nodes": [describe(node) for node in nodes],
        "fps": settings.frames_per_second,
        "up": int(settings.axes.up),
        "metres_per_unit": settings.unit_meters,
    }
    if wants_model:
        meshes = [describe_mesh(n) for n in nodes if n.attrib_type == ufbx.ElementType.MESH]
        send(about | {"meshes": meshes})
        return
    takes = [take for stack in stacks if (take := describe_take(scene, stack))]
    send(about | {"takes": takes})
    chosen, start_s, fps, frames = json.loads(sys.stdin.buffer.readline())
    animation = keep(stacks[takes[chosen]["index"]].anim)
    for node in takes[chosen]["moving"]:
        evaluate = nodes[node].evaluate_transform
        parts = chain.from_iterable(evaluate(animation, start_s + n / fps) for n in range(frames))
        sys.stdout.buffer.write(array("f", chain.from_iterable(parts)))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit, macOS refuses it
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    try:
        main(sys.argv[1:] == ["model"])
    except Exception as error:
        send({"error": f"not an FBX file, or damaged ({str(error)[:80] or type(error).__name__})"})
    os._exit(0)  # freeing the scene may crash too
