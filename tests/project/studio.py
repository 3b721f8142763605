"""Small projects for tests, on media that is made here."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from locate_core.body.skeleton import PARENTS, Joint, rest_joints
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.motion.library import find_takes
from locate_core.project import clip_edits
from locate_core.project.exchange import importing
from locate_core.project.project import Project
from locate_core.project.records import ProposalSet
from locate_core.project.store import schema
from locate_core.scan import scan
from tests.synthetic import acted, save_take
from tests.video.clips import write_clip

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX limits")
ROOT = Path(__file__).parents[2]
PROPOSED = [Span("walk", 0.0, 1.0, 0.9), Span("jump", 1.0, 2.0, 0.5), Span("sit", 2.0, 3.0, 0.2)]


def in_child(function, *arguments):
    """The suite's own process has threads and open projects, so it must not be the one to fork."""
    call = f"{function.__name__}(*map(Path, sys.argv[1:]))"
    code = f"import sys; from {function.__module__} import *; {call}"
    return subprocess.Popen([sys.executable, "-c", code, *arguments], cwd=ROOT)


def tamper(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        for statement in statements:
            connection.execute(statement)


def take(path, seed=0, seconds=4.0, fps=30.0):
    return save_take(path, acted(seed, seconds, fps)[0])


def duet(path, frames=120):
    """A BVH file of two people, who stand two metres apart for four seconds."""

    def node(joint, person):
        offset = rest_joints()[joint] - (
            rest_joints()[PARENTS[joint]] if joint else [2 * person, 0, 0]
        )
        below = "".join(node(child, person) for child in range(1, 22) if PARENTS[child] == joint)
        return (
            f"{'JOINT' if joint else 'ROOT'} p{person}:{Joint(joint).name.lower()}\n{{\n"
            f"OFFSET {' '.join(f'{x:.3f}' for x in offset)}\nCHANNELS 1 Yrotation\n{below}}}\n"
        )

    rows = f"{'0 ' * 44}\n" * frames
    header = f"HIERARCHY\n{node(0, 0)}{node(0, 1)}MOTION\nFrames: {frames}\nFrame Time: 0.0333333\n"
    path.write_text(header + rows)
    return path


def media(folder):
    """Takes `a` and `b` and the video `v`, each of four seconds."""
    take(folder / "a.npz", 1)
    take(folder / "b.npz", 2)
    write_clip(folder / "v.mp4", 100)
    return folder


def project_of(path, *paths, author="ana", read=True):
    project = Project(path, create=True)
    project.author = author
    clip_edits.add(project, find_takes(paths, videos=True))
    if read:
        read_all(project)
    return project


def read_all(project):
    due = [clip for clip in project.clips() if clip.needs_reading()]
    project.store_scans({clip.id: scan(clip.path, clip.options)[0] for clip in due})
    return [clip.key for clip in due]


def propose(project, clip_id, spans=PROPOSED, model="m1"):
    clip = project.clip(clip_id)
    project.store_scans({clip_id: scan(clip.path, clip.options)[0]})
    project.store_proposals(ProposalSet(model, {clip_id: spans}))
    return project.proposals(clip_id)


def walker(x, start=0, end=50, score=1.0):
    boxes = {f: (x + f / 2, 10.0, x + 20 + f / 2, 60.0) for f in range(start, end)}
    return Track.from_boxes(boxes, score)


def propose_tubes(project, clip_id, *tracks, model="t1"):
    clip = project.clip(clip_id)
    project.store_tubes(clip_id, scan(clip.path, clip.options)[0], model, tracks)
    return project.tubes(clip_id)


def bring(project, path, *, done=False, **options):
    preview = importing.preview(project, path, **options)
    return preview, importing.apply(project, preview, done=done)


def said(project, clip_id):
    names = {action.id: action.name for action in project.classes()}
    return [(names[a.class_id], a.start_s, a.end_s) for a in project.labels(clip_id)]


def work(project):
    return {table: project.database.rows(table) for table in schema.WORK}
