"""Making a Motion of each person in a rig."""

from collections.abc import Sequence

import numpy as np

from locate_core.arrays import Floats
from locate_core.body.skeleton import JOINT_COUNT, LEGS
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import frame_from, length, orthonormal, rotate, unit
from locate_core.motion.cleanup.conventions import (
    TO_Y_UP,
    Axis,
    choose_up,
    metres_per_unit,
    sample,
    unit_doubts,
)
from locate_core.motion.cleanup.cuts import find_cuts
from locate_core.motion.cleanup.gaps import gap_doubts
from locate_core.motion.cleanup.sanity import body_doubts
from locate_core.motion.motion import Motion, check_frames
from locate_core.motion.rigs.humanoid import Humanoid, find_humanoid
from locate_core.motion.rigs.mapped import MappedRig, joint_weights
from locate_core.motion.rigs.mapping import KEY_JOINTS, RigMapping, UnmappedRigError
from locate_core.motion.rigs.rig import Rig

MAX_PEOPLE = 16
_BLOCK_NODE_FRAMES = 200_000
_FOOT = np.array([0, -0.15, 0.3], np.float32)  # from ankle to toes, in shins
_ANKLES = (J.LEFT_ANKLE, J.RIGHT_ANKLE)


def people_in(rig: Rig, mappings: Sequence[RigMapping] = ()) -> list[Rig]:
    """A rig for each person, if there are several side by side; otherwise the whole rig."""
    tops = np.flatnonzero(rig.parents < 0)
    while len(tops) == 1:
        tops = np.flatnonzero(rig.parents == tops[0])
    leaves = rig.lineage[rig.child_counts == 0]
    tops = tops[leaves[:, tops].sum(0) >= 5][:MAX_PEOPLE]
    branches = [rig.branch(top) for top in tops] if len(tops) > 1 else []
    people = [branch for branch in branches if _is_person(branch, mappings)]
    return people if len(people) > 1 else [rig]


def _is_person(rig: Rig, mappings: Sequence[RigMapping]) -> bool:
    try:
        return bool(humanoid_of(rig, mapping_for(rig, mappings)))
    except UnmappedRigError:
        return False


def mapping_for(rig: Rig, mappings: Sequence[RigMapping]) -> RigMapping | None:
    return next((mapping for mapping in reversed(mappings) if mapping.rig == rig.id), None)


def humanoid_of(rig: Rig, mapping: RigMapping | None) -> Humanoid:
    if mapping is None:
        return find_humanoid(rig)
    for label in mapping.nodes:
        if label not in rig.labels:
            raise UnmappedRigError(f"its mapping names {label!r}, which the rig does not have")
    return Humanoid(dict(zip(KEY_JOINTS, map(rig.labels.index, mapping.nodes), strict=True)))


def retarget(
    rig: Rig, up: Axis | None = None, mapping: RigMapping | None = None, world: Floats | None = None
) -> Motion:
    """`world` is the `upright` of another person in the file, whose unit and axes this one shares."""
    humanoid = humanoid_of(rig, mapping)
    joints, turns = _follow(rig, humanoid.nodes)
    check_frames(joints, "joint position")
    across = np.ones(3, np.float32)
    if mapping and mapping.mirrored:
        across = np.where(TO_Y_UP[up or mapping.up or rig.up][0], -1, 1).astype(np.float32)
        joints, turns = joints * across, turns * across * across[:, None]
    for side, (_, _, ankle, foot) in enumerate(LEGS):
        if humanoid.nodes[ankle] == humanoid.nodes[foot]:
            joints[:, foot] = _missing_toes(joints, LEGS[side], turns[:, side])

    if mapping and mapping.metres_per_unit:
        scale, size_doubts = mapping.metres_per_unit, unit_doubts(joints, mapping.metres_per_unit)
    elif world is not None:
        scale, size_doubts = float(length(world[0])), ()
    else:
        scale, size_doubts = metres_per_unit(joints, rig.metres_per_unit)
    joints *= scale
    first_frame = int(1 in find_cuts(joints[:8]))  # Some exporters put a calibration pose first.
    joints[0] = joints[first_frame]
    up = up or (mapping.up if mapping else None)
    up_doubts: tuple[str, ...] = ()
    if up or world is None:
        up, up_doubts = choose_up(joints, rig.up, up, fixed=rig.states_up)
        upright = TO_Y_UP[up]
    else:
        upright = unit(world)
    joints = (joints.reshape(-1, 3) @ upright.T).reshape(joints.shape)
    doubts = rig.doubts + humanoid.doubts + size_doubts + up_doubts + body_doubts(joints)
    upright = upright * np.float32(scale)
    return Motion(
        joints,
        rig.fps,
        skeleton=MappedRig(rig, humanoid.nodes, upright * across, first_frame),
        gaps=rig.gaps,
        rig=rig.id,
        doubts=doubts + gap_doubts(rig.gaps, rig.fps),
        upright=upright,
    )


def _follow(rig: Rig, nodes: dict[J, int]) -> tuple[Floats, Floats]:
    """SMPL's joints [T, 22, 3] and the ankles' turns [T, 2, 3, 3], in the file's axes."""
    blend = joint_weights(rig, nodes)
    used = np.flatnonzero(blend.any(0))
    turned = np.searchsorted(used, [nodes[joint] for joint in _ANKLES])
    joints = np.empty((rig.frames, JOINT_COUNT, 3), np.float32)
    turns = np.empty((rig.frames, len(_ANKLES), 3, 3), np.float32)
    step = _BLOCK_NODE_FRAMES // int(rig.lineage[used].any(0).sum())
    for first in range(0, rig.frames, step):
        block = slice(first, min(first + step, rig.frames))
        all_turns, positions = rig.world(np.arange(block.start, block.stop), used)
        joints[block] = np.tensordot(blend[:, used], positions, (1, 1)).swapaxes(0, 1)
        turns[block] = all_turns[:, turned]
    return joints, turns


def _missing_toes(joints: Floats, leg: Sequence[J], ankle_turns: Floats) -> Floats:
    """Toes that turn with the ankle, and are on average square to the shin."""
    seen, turns = sample(joints), orthonormal(ankle_turns)
    shins = seen[:, leg[1]] - seen[:, leg[2]]
    frames = frame_from(shins, seen[:, J.LEFT_HIP] - seen[:, J.RIGHT_HIP])
    forward = frames @ np.array([_FOOT[1], 0, -_FOOT[2]], np.float32)
    local = unit(rotate(sample(turns).swapaxes(1, 2), forward).mean(0))
    return joints[:, leg[2]] + turns @ local * length(shins).mean() * length(_FOOT)
