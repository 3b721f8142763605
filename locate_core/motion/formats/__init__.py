"""Reading motion files. A format is one module here and one line in `READERS`."""

from collections.abc import Callable
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.motion.formats import bvh, npz, pkummd
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion

READERS: dict[str, Callable[[Path, ReadOptions], Motion]] = {
    ".bvh": bvh.read,
    ".npz": npz.read,
    ".txt": pkummd.read,
}
# Files of these kinds may hold anything, so only their content tells whether they are takes.
_SNIFFERS: dict[str, Callable[[Path], bool]] = {
    ".npz": npz.may_be_motion,
    ".txt": pkummd.may_be_motion,
}


def read_motion(path: Path, options: ReadOptions | None = None) -> Motion:
    with blame(path):
        if not path.stat().st_size:
            raise InputError("is empty")
        reader = READERS.get(path.suffix.lower())
        if not reader or path.is_dir():
            raise InputError("not a motion file that can be read: use .bvh or .npz")
        return reader(path, options or ReadOptions())


def may_be_motion(path: Path) -> bool:
    """Whether a file found in a folder is meant as a take. A broken take still is one."""
    suffix = path.suffix.lower()
    try:
        return suffix in READERS and (suffix not in _SNIFFERS or _SNIFFERS[suffix](path))
    except OSError:
        return True
