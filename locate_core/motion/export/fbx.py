"""Clips on a character, as binary FBX: its skeleton, its mesh without materials, a take a clip."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from locate_core.arrays import Floats, Ints
from locate_core.body.body import Body
from locate_core.files import replacing
from locate_core.motion.animation.character import Character
from locate_core.motion.export import fbx_records
from locate_core.motion.export.clip import AnimationClip
from locate_core.motion.export.fbx_records import Long, Record, fields
from locate_core.motion.export.tracks import Transforms, keyed_transforms, rest_matrices
from locate_core.motion.formats.bvh import euler_angles

_CREATOR = "LocATe Studio"
_TICKS_PER_S = 46_186_158_000
_TIME_MODES: dict[float, int] = {120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 25: 10, 24: 11}
_CUSTOM_RATE = 14
_PROPERTIES = {"translation": "Lcl Translation", "rotation": "Lcl Rotation", "scale": "Lcl Scaling"}
_AXES = ("d|X", "d|Y", "d|Z")
_LINEAR_KEYS = fields(
    KeyAttrFlags=np.array([0x104], "<i4"), KeyAttrDataFloat=np.array([0, 0, 9.419963e-30, 0], "<f4")
)
_SCENE = Long(0)


class _Objects:
    def __init__(self) -> None:
        self.records: list[Record] = []
        self.connections: list[Record] = []

    def add(self, kind: str, name: str, family: str, subkind: str, *children: Record) -> Long:
        identity = Long(1000 + len(self.records))
        label = f"{name.replace(chr(0), '')}\0\1{family}"
        self.records.append(Record(kind, (identity, label, subkind), children))
        return identity

    def connect(self, child: Long, parent: Long, *to_property: str) -> None:
        kind = "OP" if to_property else "OO"
        self.connections.append(Record("C", (kind, child, parent, *to_property)))


def write(path: Path, clips: Sequence[AnimationClip]) -> None:
    """The clips are all on one character."""
    character, objects = clips[0].animation.character, _Objects()
    rest, played, keyed = keyed_transforms([clip.animation for clip in clips])
    models = _add_skeleton(objects, character, rest)
    _add_bind_pose(objects, character, models)
    takes = [
        _add_take(objects, clip, _values(transforms), keyed, models)
        for clip, transforms in zip(clips, played, strict=True)
    ]
    counts = Counter(record.name for record in objects.records) + Counter(GlobalSettings=1)
    kinds = [Record("ObjectType", (kind,), fields(Count=count)) for kind, count in counts.items()]
    document = Record("Document", (Long(1), "Scene", "Scene"), fields(RootNode=_SCENE))
    header = fields(FBXHeaderVersion=1003, FBXVersion=fbx_records.VERSION, Creator=_CREATOR)
    records = [
        Record("FBXHeaderExtension", (), header),
        *fields(
            FileId=fbx_records.FILE_ID, CreationTime=fbx_records.CREATION_TIME, Creator=_CREATOR
        ),
        _settings(character, clips),
        Record("Documents", (), [*fields(Count=1), document]),
        Record("References"),
        Record("Definitions", (), [*fields(Version=100, Count=counts.total()), *kinds]),
        Record("Objects", (), objects.records),
        Record("Connections", (), objects.connections),
        Record("Takes", (), [*fields(Current=clips[0].name), *takes]),
    ]
    with replacing(path) as stream:
        stream.write(fbx_records.encode(records))


def _properties(*rows: tuple[Any, ...]) -> Record:
    """Each row is a name, a type, a label, flags and the values."""
    return Record("Properties70", (), [Record("P", row) for row in rows])


def _time(name: str, ticks: int) -> tuple[Any, ...]:
    return name, "KTime", "Time", "", Long(ticks)


def _ticks(clip: AnimationClip) -> Ints:
    return np.round(np.arange(clip.animation.frames) * (_TICKS_PER_S / clip.animation.fps)).astype(
        "<i8"
    )


def _settings(character: Character, clips: Sequence[AnimationClip]) -> Record:
    rows: list[tuple[Any, ...]] = []
    for name, direction in zip(("Coord", "Up", "Front"), character.to_y_up, strict=True):
        axis = int(np.abs(direction).argmax())
        rows.append((f"{name}Axis", "int", "Integer", "", axis))
        rows.append((f"{name}AxisSign", "int", "Integer", "", int(direction[axis])))
    fps = min(clip.animation.fps for clip in clips)
    properties = _properties(
        *rows,
        ("UnitScaleFactor", "double", "Number", "", round(100.0 * character.metres_per_unit, 5)),
        ("TimeMode", "enum", "", "", _TIME_MODES.get(fps, _CUSTOM_RATE)),
        ("CustomFrameRate", "double", "Number", "", float(fps)),
        _time("TimeSpanStart", 0),
        _time("TimeSpanStop", _ticks(clips[0])[-1]),
    )
    return Record("GlobalSettings", (), [*fields(Version=1000), properties])


def _values(transforms: Transforms) -> dict[str, Floats]:
    """By part, each [T, N, 3]. FBX's usual rotation is about X, then Y, then Z."""
    angles = euler_angles(transforms.rotation, (2, 1, 0))[..., ::-1]
    return {"translation": transforms.translation, "rotation": angles, "scale": transforms.scale}


def _add_skeleton(objects: _Objects, character: Character, rest: Transforms) -> list[Long]:
    rig, models = character.rig, list[Long]()
    values = _values(Transforms(rest.translation[None], rest.rotation[None], rest.scale[None]))
    for node, name in enumerate(rig.full_names):
        kind, flags = ("LimbNode", "Skeleton") if character.is_bone[node] else ("Null", "Null")
        properties = _properties(
            ("InheritType", "enum", "", "", 1),  # A parent's scale applies as it does in glTF.
            ("DefaultAttributeIndex", "int", "Integer", "", 0),
            *(
                (key, key, "", "A+", *values[part][0, node].tolist())
                for part, key in _PROPERTIES.items()
            ),
        )
        models.append(objects.add("Model", name, "Model", kind, *fields(Version=232), properties))
        attribute = objects.add(
            "NodeAttribute", name, "NodeAttribute", kind, *fields(TypeFlags=flags)
        )
        objects.connect(
            models[node], models[rig.parents[node]] if rig.parents[node] >= 0 else _SCENE
        )
        objects.connect(attribute, models[node])
    return models


def _add_bind_pose(objects: _Objects, character: Character, models: list[Long]) -> None:
    """The rest pose, and the mesh that is bound in it."""
    binds = rest_matrices(*character.rig.rest)
    posed = list(zip(models, binds, strict=True))
    if character.model.mesh:
        posed.append((_add_mesh(objects, character.model.mesh, models, binds), np.eye(4)))
    nodes = [Record("PoseNode", (), fields(Node=model, Matrix=bind)) for model, bind in posed]
    about = fields(Type="BindPose", Version=100, NbPoseNodes=len(nodes))
    objects.add("Pose", "Rest", "Pose", "BindPose", *about, *nodes)


def _add_mesh(objects: _Objects, mesh: Body, bones: list[Long], binds: Floats) -> Long:
    corners = mesh.faces.astype("<i4")
    corners[:, 2] = ~corners[:, 2]  # which marks the end of a polygon
    normals = fields(
        Version=101,
        Name="",
        MappingInformationType="ByVertice",
        ReferenceInformationType="Direct",
        Normals=mesh.normals.astype("<f8"),
    )
    layer = Record("LayerElement", (), fields(Type="LayerElementNormal", TypedIndex=0))
    geometry = objects.add(
        "Geometry",
        "body",
        "Geometry",
        "Mesh",
        *fields(
            GeometryVersion=124, Vertices=mesh.vertices.astype("<f8"), PolygonVertexIndex=corners
        ),
        Record("LayerElementNormal", (0,), normals),
        Record("Layer", (0,), [*fields(Version=100), layer]),
    )
    shown = _properties(("DefaultAttributeIndex", "int", "Integer", "", 0))
    model = objects.add("Model", "body", "Model", "Mesh", *fields(Version=232), shown)
    skin = objects.add("Deformer", "body", "Deformer", "Skin", *fields(Version=101))
    for child, parent in ((model, _SCENE), (geometry, model), (skin, geometry)):
        objects.connect(child, parent)
    nodes, weights = mesh.influences
    vertices, slots = np.nonzero(weights)
    nodes, weights = nodes[vertices, slots], weights[vertices, slots]
    for node in np.flatnonzero(np.bincount(nodes)).tolist():
        held = nodes == node
        about = fields(
            Version=100,
            Indexes=vertices[held].astype("<i4"),
            Weights=weights[held],
            Transform=np.linalg.pinv(binds[node]),
            TransformLink=binds[node],
        )
        cluster = objects.add("Deformer", f"cluster {node}", "SubDeformer", "Cluster", *about)
        objects.connect(cluster, skin)
        objects.connect(bones[node], cluster)
    return model


def _add_take(
    objects: _Objects,
    clip: AnimationClip,
    values: dict[str, Floats],
    keyed: dict[str, list[int]],
    models: list[Long],
) -> Record:
    """Gives its entry in the list of takes."""
    ticks = _ticks(clip)
    span = _properties(*(_time(f"{kind}Stop", ticks[-1]) for kind in ("Local", "Reference")))
    stack = objects.add("AnimationStack", clip.name, "AnimStack", "", span)
    layer = objects.add("AnimationLayer", "Layer0", "AnimLayer", "")
    objects.connect(layer, stack)
    timing = fields(Default=0.0, KeyVer=4008, KeyTime=ticks)
    linear = [*_LINEAR_KEYS, *fields(KeyAttrRefCount=np.array([len(ticks)], "<i4"))]
    for part, nodes in keyed.items():
        for node in nodes:
            columns = dict(zip(_AXES, values[part][:, node].T.astype("<f4"), strict=True))
            defaults = _properties(
                *((a, "Number", "", "A", float(c[0])) for a, c in columns.items())
            )
            track = objects.add(
                "AnimationCurveNode", part[0].upper(), "AnimCurveNode", "", defaults
            )
            objects.connect(track, layer)
            objects.connect(track, models[node], _PROPERTIES[part])
            for axis, column in columns.items():
                keys = *timing, Record("KeyValueFloat", (column,)), *linear
                objects.connect(
                    objects.add("AnimationCurve", "", "AnimCurve", "", *keys), track, axis
                )
    times = [Record(f"{kind}Time", (Long(0), Long(ticks[-1]))) for kind in ("Local", "Reference")]
    return Record("Take", (clip.name,), [*fields(FileName=f"{clip.name}.tak"), *times])
