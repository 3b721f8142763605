"""The user's own SMPL, SMPL-H and SMPL-X files."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from locate_core.archive import open_archive
from locate_core.arrays import Floats, Ints, all_finite
from locate_core.body.body import Body
from locate_core.body.pickles import read_arrays
from locate_core.body.poses import SmplPoses
from locate_core.errors import InputError, blame

_KEYS = ("v_template", "f", "shapedirs", "posedirs", "J_regressor", "weights", "kintree_table")
_FAMILIES = {24: "smpl", 52: "smplh", 55: "smplx"}
# SMPL and SMPL-H share their mesh and betas. SMPL-X's betas mean something else.
_STAND_INS = {"smpl": ("smpl", "smplh"), "smplh": ("smplh", "smpl"), "smplx": ("smplx",)}
_SHAPE_DIRECTIONS = 300  # SMPL-X's further ones are facial expressions
_GENDERS = {"female": "female", "f": "female", "male": "male", "m": "male", "neutral": "neutral"}


@dataclass(frozen=True, eq=False)
class _Model:
    template: Floats
    faces: Ints
    shapes: Floats  # [V, 3, betas]
    correctives: Floats
    regressor: Floats  # [J, V]
    weights: Floats
    parents: Ints


def body_files(folder: Path) -> dict[str, list[Path]]:
    """By gender, the files under `folder` that are named as the SMPL downloads name theirs."""
    files: dict[str, list[Path]] = {}
    for path in sorted(
        file for depth in range(1, 5) for file in folder.glob("/".join("*" * depth))
    ):
        words = re.split("[^a-z]+", f"{path.parent.name}/{path.stem}".lower())
        genders = [_GENDERS[word] for word in words if word in _GENDERS]
        if (
            genders
            and path.suffix.lower() in (".npz", ".pkl")
            and re.search("smpl|model", path.stem.lower())
        ):
            files.setdefault(genders[-1], []).append(path)
    if not files:
        raise InputError(
            "holds no SMPL body file, such as SMPLX_MALE.npz or male/model.npz", folder
        )
    return files


def licensed_body(folder: Path, smpl: SmplPoses) -> Body:
    """The body of the take's family and gender, shaped by its betas."""
    try:
        import torch
        from smplx.lbs import blend_shapes, vertices2joints
    except ImportError as error:
        raise InputError("showing SMPL bodies needs the extra: pip install '.[smpl]'") from error

    model = _find(folder, smpl.family, smpl.gender)
    count = min(len(smpl.betas), model.shapes.shape[2])
    betas, shapes = torch.tensor(smpl.betas[None, :count]), torch.tensor(model.shapes[..., :count])
    vertices = torch.tensor(model.template) + blend_shapes(betas, shapes)
    joints = vertices2joints(torch.tensor(model.regressor), vertices)
    return Body(
        vertices[0].numpy(),
        model.faces,
        joints[0].numpy(),
        model.parents,
        model.weights,
        model.correctives,
    )


def _find(folder: Path, family: str, gender: str) -> _Model:
    """Betas belong to one gender's shape space, so no other gender's file will do."""
    paths = body_files(folder).get(gender, [])
    faults = []
    for wanted in _STAND_INS[family]:
        for path in sorted(paths, key=lambda path: (wanted not in str(path).lower(), path.suffix)):
            try:
                model = _load(path, path.stat().st_mtime_ns)
            except InputError as error:
                faults.append(error)
                continue
            if _FAMILIES[len(model.parents)] == wanted:
                return model
    name = family.upper().replace("LH", "L-H").replace("LX", "L-X")
    raise faults[0] if faults else InputError(f"holds no {gender} {name} body", folder)


@lru_cache(maxsize=3)
def _load(path: Path, _version: int) -> _Model:
    with blame(path):
        if path.suffix.lower() == ".pkl":
            arrays = read_arrays(path, _KEYS)
        else:
            with open_archive(path) as archive:
                arrays = [archive.numbers(key) for key in _KEYS]
        return _model(*arrays)


def _model(
    template: Floats,
    faces: Floats,
    shapes: Floats,
    correctives: Floats,
    regressor: Floats,
    weights: Floats,
    tree: Floats,
) -> _Model:
    vertices, joints = weights.shape if weights.ndim == 2 else (0, 0)
    fits = (
        joints in _FAMILIES
        and template.shape == shapes.shape[:-1] == (vertices, 3)
        and correctives.shape == (vertices, 3, 9 * joints - 9)
        and (regressor.shape, tree.shape, faces.shape[1:])
        == ((joints, vertices), (2, joints), (3,))
        and len(faces)
        and 0 <= faces.min() <= faces.max() < vertices
    )
    if not fits:
        raise InputError("its arrays do not have the shapes of an SMPL, SMPL-H or SMPL-X body")
    if not ((tree[0, 1:] >= 0) & (tree[0, 1:] < np.arange(1, joints))).all():
        raise InputError("its 'kintree_table' is not a skeleton")
    if not all(map(all_finite, (template, shapes, correctives, regressor, weights))):
        raise InputError("has values that are not finite numbers")
    parents = np.r_[-1, tree[0, 1:].astype(int)]
    shapes, correctives = shapes[..., :_SHAPE_DIRECTIONS], correctives.reshape(vertices * 3, -1)
    return _Model(template, faces.astype(int), shapes, correctives, regressor, weights, parents)
