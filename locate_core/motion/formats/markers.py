"""Markers as a rig, with joint centres estimated for the marker sets that are known."""

import re
from collections.abc import Mapping

import numpy as np

from locate_core.arrays import Floats, non_finite_rows
from locate_core.body.skeleton import ARMS, BONE_NAMES, JOINT_COUNT, LEGS
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.geometry import cross, length, unit
from locate_core.motion.cleanup.conventions import Axis
from locate_core.motion.cleanup.gaps import bridge, ranges
from locate_core.motion.limits import check_nodes, check_rate
from locate_core.motion.rigs.rig import Replay, Rig

_UNITS_M = {"mm": 0.001, "cm": 0.01, "m": 1.0}
# For each landmark, groups of markers whose middle it is, best first. `#` is the side's letter.
# They are Plug-in Gait's, CMU's, OptiTrack's baseline and biomechanics sets', and the keypoints of
# OpenCap and Pose2Sim.
_LANDMARKS = {
    "front waist": "#asi #fwt waist#front #ias #asis",
    "back waist": "#psi #bwt waist#back #ips #psis sacr vsacral",
    "hip": "#hip #hjc",
    "knee": "#knee #kjc #kne+#knm #kne+#kni #fle+#fme",
    "outer knee": "#kne #kneeout #fle",
    "ankle": "#ankle #ajc #ank+#med #fal+#tam",
    "outer ankle": "#ank #ankleout #fal",
    "toes": "#bigtoe+#smalltoe #toein+#toeout #fm1+#fm5 #mt1+#mt5 #toe #bigtoe #fm2 #toetip",
    "shoulder": "#shoulder #sjc",
    "acromion": "#sho #shouldertop #caj #acr",
    "elbow": "#elbow #ejc #elb+#elm #hle+#hme",
    "outer elbow": "#elb #elbowout #hle",
    "wrist": "#wrist #wjc #wra+#wrb #wristin+#wristout #usp+#rsp #iwr+#owr #wra #wristout",
    "head": "lfhd+rfhd+lbhd+rbhd lah+rah+lph+rph lear+rear headtop+headfront head headtop nose",
}
# In widths of the pelvis. The hip is back, down and out from between the front markers, and
# a knee, ankle or elbow is so far in from its outer marker.
_HIP, _KNEE, _ANKLE, _ELBOW = (0.19, 0.30, 0.36), 0.2, 0.14, 0.12
_BELOW_ACROMION = 0.15  # in widths of the shoulders


def marker_rig(names: list[str], points: Floats, fps: float, units: str, up: Axis) -> Rig:
    """`points` [T, M, 3] are NaN where a marker is lost. "Anna:LASI" is one of Anna's markers.

    Each subject is a still node that carries its markers, and then its joints if its set is known.
    """
    check_rate(fps)
    subjects: dict[str, dict[str, Floats]] = {}
    for name, path in zip(names, points.swapaxes(0, 1), strict=True):
        if name and not non_finite_rows(path).all():
            subjects.setdefault(name.rpartition(":")[0], {})[name] = path
    if not subjects:
        raise InputError("has no named marker that is seen in any frame")
    nodes: list[tuple[str, int, Floats]] = []
    lost = np.zeros(len(points), bool)
    for subject, markers in subjects.items():
        top, body = len(nodes), _Body(markers)
        nodes.append((f"{subject}:markers", -1, np.zeros((len(points), 3))))
        nodes += [(name, top, bridge(p, non_finite_rows(p))) for name, p in markers.items()]
        if (joints := body.joints()) is not None:
            nodes += [(f"{subject}:{BONE_NAMES[j]}", top, joints[:, j]) for j in J]
            lost |= body.lost
        check_nodes(len(nodes))
    labels, parents, paths = zip(*nodes, strict=True)
    offsets = np.stack(paths, 1).astype(np.float32)
    still = np.tile(np.eye(3, dtype=np.float32), (len(nodes), 1, 1))
    return Rig(
        list(labels),
        np.array(parents),
        still,
        offsets[0],
        Replay(np.broadcast_to(still, (*offsets.shape, 3)), offsets),
        len(offsets),
        fps,
        up=up,
        metres_per_unit=_UNITS_M.get(units.strip().lower()),
        gaps=ranges(lost),
    )


class _UnknownSetError(Exception):
    pass


class _Body:
    """One subject's landmarks, each [T, 2, 3] with the left side first."""

    def __init__(self, markers: Mapping[str, Floats]) -> None:
        self._markers = {
            re.sub(r"[^a-z0-9]", "", name.rpartition(":")[2].lower()): path
            for name, path in markers.items()
        }
        self.lost = np.zeros(len(next(iter(markers.values()))), bool)  # of the markers used

    def joints(self) -> Floats | None:
        """[T, 22, 3], or None if the markers are of no known set."""
        try:
            legs = self._legs()
            arms = self._arms(legs[:, :, 0])
        except _UnknownSetError:
            return None
        joints = np.empty((len(legs), JOINT_COUNT, 3))
        joints[:, np.array(LEGS)], joints[:, np.array(ARMS)] = legs, arms
        hips, chest = legs[:, :, 0].mean(1), arms[:, :, 0].mean(1)
        shares = {J.PELVIS: 0.02, J.SPINE1: 0.26, J.SPINE2: 0.55, J.SPINE3: 0.7, J.NECK: 1.12}
        for joint, share in (shares | {J.HEAD: 1.32}).items():
            joints[:, joint] = hips + share * (chest - hips)
        if (head := self._find("head")) is not None:
            reach = length(joints[:, J.HEAD] - joints[:, J.NECK])[:, None]
            joints[:, J.HEAD] = joints[:, J.NECK] + reach * unit(head[:, 0] - joints[:, J.NECK])
        joints[:, [J.LEFT_COLLAR, J.RIGHT_COLLAR]] = 0.4 * arms[:, :, 0] + 0.6 * chest[:, None]
        return joints

    def _legs(self) -> Floats:
        """[T, 2, 4, 3]."""
        hips = self._find("hip")
        if hips is None:
            front, back = self._need("front waist"), self._need("back waist")
            left = front[:, 0] - front[:, 1]
            width, ahead = np.median(length(left)), unit(front.mean(1) - back.mean(1))
            centre = front.mean(1) - width * (_HIP[0] * ahead + _HIP[1] * unit(cross(ahead, left)))
            hips = centre[:, None] + _HIP[2] * width * _outwards(front)
        inwards = -_outwards(hips) * _pelvis_width(hips)
        knees, ankles = (
            self._centre(name, share * inwards)
            for name, share in (("knee", _KNEE), ("ankle", _ANKLE))
        )
        toes = self._find("toes")
        if toes is None:
            ahead = unit(cross(hips[:, :1] - hips[:, 1:], knees - ankles))
            toes = ankles + 0.3 * length(knees - ankles)[..., None] * ahead
        return np.stack([hips, knees, ankles, toes], 2)

    def _arms(self, hips: Floats) -> Floats:
        """[T, 2, 3, 3]."""
        shoulders, wrists = self._find("shoulder"), self._need("wrist")
        if shoulders is None:
            tops = self._need("acromion")
            down = unit(hips.mean(1) - tops.mean(1))[:, None]
            shoulders = tops + _BELOW_ACROMION * np.median(length(tops[:, 0] - tops[:, 1])) * down
        elbows = self._centre("elbow", -_ELBOW * _pelvis_width(hips) * _outwards(shoulders))
        return np.stack([shoulders, elbows, wrists], 2)

    def _centre(self, joint: str, inwards: Floats) -> Floats:
        centres = self._find(joint)
        return self._need(f"outer {joint}") + inwards if centres is None else centres

    def _need(self, landmark: str) -> Floats:
        if (found := self._find(landmark)) is None:
            raise _UnknownSetError
        return found

    def _find(self, landmark: str) -> Floats | None:
        for group in _LANDMARKS[landmark].split():
            sides = [group.replace("#", side).split("+") for side in "lr"]
            if all(name in self._markers for names in sides for name in names):
                return np.stack([np.mean([*map(self._path, names)], 0) for names in sides], 1)
        return None

    def _path(self, name: str) -> Floats:
        lost = non_finite_rows(self._markers[name])
        self.lost |= lost
        return bridge(self._markers[name], lost)


def _pelvis_width(hips: Floats) -> float:
    return float(np.median(length(hips[:, 0] - hips[:, 1]))) / (2 * _HIP[2])


def _outwards(pair: Floats) -> Floats:
    return unit(pair - pair[:, ::-1])
