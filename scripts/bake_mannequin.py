"""Bake resources/mannequin.npz, the built-in body, from Anny's CC0 mesh and game rig.

    pip install anny fast-simplification && python scripts/bake_mannequin.py

The result has SMPL-H's 52 joints and stands in its T-pose, so AMASS poses drive it as they are.
No SMPL file is read.
"""

import anny
import fast_simplification
import numpy as np
import trimesh
from numpy.polynomial.chebyshev import chebvander2d
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

from locate_core.arrays import Floats, Ints
from locate_core.body.skeleton import MANNEQUIN
from locate_core.geometry import frame_from, swing

HEIGHT_M = 1.72
COARSE_FACES = 2400
PELVIS = np.array([0, -0.23, 0.02])  # AMASS's `trans` moves a point in the chest
FINGERS = {"index": 0.05, "middle": -0.1, "pinky": -0.5, "ring": -0.2, "thumb": None}  # their splay
BONES = [
    *["pelvis", "thigh_l", "thigh_r", "spine_01", "calf_l", "calf_r", "spine_02", "foot_l"],
    *["foot_r", "spine_03", "ball_l", "ball_r", "neck_01", "clavicle_l", "clavicle_r", "head"],
    *["upperarm_l", "upperarm_r", "lowerarm_l", "lowerarm_r", "hand_l", "hand_r"],
    *[f"{finger}_0{part}_{side}" for side in "lr" for finger in FINGERS for part in (1, 2, 3)],
]
# Where the left side's bones point in SMPL's rest pose.
AIMS = {
    "upperarm": (1, -0.05, -0.1),
    "lowerarm": (1, 0.03, 0),
    "thigh": (-0.02, -1, -0.02),
    "calf": (-0.03, -1, -0.1),
} | {finger: (1, 0, splay) for finger, splay in FINGERS.items() if splay is not None}


def load() -> tuple[trimesh.Trimesh, Floats, Floats, Ints, Floats]:
    """Anny's skin, joints, bone tips, parents and weights, with Y up and facing +Z."""
    model = anny.Anny(rig="game_engine", topology="anny", skinning_method="lbs")
    rest = model(phenotype_kwargs={"gender": 0.3, "age": 2 / 3, "muscle": 0.6, "weight": 0.55})
    vertices, heads, tails = (
        rest[key][0].numpy() @ np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
        for key in ("rest_vertices", "rest_bone_heads", "rest_bone_tails")
    )
    order = [model.bone_labels.index(name) for name in BONES]
    new_index = np.array([order.index(b) if b in order else 0 for b in range(len(heads))])
    parents = np.r_[-1, new_index[np.array(model.bone_parents)[order[1:]]]]
    weights = np.zeros((len(vertices), len(BONES)))
    owners = new_index[model.vertex_bone_indices.numpy()]
    np.add.at(
        weights, (np.arange(len(vertices))[:, None], owners), model.vertex_bone_weights.numpy()
    )

    mesh = trimesh.Trimesh(vertices, model.faces.numpy(), process=False)
    skin = np.sort(max(trimesh.graph.connected_components(mesh.edges), key=len))  # no eyeballs
    mesh.update_faces(np.isin(mesh.faces, skin).all(1))
    mesh.remove_unreferenced_vertices()
    return mesh, heads[order], tails[order], parents, weights[skin]


def smooth(mesh: trimesh.Trimesh, joints: Floats, weights: Floats) -> Floats:
    """Melt the face, trunk and toes into a shop dummy's."""
    vertices = np.array(mesh.vertices)
    average = trimesh.smoothing.laplacian_calculation(mesh).tocsr()

    def share(*bones: str) -> Floats:
        return weights[:, [BONES.index(bone) for bone in bones]].sum(1)

    def relax(strength: Floats, rounds: int, *, fair: bool = False) -> None:
        """Fairing evens out the curvature and so, unlike plain averaging, keeps the volume."""
        for _ in range(rounds):
            step = average @ vertices - vertices
            vertices[:] += 0.4 * strength[:, None] * (step - average @ step if fair else step)

    def around(centre: Floats, radius: float) -> Floats:
        folded = np.c_[np.abs(vertices[:, 0]), vertices[:, 1:]]
        return np.exp(-((np.linalg.norm(folded - centre, axis=1) / radius) ** 4))

    relax(share("pelvis", "spine_01", "spine_02", "spine_03"), 20, fair=True)
    edges = mesh.edges_unique[np.argsort(mesh.edges_unique_length), 0]
    on_chest = (share("spine_03") > 0.5) & (vertices[:, 0] > 0.04)
    on_belly = (share("pelvis", "spine_01") > 0.5) & (vertices[:, 1] > joints[0, 1])
    for part in (on_chest, on_belly):  # Unfold the mesh where it is finest, for `plain_front`.
        relax(around(vertices[edges[part[edges]][0]], 0.03), 150)
    relax(around(joints[0] + [0, -0.05, -0.08], 0.07), 30)
    relax(around(joints[0] + [0, -0.07, 0.07], 0.06), 10)
    relax(share("ball_l", "ball_r"), 8)

    # The mouth, eyes and ears are pockets. Draw them flat, then blow the head up to its old hull.
    head = share("head") ** 8
    relax(head, 60)
    centre = vertices[head > 0.1].mean(0) * [0, 1, 1] + [0, 0.01, -0.04]
    planes = ConvexHull(vertices[head > 0.01] - centre).equations
    moved = head > 0.3
    for _ in range(150):
        relax(head, 40)
        rays = vertices[moved] - centre
        vertices[moved] = centre + rays / (rays @ planes[:, :3].T / -planes[:, 3]).max(1)[:, None]
    relax(share("head"), 6)
    relax(share("head", "neck_01"), 20, fair=True)
    return vertices


def t_pose(joints: Floats, tips: Floats, parents: Ints) -> tuple[Floats, Floats]:
    """The world rotation and new place of each joint, from Anny's A-pose."""
    at = dict(zip(BONES, joints, strict=True))
    turns, places = np.tile(np.eye(3), (len(BONES), 1, 1)), joints.copy()
    for index, name in list(enumerate(BONES))[1:]:
        parent, kind, side = parents[index], name.split("_")[0], name[-1]
        mirror = np.array([1 if side == "l" else -1, 1, 1])
        turn = turns[parent]
        places[index] = places[parent] + turn @ (joints[index] - joints[parent])
        if kind in AIMS:
            children = joints[parents == index]
            bone = (children[0] if len(children) else tips[index]) - joints[index]
            turn = swing(turn @ bone, mirror * np.array(AIMS[kind])) @ turn
        elif kind == "hand":  # palm down, thumb forwards
            hand = frame_from(
                at[f"middle_01_{side}"] - at[name], at[f"index_01_{side}"] - at[f"pinky_01_{side}"]
            )
            turn = frame_from(mirror * np.array([1.0, 0, 0]), np.array([0, 0, 1.0])) @ hand.T
        elif kind == "foot":  # soles stay flat
            turn = Rotation.from_euler("y", 8 * mirror[0], degrees=True).as_matrix()
        turns[index] = turn
    return turns, places


def repose(vertices: Floats, weights: Floats, turns: Floats, shifts: Floats) -> Floats:
    """Dual-quaternion skinning: blending the matrices would pinch the shoulders for good."""
    real = Rotation.from_matrix(turns).as_quat(canonical=True)
    axis, scalar = real[:, :3], real[:, 3:]
    dual = np.c_[scalar * shifts + np.cross(shifts, axis), -(shifts * axis).sum(1)] / 2
    real, dual = (
        np.array([weights @ real, weights @ dual]) / np.linalg.norm(weights @ real, axis=1)[:, None]
    )
    shift = (
        real[:, 3:] * dual[:, :3] - dual[:, 3:] * real[:, :3] + np.cross(real[:, :3], dual[:, :3])
    )
    return Rotation.from_quat(real).apply(vertices) + 2 * shift


def plain_front(vertices: Floats) -> Floats:
    """Lay chest and belly onto the smooth sheet that fits them best. `vertices` are in metres."""
    x, y, z = vertices.T
    outwards = np.maximum(np.abs(x) / 0.155, np.abs(y - 0.02) / 0.27)
    front = (outwards < 1) & (z > 0.04)
    terms = chebvander2d((x[front] / 0.155) ** 2 * 2 - 1, (y[front] - 0.02) / 0.27, [2, 6])
    sparse = KDTree(vertices[front]).query(vertices[front], 8)[0].mean(1)  # each area counts alike
    sheet = terms @ np.linalg.lstsq(terms * sparse[:, None], z[front] * sparse)[0]
    share = np.clip((1 - outwards[front]) / 0.25, 0, 1) * np.clip((z[front] - 0.04) / 0.03, 0, 1)
    plain = vertices.copy()
    plain[front, 2] += (sheet - z[front]) * share**2 * (3 - 2 * share)
    return plain


def simplify(vertices: Floats, faces: Ints) -> Ints:
    """Fewer faces on the nearest of the same vertices, so they need no weights of their own."""
    points, coarse = fast_simplification.simplify(vertices, faces, target_count=COARSE_FACES)
    coarse = KDTree(vertices).query(points)[1][coarse]
    return coarse[(coarse != np.roll(coarse, 1, axis=1)).all(1)]


def main() -> None:
    mesh, joints, tips, parents, weights = load()
    np.put_along_axis(weights, weights.argsort(1)[:, :-4], 0, 1)  # engines take four bones a vertex
    weights /= weights.sum(1, keepdims=True)
    turns, places = t_pose(joints, tips, parents)
    shifts = places - np.einsum("jab,jb->ja", turns, joints)
    vertices = repose(smooth(mesh, joints, weights), weights, turns, shifts)
    scale = HEIGHT_M / np.ptp(vertices[:, 1])
    vertices = plain_front((vertices - places[0]) * scale + PELVIS)
    np.savez_compressed(
        MANNEQUIN,
        vertices=vertices.astype(np.float32),
        joints=((places - places[0]) * scale + PELVIS).astype(np.float32),
        faces=mesh.faces.astype(np.uint16),
        coarse_faces=simplify(vertices, np.array(mesh.faces)).astype(np.uint16),
        weights=weights.astype(np.float32),
        parents=parents,
    )


if __name__ == "__main__":
    main()
