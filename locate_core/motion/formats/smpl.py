"""Meshcapade's `.smpl`: a NumPy archive of SMPL parameters, with Y up."""

from pathlib import Path

import numpy as np

from locate_core.archive import open_archive
from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.formats import amass, npz
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.limits import check_size
from locate_core.motion.motion import Motion

# By smplVersion, the parts that follow the body's 22 joints. SUPR has SMPL-X's skeleton.
_HANDS = {"leftHandPose": 15, "rightHandPose": 15}
_FACE_AND_HANDS = {"headPose": 3, **_HANDS}
_PARTS = {0: {}, 1: _HANDS, 2: _FACE_AND_HANDS, 3: _FACE_AND_HANDS, 6: {}, 7: _FACE_AND_HANDS}
_OWN_SHAPE_SPACE = (3, 6, 7)  # their betas mean nothing to SMPL, SMPL-H or SMPL-X files
_GENDERS: dict[float, str] = {1: "male", 2: "female"}
_STILL_FPS = 30.0


def may_be_motion(path: Path) -> bool:
    return npz.may_be_motion(path, frozenset({"bodypose"}))


def read(path: Path, options: ReadOptions) -> list[Motion]:
    with open_archive(path) as archive:
        if "bodypose" not in archive.keys:
            raise InputError("holds a body's shape but no motion: it has no 'bodyPose'")
        version, body = archive.number("smplVersion"), archive.numbers("bodyPose")
        if version not in _PARTS or body.shape[1:] not in ((22, 3), (24, 3)):
            raise InputError("its 'bodyPose' is not that of SMPL, SMPL-H, SMPL-X or SUPR")
        frames = len(body)
        check_size(frames, 165)

        def part(key: str, *shape: int) -> Floats:
            if key.lower() not in archive.keys:
                return np.zeros((frames, *shape), np.float32)
            values = archive.numbers(key)
            if values.shape != (frames, *shape):
                raise InputError(f"'{key}' must be {[frames, *shape]}, not {list(values.shape)}")
            return values

        parts = [part(key, count, 3) for key, count in _PARTS[int(version)].items()]
        shaped = "shapeparameters" in archive.keys and version not in _OWN_SHAPE_SPACE
        gender = archive.number("gender") if "gender" in archive.keys else 0
        motion = amass.from_poses(
            np.concatenate([body[:, :22], *parts], axis=1),
            part("bodyTranslation", 3),
            _STILL_FPS if frames == 1 else npz.rate(archive, options),
            betas=archive.numbers("shapeParameters") if shaped else np.zeros(1),
            gender=_GENDERS.get(gender, "neutral"),
            up=options.up,
            usual_up="y",
            fixed_up=True,
        )
        return [motion]
