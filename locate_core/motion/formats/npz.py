"""NumPy archives: SMPL poses as AMASS saves them, or our own joint positions."""

from pathlib import Path

from locate_core.archive import Archive, open_archive
from locate_core.errors import InputError
from locate_core.motion.formats import amass, joints
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion

_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate")


def read(path: Path, options: ReadOptions) -> list[Motion]:
    with open_archive(path) as archive:
        if archive.keys & amass.POSE_KEYS.keys():
            return [amass.read(archive, rate(archive, options), options.up)]
        if "joints" in archive.keys:
            return [
                joints.from_positions(archive.numbers("joints"), rate(archive, options), options.up)
            ]
        raise InputError("holds no motion: it has no 'poses', 'body_pose' or 'joints'")


def may_be_motion(
    path: Path, keys: frozenset[str] = frozenset({*amass.POSE_KEYS, "joints"})
) -> bool:
    """AMASS keeps body shapes among its takes, as `shape.npz` and `*_stagei.npz`."""
    try:
        with open_archive(path) as archive:
            return bool(archive.keys & keys)
    except InputError:
        return True


def rate(archive: Archive, options: ReadOptions) -> float:
    for key in _RATE_KEYS:
        if key in archive.keys:
            return options.usable_fps(round(archive.number(key), 3))  # AMASS has 120.00005
    return options.given_fps()
