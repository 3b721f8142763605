import numpy as np

from locate_core.body.skeleton import MIRRORED
from locate_core.motion.formats import joints
from locate_core.motion.library import find_takes
from locate_core.motion.motion import Motion
from locate_core.project import clip_edits
from locate_core.project.project import Project
from tests.synthetic import save_pair


def mirrored(motion):
    return Motion(motion.joints[:, MIRRORED] * np.float32([-1, 1, 1]), motion.fps)


def turned(motion):
    return Motion(motion.joints[..., ::-1] * np.float32([1, 1, -1]), motion.fps)


def add_takes(project, motions):
    folder = project.path.parent / "takes"
    for key, motion in motions.items():
        joints.write(folder / f"{key}.npz", motion)
    clip_edits.add(project, find_takes([folder]))


def add_pair(project, key, *motions):
    path = save_pair(project.path.parent / "takes" / f"{key}.bvh", *motions)
    clip_edits.add(project, find_takes([path]))


def sure(answer):
    return [hit for hit in answer.hits if not hit.weak]


def clips_of(answer):
    return {hit.clip for hit in sure(answer)}


def make_project(folder, motions):
    project = Project(folder / "takes.locate", create=True)
    add_takes(project, motions)
    return project


def clip_ids(project):
    return {clip.key: clip.id for clip in project.clips()}


def middle(hit):
    return (hit.start_s + hit.end_s) / 2
