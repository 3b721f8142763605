"""Finding the human in a skeleton by its shape. Names only settle close calls."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.errors import InputError
from locate_core.motion.geometry import length
from locate_core.motion.skeleton import Joint as J

_NOT_HUMAN = "the skeleton is not a humanoid: it needs two legs, two arms and a head"
_MAX_LIMB_NODES = 24


@dataclass(frozen=True)
class Humanoid:
    nodes: dict[J, int]  # the node at each of SMPL's joints, but for the spine and collars
    spine: list[int]  # from pelvis to neck


@dataclass(frozen=True)
class _Limb:
    """What a kind of limb is like. Sizes are shares of its length from the body's middle."""

    sizes: tuple[float, float, float]  # middle to first joint, upper bone, lower bone
    names: tuple[str, str, str]


_LEG = _Limb(
    (0.12, 0.44, 0.44), ("thigh|up(per)?_?leg|femur", "knee|shin|calf|tibia", "foot|ankle")
)
_ARM = _Limb(
    (0.25, 0.40, 0.35), ("up(per)?_?arm|shldr|humerus", "elbow|(fore|lower)_?arm", "hand|wrist")
)
_FINGER_OR_TWIST = "twist|roll|thumb|index|middle|ring|pinky|finger"


class _Tree:
    def __init__(self, names: list[str], parents: Ints, positions: Floats) -> None:
        self.names, self.positions = names, positions
        self.bones = np.median(length(positions - positions[:, parents]), axis=0) * (parents >= 0)
        self.paths: list[list[int]] = []  # from the root to each node
        for node, parent in enumerate(parents):
            self.paths.append([*(self.paths[parent] if parent >= 0 else []), node])
        self.leaves = sorted(set(range(len(names))) - set(parents.tolist()))

    def named(self, node: int, pattern: str) -> bool:
        name = self.names[node].rpartition(":")[2].lower()
        return bool(re.search(pattern, name)) and not re.search(_FINGER_OR_TWIST, name)

    def fork(self, a: int, b: int) -> int:
        return max(set(self.paths[a]) & set(self.paths[b]))

    def below(self, top: int, node: int) -> list[int]:
        return self.paths[node][len(self.paths[top]) :]

    def between(self, a: int, b: int) -> list[int]:
        fork = self.fork(a, b)
        return [*self.below(fork, a)[::-1], fork, *self.below(fork, b)]

    def distance(self, a: int, b: int) -> float:
        return float(self.bones[self.between(a, b)].sum() - self.bones[self.fork(a, b)])


def find_humanoid(names: list[str], parents: Ints, positions: Floats) -> Humanoid:
    """`positions` [T, N, 3] are a few frames of the take, in any units and axes."""
    tree = _Tree(names, parents, positions)
    tips = _limb_tips(tree)
    splits = [([tips[0], tip], [t for t in tips[1:] if t != tip]) for tip in tips[1:]]
    pairs = min(splits, key=lambda split: sum(tree.distance(*pair) for pair in split))
    crown, neck_base = _crown(tree, tips, pairs)
    arm_tips, leg_tips = sorted(pairs, key=lambda pair: tree.distance(tree.fork(*pair), neck_base))
    arms, legs = _limbs(tree, arm_tips, _ARM), _limbs(tree, leg_tips, _LEG)

    above = [node for node in tree.below(neck_base, crown) if names[node]]
    if not above:
        raise InputError(_NOT_HUMAN)
    head = next((node for node in above if tree.named(node, "head")), above[-1])
    hips = positions[:, [leg[0] for leg in legs]].mean(1)
    trunk = tree.between(tree.fork(*leg_tips), head)[:-1]
    heights = length(positions[:, trunk] - hips[:, None]).mean(0)
    shares = heights / max(length(positions[:, head] - hips).mean(), 1e-9)
    pelvis, neck = int(shares.argmin()), int(np.abs(shares - 0.87).argmin())

    legs, arms = _left_first(positions, legs, arms, positions[:, trunk[neck]] - hips)
    nodes = {J.PELVIS: trunk[pelvis], J.NECK: trunk[neck], J.HEAD: head}
    for side in (0, 1):
        lefts = (
            J.LEFT_HIP,
            J.LEFT_KNEE,
            J.LEFT_ANKLE,
            J.LEFT_FOOT,
            J.LEFT_SHOULDER,
            J.LEFT_ELBOW,
            J.LEFT_WRIST,
        )
        found = (*legs[side], *arms[side][:3])
        nodes |= {J(left + side): node for left, node in zip(lefts, found, strict=True)}
    if pelvis >= neck:
        raise InputError(_NOT_HUMAN)
    return Humanoid(nodes, trunk[pelvis : neck + 1])


def _limb_tips(tree: _Tree) -> list[int]:
    """Four times over, the leaf at the end of the longest branch not yet taken."""
    taken: set[int] = set()
    tips: list[int] = []

    def branch(leaf: int) -> float:
        bones = tree.bones[[node for node in tree.paths[leaf] if node not in taken]]
        return float(bones.sum()) if (bones > 0.05 * bones.sum()).sum() >= 3 else 0

    for _ in range(4):
        tips.append(max(tree.leaves, key=branch))
        if not branch(tips[-1]):
            raise InputError(_NOT_HUMAN)
        taken.update(tree.paths[tips[-1]])
    return tips


def _crown(tree: _Tree, tips: list[int], pairs: tuple[list[int], list[int]]) -> tuple[int, int]:
    """The leaf at the top of the head, and the node where its branch leaves the trunk."""
    trunk = tree.between(*(tree.fork(*pair) for pair in pairs))
    bases = {leaf: max(tree.fork(leaf, tip) for tip in tips) for leaf in tree.leaves}
    branches = {leaf: tree.below(base, leaf) for leaf, base in bases.items() if base in trunk}
    if not branches:
        raise InputError(_NOT_HUMAN)

    def likeness(leaf: int) -> tuple[bool, float]:
        return any(tree.named(n, "head") for n in branches[leaf]), tree.bones[branches[leaf]].sum()

    crown = max(branches, key=likeness)
    return crown, bases[crown]


def _limbs(tree: _Tree, tips: list[int], kind: _Limb) -> list[list[int]]:
    """For each tip, the nodes at the limb's three joints, and the next one along."""
    chains = [tree.below(tree.fork(*tips), tip)[:_MAX_LIMB_NODES] for tip in tips]
    limbs = []
    for chain, other in zip(chains, chains[::-1], strict=True):
        along = tree.bones[chain].cumsum()
        opposite = [other[min(index, len(other) - 1)] for index in range(len(chain))]
        inward = length(tree.positions[:, chain] - tree.positions[:, opposite]).mean(0) / 2

        choices = np.array(list(combinations(range(len(chain)), 3)))
        sizes = np.c_[inward[choices[:, 0]], np.diff(along[choices])]
        misfit = np.abs(sizes / np.maximum(sizes.sum(1, keepdims=True), 1e-9) - kind.sizes).sum(1)
        left_out = 1 - sizes[:, 1:].sum(1) / max(along[-1], 1e-9)
        hints = np.array([[tree.named(node, pattern) for pattern in kind.names] for node in chain])
        cost = (
            misfit + 0.5 * left_out - 0.15 * hints[choices, range(3)].sum(1) - 1e-6 * choices[:, 0]
        )
        best = cost.argmin()
        if misfit[best] > 0.5:
            raise InputError(_NOT_HUMAN)
        end = choices[best, 2]
        beyond = np.searchsorted(along, along[end] + 0.15 * sizes[best, 2])
        limbs.append([chain[index] for index in (*choices[best], min(beyond, len(chain) - 1))])
    return limbs


def _left_first(
    positions: Floats, legs: list[list[int]], arms: list[list[int]], up: Floats
) -> tuple[list[list[int]], list[list[int]]]:
    """Knees and toes point forwards, which tells left from right whatever the names say."""
    hips, knees, ankles, toes = positions[:, np.transpose(legs)].swapaxes(0, 1)
    forward = (toes - ankles + knees - (hips + ankles) / 2).sum(1)
    across = hips[:, 0] - hips[:, 1]
    sign = 1 if (np.cross(across, up) * forward).sum() > 0 else -1
    shoulders = positions[:, arms[0][0]] - positions[:, arms[1][0]]
    return legs[::sign], arms[:: sign if (shoulders * across).sum() > 0 else -sign]
