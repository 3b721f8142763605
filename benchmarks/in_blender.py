"""What `benchmarks.exporting` runs inside Blender: `blender -b -P THIS -- JOBS.json`."""

import builtins
import json
import sys
import time

import bpy
import numpy as np
from mathutils import Matrix

# Debian's Blender 3.4 is older than its Python and NumPy.
np.bool = bool
plain_open = builtins.open
builtins.open = lambda path, mode="r", *a, **k: plain_open(path, mode.replace("U", ""), *a, **k)


def clear():
    for kind in ("objects", "actions", "armatures", "meshes", "materials", "images"):
        bpy.data.batch_remove(list(getattr(bpy.data, kind)))


def load(path):
    """The file's armature."""
    before = set(bpy.data.objects)
    if path.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True)
    elif path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    return next(each for each in set(bpy.data.objects) - before if each.type == "ARMATURE")


def deltas(path, fps, frames):
    """Each bone's turn from its rest pose in each frame, with Y up."""
    clear()
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base = round(fps), 1
    armature, y_up = load(path), Matrix([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    found = {bone.name: [] for bone in armature.pose.bones}
    at_rest = armature.matrix_world.copy()
    for frame in range(frames):
        scene.frame_set(frame)
        for bone in armature.pose.bones:
            now = (armature.matrix_world @ bone.matrix).to_quaternion()
            rest = (at_rest @ bone.bone.matrix_local).to_quaternion()
            turn = y_up @ (now @ rest.inverted()).to_matrix() @ y_up.transposed()
            found[bone.name].append([list(row) for row in turn])
    return found


def export_hits(hits):
    """CPU seconds to import, cut and export each hit as FBX. It does not even retarget."""
    began = time.process_time()
    for source, first, last, out in hits:
        clear()
        load(source)
        bpy.context.scene.frame_start, bpy.context.scene.frame_end = first + 1, last
        bpy.ops.export_scene.fbx(
            filepath=out, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False
        )
    return time.process_time() - began


with open(sys.argv[-1], "r+") as file:  # noqa: PTH123
    answers = [globals()[name](*arguments) for name, *arguments in json.load(file)]
    file.seek(0)
    json.dump(answers, file)
    file.truncate()
