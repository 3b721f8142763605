"""A skeleton to animate, with its mesh if it has one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from locate_core.arrays import Bools, Floats
from locate_core.body.body import Body
from locate_core.body.skeleton import ARMS, LEGS
from locate_core.errors import InputError
from locate_core.geometry import length, swing
from locate_core.motion.cleanup.conventions import TO_Y_UP, leg_length
from locate_core.motion.formats import fbx, gltf_model, read_rig, reading
from locate_core.motion.formats.model import Model
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.rigs.mapped import MappedRig
from locate_core.motion.rigs.mapping import RigMapping, UnmappedRigError
from locate_core.motion.rigs.retarget import mapping_for, retarget
from locate_core.motion.rigs.rig import Origin, Rig

CHARACTER_READERS: dict[str, Callable[[Path], Model]] = {
    **dict.fromkeys((".glb", ".gltf", ".vrm"), gltf_model.read_model),
    ".fbx": fbx.read_model,
    ".bvh": lambda path: Model(read_rig(path, ReadOptions())),
}
_SAME_PLACE_M = 0.002
# A spindle from (0, 0, 0) to (0, 1, 0), which stands for a bone.
_SPINDLE = np.array([[0, 0, 0], [1, 2, 0], [0, 2, 1], [-1, 2, 0], [0, 2, -1], [0, 10, 0]]) / 10
_SPINDLE_FACES = np.array(
    [face for n in range(4) for face in ((0, n + 1, (n + 1) % 4 + 1), (5, (n + 1) % 4 + 1, n + 1))]
)


@dataclass(frozen=True, eq=False)
class Character:
    skeleton: MappedRig
    model: Model  # whose rig is the skeleton's

    def __post_init__(self) -> None:
        if self.skeleton.hub is None:
            raise InputError("its limbs hang from no common joint, so its rig cannot be animated")

    @classmethod
    def bare(cls, skeleton: MappedRig) -> "Character":
        return cls(skeleton, Model(skeleton.rig))

    @property
    def rig(self) -> Rig:
        return self.skeleton.rig

    @property
    def metres_per_unit(self) -> float:
        """What its file states, which an export keeps, or else what gives it a human size."""
        return self.rig.metres_per_unit or float(length(self.skeleton.to_world[0]))

    @property
    def to_y_up(self) -> Floats:
        return max(TO_Y_UP.values(), key=lambda turn: float(turn[1] @ self.skeleton.axes[1]))

    @cached_property
    def leg_m(self) -> float:
        return leg_length(self.skeleton.joints(self.skeleton.rest_positions[None]))

    @property
    def hub(self) -> int:
        assert self.skeleton.hub is not None
        return self.skeleton.hub

    @cached_property
    def above_hub(self) -> list[int]:
        return np.flatnonzero(self.rig.lineage[self.hub])[:-1].tolist()

    @cached_property
    def is_bone(self) -> Bools:
        """[N]. The other nodes only group, turn or scale the skeleton."""
        marked = np.array([origin.is_bone for origin in self.rig.origins])
        marked[self.hub] = True
        return np.any(self.rig.lineage[:, marked], axis=1)

    @cached_property
    def root(self) -> int | None:
        """The bone above the pelvis that engines read travel from."""
        return next((node for node in self.above_hub if self.is_bone[node]), None)

    @cached_property
    def followers(self) -> list[tuple[int, int]]:
        """Nodes outside the body that rest on a hand or foot, as IK targets do, with that joint's."""
        places, lineage = self.skeleton.rest_positions, self.rig.lineage
        ends = [self.skeleton.nodes[limb[2]] for limb in (*LEGS, *ARMS)]
        return [
            (node, end)
            for node in np.flatnonzero(~lineage[:, self.hub] & ~lineage[self.hub]).tolist()
            for end in ends
            if length(places[node] - places[end]) < 5 * _SAME_PLACE_M
        ]

    @cached_property
    def with_root(self) -> "Character":
        """With a bone named "root" put in above the hub, at the hub's index."""
        rig, hub, mesh = self.rig, self.hub, self.model.mesh
        parents = np.insert(rig.parents + (rig.parents >= hub), hub, rig.parents[hub])
        parents[hub + 1] = hub
        channels = (0, 1, 2, 4, 3, 5) if rig.origins[hub].channels else ()
        rooted = replace(
            rig,
            names=[
                *rig.names[:hub],
                "root_motion" if "root" in rig.names else "root",
                *rig.names[hub:],
            ],
            parents=parents,
            rest_turns=np.insert(rig.rest_turns, hub, np.eye(3), axis=0),
            rest_offsets=np.insert(rig.rest_offsets, hub, 0, axis=0),
            origins=[*rig.origins[:hub], Origin(-1, channels=channels), *rig.origins[hub:]],
        )
        rooted = rooted.playing(*insert_root(*rig.animate(rig.sample_frames, rig.all_nodes), hub))
        if mesh:
            weights = np.insert(mesh.weights, hub, 0, axis=1)
            mesh = Body(mesh.vertices, mesh.faces, rooted.rest[1], parents, weights)
        nodes = {joint: node + 1 for joint, node in self.skeleton.nodes.items()}
        skeleton = MappedRig(rooted, nodes, self.skeleton.to_world)
        return Character(skeleton, replace(self.model, rig=rooted, mesh=mesh))

    @cached_property
    def body(self) -> Body:
        """What is drawn, in the world: its mesh, or else a spindle for each bone."""
        places, parents, mesh = self.skeleton.rest_positions, self.rig.parents, self.model.mesh
        if mesh:
            return replace(mesh, vertices=mesh.vertices @ self.skeleton.to_world.T, joints=places)
        ends = np.flatnonzero(self.rig.lineage[:, self.hub])[1:]
        bones = places[ends] - places[parents[ends]]
        shapes = _SPINDLE * length(bones)[:, None, None] @ swing(_SPINDLE[-1], bones).swapaxes(1, 2)
        vertices = (shapes + places[parents[ends], None]).reshape(-1, 3).astype(np.float32)
        faces = (_SPINDLE_FACES + len(_SPINDLE) * np.arange(len(ends))[:, None, None]).reshape(
            -1, 3
        )
        weights = np.eye(len(places), dtype=np.float32)[parents[ends].repeat(len(_SPINDLE))]
        return Body(vertices, faces, places, parents, weights)

    def shared_nodes(self, other: MappedRig | None) -> dict[int, int] | None:
        """If `other` is this very skeleton, its node for each of ours that it has."""
        ours, body = self.skeleton, list(self.skeleton.nodes.values())
        if not other or not np.allclose(other.to_world, ours.to_world, rtol=0.01):
            return None
        theirs = {label: node for node, label in enumerate(other.rig.labels)}
        shared = {n: theirs[label] for n, label in enumerate(self.rig.labels) if label in theirs}
        scale = length(ours.to_world[0]) * length(self.rig.rest[0][self.hub, :, 0])
        for node in np.flatnonzero(self.rig.lineage[body].any(0)).tolist():
            twin, parent = shared.get(node), shared.get(int(self.rig.parents[node]), -1)
            if twin is None or other.rig.parents[twin] != parent:
                return None
            gap = length(self.rig.rest_offsets[node] - other.rig.rest_offsets[twin])
            if node > self.hub and gap * scale > _SAME_PLACE_M:
                return None
        return shared


def insert_root(turns: Floats, offsets: Floats, index: int) -> tuple[Floats, Floats]:
    """A rig's local `turns` and `offsets`, with a still node put in at `index`."""
    return np.insert(turns, index, np.eye(3), axis=1), np.insert(offsets, index, 0, axis=1)


def load_character(path: Path, mappings: Sequence[RigMapping] = ()) -> Character:
    """The last one is kept until its file changes, so asking again costs nothing."""
    with reading(path):
        status = path.stat()
        return _read(path.resolve(), (status.st_size, status.st_mtime_ns), tuple(mappings))


@lru_cache(1)
def _read(path: Path, _version: tuple[int, int], mappings: tuple[RigMapping, ...]) -> Character:
    if not (read_model := CHARACTER_READERS.get(path.suffix.lower())):
        raise InputError(f"cannot be a character: use {', '.join(CHARACTER_READERS)}")
    model = read_model(path)
    try:
        skeleton = retarget(model.rig, mapping=mapping_for(model.rig, mappings)).skeleton
    except UnmappedRigError as error:
        raise InputError(
            f"is not a humanoid character: {error.cause.partition('. ')[0]}"
        ) from error
    assert skeleton
    return Character(skeleton, model)
