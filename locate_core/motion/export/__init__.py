"""Writing a stretch of a take for other tools."""

from collections.abc import Callable
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.motion.export import armature, glb, own_rig, preview
from locate_core.motion.export.options import ExportOptions as ExportOptions
from locate_core.motion.formats import (
    RIG_READERS,
    amass,
    bvh,
    joints,
    read_motion,
    read_rig_and_motion,
    reading,
)
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion
from locate_core.outputs import Outputs

_WRITERS: dict[str, Callable[[Path, Motion, ExportOptions], None]] = {
    ".bvh": lambda path, motion, _: bvh.write(path, armature.armature_of(motion).bvh()),
    ".glb": lambda path, motion, _: glb.write(path, motion),
    ".npz": lambda path, motion, _: amass.write(path, armature.smpl_poses(motion), motion.fps),
    ".mp4": preview.write_mp4,
    ".gif": preview.write_gif,
}
EXPORT_FORMATS = {
    ".bvh": "BVH",
    ".glb": "Animated GLB",
    ".npz": "AMASS poses",
    ".mp4": "MP4 preview",
    ".gif": "GIF preview",
}


def export_take(
    source: Path,
    out: Path,
    options: ExportOptions | None = None,
    read: ReadOptions | None = None,
    *,
    overwrite: bool = False,
) -> Motion:
    """Write `out` in the format that its ending names. Gives the whole take, for its doubts.

    Without `overwrite`, it replaces no file but an earlier export.
    """
    options, read, suffix = options or ExportOptions(), read or ReadOptions(), out.suffix.lower()
    if options.joints and suffix != ".npz":
        raise InputError("joint positions are written as .npz; choose a name that ends so", out)
    if suffix not in _WRITERS:
        raise InputError(
            f"cannot be written: choose a name that ends in {', '.join(_WRITERS)}", out
        )
    with Outputs("convert", [source], overwrite) as outputs:
        outputs.claim(out)
        if suffix == ".bvh" and source.suffix.lower() in RIG_READERS:
            rig, motion = read_rig_and_motion(source, read)
            with reading(source):
                take = own_rig.cut(source, read, rig, motion, options)
            bvh.write(out, take)
            return motion
        motion = read_motion(source, read)
        options = preview.with_rate(options, motion.fps, suffix)
        with blame(source):
            edited = options.apply(motion)
        with blame(out):
            if options.joints:
                joints.write(out, edited)
            else:
                _WRITERS[suffix](out, edited, options)
        return motion
