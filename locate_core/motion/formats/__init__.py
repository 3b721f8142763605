"""Reading motion files. A format is one module here and one line in a table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from locate_core.errors import InputError, blame
from locate_core.motion.formats import bvh, c3d, fbx, gltf, humanml3d, npz, pkummd, smpl, trc
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.limits import MAX_FILE_BYTES
from locate_core.motion.motion import Motion
from locate_core.motion.rigs.retarget import mapping_for, people_in, retarget
from locate_core.motion.rigs.rig import Rig

# Formats with a skeleton or markers of their own, which must be mapped.
RIG_READERS: dict[str, Callable[[Path, ReadOptions], Rig]] = {
    ".bvh": bvh.read,
    ".c3d": c3d.read,
    ".fbx": fbx.read,
    ".glb": gltf.read,
    ".gltf": gltf.read,
    ".trc": trc.read,
    ".vrma": gltf.read,
}
# Formats that may hold several animations.
_NAME_READERS: dict[str, Callable[[Path], list[str]]] = {
    ".fbx": fbx.animation_names,
    **dict.fromkeys((".glb", ".gltf", ".vrma"), gltf.animation_names),
}


def _mapped(path: Path, options: ReadOptions) -> list[Motion]:
    return _retargeted(_rigs(path, options), options)


# Each gives a Motion for every person in the file.
READERS: dict[str, Callable[[Path, ReadOptions], list[Motion]]] = {
    **dict.fromkeys(RIG_READERS, _mapped),
    ".npy": humanml3d.read,
    ".npz": npz.read,
    ".smpl": smpl.read,
    ".txt": pkummd.read,
}
# Files of these kinds may hold anything, so only their content tells whether they are takes.
_SNIFFERS: dict[str, Callable[[Path], bool]] = {
    ".npy": humanml3d.may_be_motion,
    ".npz": npz.may_be_motion,
    ".smpl": smpl.may_be_motion,
    ".txt": pkummd.may_be_motion,
}
_TO_BVH = "convert the ASF and AMC pair to BVH, as amc2bvh does, or use CMU's BVH release"
_REFUSED = {
    ".amc": f"is Acclaim AMC motion, which is not read; {_TO_BVH}",
    ".asf": f"is an Acclaim ASF skeleton, with no motion; {_TO_BVH}",
}


def read_motion(path: Path, options: ReadOptions | None = None) -> Motion:
    """The person that `options` chooses, with the file's other people as `others`."""
    options = options or ReadOptions()
    people = read_people(path, options)
    with blame(path):
        return people[_person(options, len(people))]


def read_people(path: Path, options: ReadOptions | None = None) -> list[Motion]:
    """Every person in the file, from one reading. Each has the rest as `others`."""
    options = options or ReadOptions()
    with reading(path):
        suffix = path.suffix.lower()
        if suffix not in READERS:
            known = f"not a motion file that can be read: use {', '.join(READERS)}"
            raise InputError(_REFUSED.get(suffix, known))
        if options.animation is not None and suffix not in _NAME_READERS:
            raise InputError("has no named animations; only FBX and glTF files have")
        people = [_at_rate(person, options.fps) for person in READERS[suffix](path, options)]
    if len(people) == 1:
        return people
    return [
        replace(person, others=tuple(other for other in people if other is not person))
        for person in people
    ]


def read_rig(path: Path, options: ReadOptions) -> Rig:
    """The chosen person's skeleton as the file has it, whether or not it can be mapped."""
    with reading(path):
        rigs = _rigs(path, options)
        return rigs[_person(options, len(rigs))]


def animation_names(path: Path) -> list[str]:
    """Those of an FBX or glTF file, in order. Other formats name none."""
    if not (names_in := _NAME_READERS.get(path.suffix.lower())):
        return []
    with reading(path):
        return names_in(path)


def may_be_motion(path: Path) -> bool:
    """Whether a file found in a folder is meant as a take. One that is broken or refused is."""
    suffix = path.suffix.lower()
    if suffix not in _SNIFFERS:
        return suffix in READERS or suffix in _REFUSED
    try:
        return not path.is_file() or _SNIFFERS[suffix](path)
    except OSError:
        return True


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Arithmetic on a file's numbers may overflow; the Motion that comes of it is checked."""
    with blame(path), np.errstate(all="ignore"):
        size = path.stat().st_size
        if not path.is_file():
            raise InputError(
                "is a folder, not a motion file" if path.is_dir() else "is not a plain file"
            )
        if not size:
            raise InputError("is empty")
        if size > MAX_FILE_BYTES:
            raise InputError(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        try:
            yield
        except MemoryError as error:
            raise InputError("is too large for the memory at hand") from error


def _rigs(path: Path, options: ReadOptions) -> list[Rig]:
    if path.suffix.lower() not in RIG_READERS:
        raise InputError(f"has no rig to map; only {', '.join(RIG_READERS)} files have one")
    return people_in(RIG_READERS[path.suffix.lower()](path, options), options.mappings)


def _retargeted(rigs: list[Rig], options: ReadOptions) -> list[Motion]:
    people: list[Motion] = []
    for rig in rigs:
        world = people[0].upright if people else None
        people.append(retarget(rig, options.up, mapping_for(rig, options.mappings), world))
    return people


def _at_rate(motion: Motion, fps: float | None) -> Motion:
    """The same frames, played at the rate that the user gave in place of the file's."""
    if fps is None or fps == motion.fps:
        return motion
    note = f"it states {motion.fps:g} fps, and is read at {fps:g} as asked"
    return replace(motion, fps=fps, doubts=(*motion.doubts, note))


def _person(options: ReadOptions, count: int) -> int:
    if not 0 <= options.person < count:
        holds = "1 person" if count == 1 else f"{count} people"
        raise InputError(f"has no person {options.person}: it holds {holds}, counted from 0")
    return options.person
