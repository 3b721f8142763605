"""The figures of docs/exporting.md.

    python -m benchmarks.exporting MIXAMO.fbx UNREAL.fbx [MEASURE]...

`rotations` and `speed` need `blender` on the PATH.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.animation_measures import extra_slides_m, limb_degrees, seam_ratios
from benchmarks.data import DATA, cmu_index, cmu_takes
from locate_core.api import propose
from locate_core.errors import InputError
from locate_core.motion.animation.character import load_character
from locate_core.motion.animation.contacts import foot_contacts
from locate_core.motion.export import ExportOptions, export_take
from locate_core.motion.export.clip import make_clip
from locate_core.motion.formats import read_motion

FILES = DATA / "motion-formats"
GAME = FILES / "game_character_many_clips.glb"
CAPTURES = [*sorted(FILES.glob("*.bvh")), FILES / "cmu_91_48_binary.fbx"]


def in_blender(folder, jobs):
    (path := folder / "jobs.json").write_text(json.dumps(jobs, default=str))
    script, blender = Path(__file__).with_name("in_blender.py"), Path(shutil.which("blender"))
    command = [blender, "-b", "--factory-startup", "--python-exit-code", "1", "-P", script]
    own_python = {"PATH": str(blender.parent), "HOME": os.environ["HOME"]}
    subprocess.run([*command, "--", path], check=True, stdout=subprocess.DEVNULL, env=own_python)
    return json.loads(path.read_text())


def worst_degrees(ours, theirs):
    apart = np.linalg.norm(ours - np.array(theirs), axis=(-2, -1)) / 8**0.5
    return np.degrees(2 * np.arcsin(np.minimum(apart, 1))).max()


def rotations(folder, rigs):
    """Every bone's turn from rest, in a second of each source, on that source's own rig."""
    sources = [
        FILES / f"{name}.bvh" for name in ("bandai_byebye", "cmu_02_01", "pirouette_daz_rig")
    ]
    jobs, truths = [], []
    for source in (*sources, *rigs.values()):
        for suffix in (".fbx", ".glb"):
            out = folder / f"{source.stem}_out{suffix}"
            motion = export_take(source, out, ExportOptions(end_s=1, character=source))
            frames, ours = np.array(motion.frame_range(0, 1)), motion.skeleton
            truth = dict(zip(ours.rig.full_names, ours.pose(frames)[0].swapaxes(0, 1), strict=True))
            back = read_motion(out).skeleton
            seen = dict(zip(back.rig.names, back.pose(frames)[0].swapaxes(0, 1), strict=True))
            worst = max(worst_degrees(truth[name], seen[name]) for name in truth)
            truths.append((out.name, truth, worst))
            jobs.append(["deltas", out, motion.fps, len(frames)])
    for (name, truth, worst), seen in zip(truths, in_blender(folder, jobs), strict=True):
        both = truth.keys() & seen.keys()
        by_blender = max(worst_degrees(truth[bone], seen[bone]) for bone in both)
        reader = "ufbx" if name.endswith(".fbx") else "ours"
        print(
            f"{name:38} {reader} {worst:.4f}°  Blender {by_blender:.4f}°, {len(both)} of {len(truth)} nodes"
        )


def gaits():
    """Twenty takes of 1.3 to 10 s that CMU describes as just a run or a walk: every run first."""
    found = {"walk": [], "run": []}
    for key, motion in cmu_takes("training", "validation"):
        entry = cmu_index()[key]
        match = re.fullmatch("(walk|run)(/jog)?", entry["description"].lower())
        if match and not entry.get("glitch") and 1.3 <= motion.duration_s <= 10:
            found[match[1]].append((key, motion))
    return [*found["run"], *found["walk"]][:20]


def report_slides(title, slides_m):
    slides = 100 * np.array(slides_m)
    print(
        f"{title}: extra slide {slides.mean():.2f} cm a contact, at most {slides.max():.2f}; "
        f"{(slides > 1).sum()} of {len(slides)} contacts over 1 cm"
    )


def retargeting(_folder, rigs):
    takes = [*map(read_motion, CAPTURES), *(motion for _, motion in gaits())]
    for name, path in rigs.items():
        angles, slides = [], []
        for motion in takes:
            result = make_clip("", motion, ExportOptions(), load_character(path)).animation.joints()
            angles.append(limb_degrees(motion.joints, result))
            contacts = foot_contacts(motion.joints, motion.fps, motion.floor_m)
            slides += extra_slides_m(motion.joints, result, contacts)
        print(
            f"{name}: limbs {np.mean(angles):.2f}° on average, {max(angles):.2f}° in the worst take"
        )
        report_slides(name, slides)


def loops(_folder, _rigs):
    ratios, slides = [], []
    for key, motion in gaits():
        try:
            clip = make_clip(key, motion, ExportOptions(loop=True), load_character(GAME))
        except InputError as error:
            print(f"{key}: {error}")
            continue
        cycle = clip.animation.joints()
        source = motion.joints[round(clip.start_s * motion.fps) :][: len(cycle)]
        ratios.append(seam_ratios(cycle))
        slides += extra_slides_m(source, cycle, foot_contacts(source, motion.fps, motion.floor_m))
    pose, velocity = np.max(ratios, axis=0)
    print(f"{len(ratios)} loops: the seam is at most {pose:.3f} of the largest step in pose,")
    print(f"and {velocity:.3f} of the largest change in velocity")
    print(f"{(np.max(ratios, axis=1) > 1).sum()} have a seam larger than any step inside")
    report_slides("looped on the game character", slides)


def markers(_folder, _rigs):
    c3d, bvh = (read_motion(FILES / f"cmu_02_01.{suffix}") for suffix in ("c3d", "bvh"))
    solved = bvh.joints[1:]  # after its T-pose
    ours, theirs = (complex(*(j[-1, 0] - j[0, 0])[[2, 0]]) for j in (c3d.joints, solved))
    turn = np.angle(theirs / ours)  # The two files' floors have different axes.
    cos, sin = np.cos(turn), np.sin(turn)
    turned = c3d.joints @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    print(f"C3D against BVH: limbs {limb_degrees(turned, solved):.2f}° on average")
    for name, motion in (("C3D", c3d), ("BVH", bvh)):
        print(name, [f"{s.label} {s.start_s:.2f} to {s.end_s:.2f}" for s in propose(motion)])


def speed(folder, _rigs):
    """100 hits of two seconds, each from a file of its own, as FBX on the game character."""
    hits, takes = [], sorted(FILES.glob("*.bvh"))
    for number in range(100):
        source = shutil.copy(takes[number % len(takes)], folder / f"{number}.bvh")
        hits.append((Path(source), 0.1 * (number % 8), folder / f"{number}.fbx"))
    began = time.process_time()
    motions = [
        export_take(path, out, ExportOptions(s, s + 2, character=GAME)) for path, s, out in hits
    ]
    ours_s = time.process_time() - began
    cuts = [
        (path, round(s * motion.fps), round((s + 2) * motion.fps), out)
        for (path, s, out), motion in zip(hits, motions, strict=True)
    ]
    (blender_s,) = in_blender(folder, [["export_hits", cuts]])
    print(
        f"100 hits, CPU: ours {ours_s:.1f} s, Blender {blender_s:.1f} s, {blender_s / ours_s:.1f} times"
    )


if __name__ == "__main__":
    mixamo, unreal, *wanted = sys.argv[1:]
    rigs = {"Mixamo": Path(mixamo), "Unreal": Path(unreal), "game character": GAME}
    for measure in (rotations, retargeting, loops, markers, speed):
        if measure.__name__ in wanted or not wanted:
            with TemporaryDirectory() as folder:
                measure(Path(folder), rigs)
