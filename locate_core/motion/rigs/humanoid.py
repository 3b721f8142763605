"""Finding the human in a skeleton by its shape. Names settle close calls and odd shapes.

Any three joints in a line might be a limb. Two limbs of one size might be the legs or the arms.
The two pairs and the head that come nearest to human proportions are taken, so fingers, props,
tails, and twist and IK bones need no rules of their own. Each misfit is the log of a ratio.
"""

from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.body.skeleton import ARMS, JOINT_COUNT, LEGS, MIRRORED
from locate_core.body.skeleton import Joint as J
from locate_core.geometry import length, unit
from locate_core.motion.cleanup.sanity import handedness
from locate_core.motion.rigs.mapping import UnmappedRigError
from locate_core.motion.rigs.names import counterpart, matches
from locate_core.motion.rigs.rig import Rig

_STEPS = 5  # nodes along one bone: it may be split by twist joints and pivots
_MAX_LIMBS, _MAX_PAIRS = 120, 12
_NAME_WEIGHT = 0.2
_ODD, _NOT_HUMAN = 1.6, 3.0  # misfits of a whole body
_NAMED_DISCOUNT = 0.25  # of the misfit, if every joint of the four limbs bears its name
_ODD_SHAPE = "the skeleton's proportions are not a human's, so its joints may be mapped wrongly"
_ANIMAL = "(?<!s)wing|feather|tail|paw|(front|back|hind|fore|rear)_?leg"
_ADVICE = "Only people can be shown; if this is one, map its joints by hand"


@dataclass(frozen=True)
class Humanoid:
    nodes: dict[J, int]  # for KEY_JOINTS at least; the ankle stands in for missing toes
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Kind:
    taper: float  # the lower bone over the upper
    width: float  # the distance between the two limbs over their length
    names: tuple[str, str, str]


_LEG = _Kind(1.0, 0.22, ("thigh|up(per)?_?leg|femur|hip", "knee|shin|calf|tibia|leg", "foot|ankle"))
_ARM = _Kind(
    0.88, 0.66, ("arm|shldr|shoulder|humerus", "elbow|(fore|lower)_?arm|radius", "hand|wrist")
)


@dataclass(frozen=True)
class _Pairs:
    nodes: Ints  # [P, 2, 3]
    size: Floats  # [P]: the length of a limb
    misfit: Floats
    appeal: Floats  # what speaks for a pair, beside its proportions
    named: Bools  # whether all six joints are named as this kind of limb's are


def find_humanoid(rig: Rig) -> Humanoid:
    if all(joint.name.lower() in rig.labels for joint in J):  # SMPL's own, as in our exports
        return Humanoid(*_left_first(rig, {j: rig.labels.index(j.name.lower()) for j in J}))
    if rig.is_markers:
        raise UnmappedRigError(
            "its markers are of no set that is known; map one to each joint by hand"
        )
    try:
        humanoid = _fit(rig)
    except UnmappedRigError:
        if rescued := _fit_leniently(rig):
            return rescued
        raise
    return (_ODD_SHAPE in humanoid.doubts and _fit_leniently(rig)) or humanoid


def _fit_leniently(rig: Rig) -> Humanoid | None:
    """For a sensor's bones, which stretch, and a cartoon's, which only their names give away."""
    try:
        return _fit(rig.rigid(), trust_names=True)
    except UnmappedRigError:
        return None


def _fit(rig: Rig, *, trust_names: bool = False) -> Humanoid:
    with np.errstate(divide="ignore", invalid="ignore"):
        limbs = _limbs(rig)
        legs, arms = _pairs(rig, *limbs, _LEG), _pairs(rig, *limbs, _ARM)
        misfit = np.nan_to_num(_body_misfit(rig, legs, arms), nan=np.inf)
        if trust_names:
            misfit[legs.named[:, None] & arms.named] *= _NAMED_DISCOUNT
        if misfit.min(initial=np.inf) > _NOT_HUMAN:
            raise UnmappedRigError(f"its skeleton has no human's two legs and two arms. {_ADVICE}")
        cost = np.where(misfit > _NOT_HUMAN, np.inf, misfit - legs.appeal[:, None] - arms.appeal)
        best = np.unravel_index(cost.argmin(), cost.shape)
        leg_nodes, arm_nodes = legs.nodes[best[0]], arms.nodes[best[1]]
        names = [rig.names[node] for node in (*leg_nodes.ravel(), *arm_nodes.ravel())]
        if any(matches(names, _ANIMAL)[0]):
            raise UnmappedRigError(f"its skeleton is named as that of an animal. {_ADVICE}")
        if all(
            _on_all_fours(pose, leg_nodes, arm_nodes) for pose in (rig.rest[1][None], rig.sample)
        ):
            raise UnmappedRigError(f"its skeleton is that of a four-legged animal. {_ADVICE}")
        nodes = _whole_body(rig, leg_nodes, arm_nodes)
    nodes, doubts = _left_first(rig, nodes)
    if misfit[best] > _ODD:
        doubts += (_ODD_SHAPE,)
    return Humanoid(nodes, doubts)


def _off(ratio: Floats, usual: float) -> Floats:
    return np.abs(np.log(ratio / usual))


def _limbs(rig: Rig) -> tuple[Ints, Floats, Floats]:
    """The nodes [L, 3] and bone lengths [L, 2] of what might be limbs, and their flaws [L]."""
    above = [np.arange(len(rig.parents))]
    for _ in range(_STEPS):
        above.append(np.append(rig.parents, -1)[above[-1]])
    ancestors = np.array(above[1:])  # [steps, N]
    spans = length(rig.sample[:, ancestors] - rig.sample[:, None])
    bones = np.where(ancestors >= 0, spans.mean(0), np.nan)
    walked = bones[0][np.array(above[:-1])].cumsum(0)
    flaws = 3 * spans.std(0) / bones + 2 * (walked / bones - 1)  # a bone is rigid and straight
    # Nothing should branch off it.
    flaws[1:] += (0.05 + 0.4 * (rig.child_counts[ancestors[:-1]] > 1)).cumsum(0)

    up, down, end = (index.ravel() for index in np.indices((_STEPS, *ancestors.shape)))
    middle = ancestors[down, end]
    nodes = np.stack([ancestors[up, middle], middle, end], 1)
    sizes = np.stack([bones[up, middle], bones[down, end]], 1)
    flaw = flaws[up, middle] + flaws[down, end]
    likely = np.flatnonzero((_off(sizes[:, 1] / sizes[:, 0], 0.95) < 0.65) & (flaw < 1.2))
    likely = likely[np.argsort(flaw[likely] - np.log(sizes[likely].sum(1)))[:_MAX_LIMBS]]
    return nodes[likely], sizes[likely], flaw[likely]


def _pairs(rig: Rig, nodes: Ints, sizes: Floats, flaws: Floats, kind: _Kind) -> _Pairs:
    (upper, lower), size, tops = sizes.T, sizes.sum(1), nodes[:, 0]
    uneven = 2 * (np.abs(upper[:, None] - upper) + np.abs(lower[:, None] - lower))
    uneven /= size[:, None] + size
    joined = rig.lineage[tops][:, tops]
    pairs = np.argwhere(np.triu((uneven < 0.2) & ~joined & ~joined.T))  # [P, 2]

    reach = length(rig.sample[:, tops] - rig.sample[:, nodes[:, 2]])
    bends = reach.std(0) > 1e-4 * size
    named = np.array(matches(rig.names, *kind.names))[range(3), nodes].sum(1)
    appeal = _NAME_WEIGHT * named + 0.2 * bends + 0.1 * (rig.child_counts[nodes[:, 2]] > 0)
    appeal = (appeal + 0.5 * np.log(size) + 1e-6 * nodes.sum(1))[pairs].sum(1)

    width = length(rig.sample[:, tops[pairs[:, 0]]] - rig.sample[:, tops[pairs[:, 1]]]).mean(0)
    size = size[pairs].mean(1)
    misfit = (flaws + 0.7 * _off(lower / upper, kind.taper))[pairs].sum(1)
    misfit += 3 * uneven[*pairs.T] + 0.6 * _off(width / size, kind.width)
    ranked = np.argsort(misfit - appeal)
    sockets = np.sort(tops[pairs[ranked]]) @ [len(rig.names), 1]  # only the best from each two
    best = ranked[np.sort(np.unique(sockets, return_index=True)[1])[:_MAX_PAIRS]]
    all_named = (named[pairs[best]] == 3).all(1)
    return _Pairs(nodes[pairs[best]], size[best], misfit[best], appeal[best], all_named)


def _body_misfit(rig: Rig, legs: _Pairs, arms: _Pairs) -> Floats:
    """[leg pairs, arm pairs]."""
    hips = rig.sample[:, legs.nodes[:, :, 0]][:, :, None]  # [F, P, 1, 2, 3]
    shoulders = rig.sample[:, arms.nodes[:, :, 0]][:, None]
    trunk = (shoulders.sum(3) - hips.sum(3)) / 2
    misfit = legs.misfit[:, None] + arms.misfit + _off(arms.size / legs.size[:, None], 0.63)
    misfit += _off(length(trunk).mean(0) / legs.size[:, None], 0.56)
    for pair in (hips, shoulders):
        across = unit(pair[..., 0, :] - pair[..., 1, :])
        misfit += 2 * (across * unit(trunk)).sum(-1).mean(0) ** 2
    related = rig.lineage | rig.lineage.T
    joined = related[legs.nodes[:, None, :, None, 0], arms.nodes[None, :, None, :, 0]].any((2, 3))
    return np.where(joined, np.inf, misfit)


def _on_all_fours(positions: Floats, legs: Ints, arms: Ints) -> bool:
    (hips, _, ankles), (shoulders, _, wrists) = (
        positions[:, limbs].mean(1).swapaxes(0, 1) for limbs in (legs, arms)
    )
    trunk, hind, fore = unit(shoulders - hips), unit(ankles - hips), unit(wrists - shoulders)
    return bool((hind * fore).sum(1).mean() > 0.5 and (trunk * hind).sum(1).mean() > -0.6)


def _whole_body(rig: Rig, legs: Ints, arms: Ints) -> dict[J, int]:
    at = rig.sample
    hips = at[:, legs[:, 0]].mean(1)
    if (np.diff(at[:, legs[:, 0]], axis=1) * np.diff(at[:, arms[:, 0]], axis=1)).sum() < 0:
        arms = arms[::-1]
    head = _head(rig, hips, legs, arms)
    fork = min(rig.between(*legs[:, 0]))  # Biped's legs hang from its spine, above the pelvis
    spine = rig.between(fork, head)[:-1] or [fork]
    trunk = spine + np.flatnonzero(rig.lineage[fork]).tolist()
    shares = length(at[:, trunk] - hips[:, None]).mean(0) / length(at[:, head] - hips).mean()
    pelvis, neck = trunk[shares.argmin()], trunk[np.abs(shares[: len(spine)] - 0.87).argmin()]
    if pelvis == neck:
        raise UnmappedRigError(f"its skeleton has limbs, but no spine between them. {_ADVICE}")
    nodes = {J.PELVIS: pelvis, J.NECK: neck, J.HEAD: head}
    for side in (0, 1):
        found = [*legs[side].tolist(), _toes(rig, legs[side]), *arms[side].tolist()]
        nodes |= zip((*LEGS[side], *ARMS[side]), found, strict=True)
    return nodes


def _head(rig: Rig, hips: Floats, legs: Ints, arms: Ints) -> int:
    """The node that stays about a head's height above the middle of the shoulders."""
    at, tops = rig.sample, np.r_[legs[:, 0], arms[:, 0]]
    shoulders = at[:, arms[:, 0]].mean(1)
    trunk = (shoulders - hips)[:, None]
    rays = (at - shoulders[:, None]) / length(trunk)[..., None]
    across = unit(np.diff(at[:, arms[:, 0]], axis=1))
    rise = (rays * unit(trunk)).sum(-1).mean(0)
    reach = length(rays).mean(0)  # in trunks; rigs put the head at 0.26 to 0.55, the neck below 0.3
    cost = np.abs(reach - 0.47) + 3 * np.abs((rays * across).sum(-1)).mean(0) + (reach - rise)
    cost += 0.07 * (rig.child_counts == 0) + 0.15 * np.array([not name for name in rig.names])
    cost -= 0.5 * np.array(matches(rig.names, "head|skull")[0])
    free = ~rig.lineage[:, tops].any(1) & ~rig.lineage[tops].any(0) & (rise > 0.03) & (cost < 1)
    if not free.any():
        raise UnmappedRigError(f"its skeleton has limbs, but no head. {_ADVICE}")
    return int(np.where(free, cost, np.inf).argmin())


def _toes(rig: Rig, leg: Ints) -> int:
    knee, ankle = rig.sample[:, leg[1]], rig.sample[:, leg[2]]
    below = np.flatnonzero(rig.lineage[:, leg[2]])
    shares = length(rig.sample[:, below] - ankle[:, None]).mean(0) / length(knee - ankle).mean()
    cost = np.abs(shares - 0.3) + matches([rig.names[node] for node in below], "heel")[0]
    return int(
        below[cost.argmin()] if cost.min() < 0.7 and shares[cost.argmin()] > 0.12 else leg[2]
    )


def _left_first(rig: Rig, nodes: dict[J, int]) -> tuple[dict[J, int], tuple[str, ...]]:
    """The way that knees and ankles bend tells left from right; if it is unclear, the names do."""
    joints = rig.sample[:, [nodes.get(J(joint), 0) for joint in range(JOINT_COUNT)]]
    seen = handedness(joints)
    names = set(rig.names)
    said = sum(counterpart(rig.names[nodes[joint]], names)[1] for joint in (*LEGS[0], *ARMS[0]))
    doubts: tuple[str, ...] = ()
    if said and abs(seen) < 0.25:
        seen = said
    elif abs(seen) < 0.05:
        doubts = ("nothing tells its left from its right, so it may be mirrored",)
    elif seen * said < 0:
        doubts = ("the joints named left are on the body's right, so the file may be mirrored",)
    return (nodes if seen >= 0 else {J(MIRRORED[j]): node for j, node in nodes.items()}), doubts
