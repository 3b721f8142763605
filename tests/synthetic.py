"""Takes with two unmistakable actions at known times, and a network small enough to learn them."""

import json

import numpy as np

from locate_core.body.skeleton import PARENTS, rest_joints
from locate_core.body.skeleton import Joint as J
from locate_core.labels.span import Span
from locate_core.motion.motion import Motion

TINY = [
    "model.width=32",
    "model.hidden=32",
    "model.levels=3",
    "model.conv_blocks=1",
    "model.decoder_layers=1",
    "schedule.rows=2",
    "schedule.learning_rate=0.01",
]


def settings(*changes):
    return [word for change in (*TINY, *changes) for word in ("--set", change)]


def acted(seed, seconds=12.0, fps=30.0, actions=("wave", "hop")):
    """A motion and its spans."""
    random = np.random.default_rng(seed)
    times = np.arange(round(seconds * fps)) / fps
    joints = np.tile(rest_joints() - [0, rest_joints()[:, 1].min(), 0], (len(times), 1, 1))
    sway = random.uniform(0.5, 2, (22, 3)) * times[:, None, None] + random.uniform(0, 6, (22, 3))
    joints += 0.01 * np.sin(sway)
    spans, start_s = [], random.uniform(0.5, 1.5)
    while (end_s := start_s + random.uniform(1.2, 2)) < seconds - 0.3:
        name = actions[(len(spans) + seed) % len(actions)]
        swell = np.clip(np.minimum(times - start_s, end_s - times) / 0.25, 0, 1)
        if name == "hop":
            joints[..., 1] += (0.2 * swell * np.abs(np.sin(7 * times)))[:, None]
        else:
            side = int(name != "wave")
            joints[:, J.LEFT_ELBOW + side, 1] += 0.25 * swell
            joints[:, J.LEFT_WRIST + side, 1] += 0.5 * swell
            joints[:, J.LEFT_WRIST + side, 2] += 0.15 * swell * np.sin(9 * times)
        spans.append(Span(name, round(start_s, 2), round(end_s, 2)))
        start_s = end_s + random.uniform(0.8, 1.6)
    return Motion(joints.astype(np.float32), fps), spans


def save_take(path, motion):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, joints=motion.joints, fps=motion.fps)
    return path


def save_pair(path, *motions):
    """A BVH file of several people, in which every joint has its own position."""

    def node(joint, person):
        offset = rest_joints()[joint] - (rest_joints()[PARENTS[joint]] if joint else 0)
        children = [child for child in range(1, 22) if PARENTS[child] == joint]
        order.append((person, joint))
        return (
            f"{'JOINT' if joint else 'ROOT'} p{person}:{J(joint).name.lower()}\n{{\n"
            f"OFFSET {' '.join(f'{x:.4f}' for x in offset)}\n"
            f"CHANNELS 3 Xposition Yposition Zposition\n{''.join(node(c, person) for c in children)}}}\n"
        )

    order = []
    header = "".join(node(0, person) for person in range(len(motions)))
    columns = [
        motions[p].joints[:, j] - (motions[p].joints[:, PARENTS[j]] if j else 0) for p, j in order
    ]
    header = (
        f"HIERARCHY\n{header}MOTION\nFrames: {motions[0].frames}\nFrame Time: {1 / motions[0].fps}"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.concatenate(columns, axis=1), "%.4f", header=header, comments="")
    return path


def save_library(folder, count, validation=0):
    """Takes in `folder`/takes, and the path of their ActivityNet labels."""
    database = {}
    for seed in range(count):
        motion, spans = acted(seed)
        save_take(folder / "takes" / f"take{seed:02}.npz", motion)
        database[f"take{seed:02}"] = {
            "subset": "validation" if seed < validation else "training",
            "duration": motion.duration_s,
            "annotations": [{"label": s.label, "segment": [s.start_s, s.end_s]} for s in spans],
        }
    (folder / "labels.json").write_text(json.dumps({"database": database}))
    return folder / "labels.json"
