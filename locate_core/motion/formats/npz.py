"""NumPy archives: SMPL poses as AMASS saves them, or our own joint positions."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile

from locate_core.archive import Archive, open_archive
from locate_core.errors import InputError
from locate_core.motion.formats import amass, joints
from locate_core.motion.formats.options import MissingRateError, ReadOptions
from locate_core.motion.motion import Motion

_MOTION_KEYS = {"poses", "pose_body", "joints"}
_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate")


def read(path: Path, options: ReadOptions) -> Motion:
    with open_archive(path) as archive:
        if not archive.keys & _MOTION_KEYS:
            raise InputError("holds no motion: it has neither 'poses' nor 'joints'")
        reader = amass.read if archive.keys & {"poses", "pose_body"} else joints.read
        return reader(archive, _rate(archive, options), options.up)


def may_be_motion(path: Path) -> bool:
    """AMASS keeps body shapes among its takes, as `shape.npz` and `*_stagei.npz`."""
    try:
        with ZipFile(path) as archive:
            return any(
                name.lower().removesuffix(".npy") in _MOTION_KEYS for name in archive.namelist()
            )
    except (BadZipFile, NotImplementedError, ValueError):
        return True


def _rate(archive: Archive, options: ReadOptions) -> float:
    for key in _RATE_KEYS:
        if key in archive.keys:
            rate = archive.numbers(key)
            if rate.size != 1:
                raise InputError(f"'{key}' must be one number")
            return round(rate.item(), 3)  # AMASS has such rates as 120.00005
    if options.fps is None:
        raise MissingRateError(MissingRateError.CAUSE)
    return options.fps
