"""How long each format takes to open, at a usual length and ten times that.

BVH is also timed beside pybvh, which must then work out the joints' positions too. Times are CPU
time, the FBX reader's child process included, and the least of several runs.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pybvh

from benchmarks.data import DATA
from locate_core.files import RESOURCES
from locate_core.motion.export import ExportOptions, export_take
from locate_core.motion.formats import read_motion
from locate_core.motion.posing.render import render_frames
from tests.motion import scenes, takes

FILES = DATA / "motion-formats"


def cpu_ms(job, given):
    def clock():
        return time.process_time() + sum(os.times()[2:4])

    times = []
    for _ in range(7):
        start = clock()
        job(given)
        times.append(clock() - start)
    return 1000 * min(times)


def repeated_bvh(source, path, repeats):
    header, _, motion = source.read_text().partition("Frames:")
    count, rate, *rows = motion.strip().splitlines()
    path.write_text("\n".join([f"{header}Frames: {int(count) * repeats}", rate, *rows * repeats]))
    return path


def samples(folder, repeats):
    for name in ("cmu_02_04", "pirouette_daz_rig", "xsens_boxing_120Hz"):
        yield repeated_bvh(FILES / f"{name}.bvh", folder / f"{name}.bvh", repeats)
    with np.load(RESOURCES / "sample_take.npz") as take:
        poses, trans = (np.tile(take[key], (repeats, 1)) for key in ("poses", "trans"))
    amass = takes.save(
        folder / "amass.npz", poses=poses.astype(float), trans=trans, mocap_framerate=60
    )
    yield amass
    body = poses[:, :66].reshape(-1, 22, 3)
    yield takes.save(
        folder / "take.smpl", smplVersion=2, frameRate=60, bodyPose=body, bodyTranslation=trans
    )
    for name, joints in (("joints.npz", True), ("take.glb", False)):
        export_take(amass, folder / name, ExportOptions(fps=30, joints=joints))
        yield folder / name
    np.save(folder / "humanml3d.npy", np.tile(takes.humanml3d_features()[0], (5 * repeats, 1)))
    yield folder / "humanml3d.npy"
    (folder / "pkummd.txt").write_bytes(
        (FILES / "pkummd_0160-L_skeleton.txt").read_bytes() * repeats
    )
    yield folder / "pkummd.txt"
    yield scenes.write_fbx(folder / "ascii.fbx", "mixamo", repeats=5 * repeats)


def main():
    print(f"{'file':24}{'frames':>8}{'ms':>9}{'pybvh':>9}{'ratio':>7}")
    for repeats in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            for path in samples(Path(folder), repeats):
                ours = cpu_ms(read_motion, path)
                line = f"{path.name:24}{read_motion(path).frames:8}{ours:9.1f}"
                if path.suffix == ".bvh":
                    theirs = cpu_ms(lambda path: pybvh.read_bvh_file(path).node_positions(), path)
                    line += f"{theirs:9.1f}{theirs / ours:7.1f}"
                print(line)
    motion = read_motion(RESOURCES / "sample_take.npz")
    for size in ((160, 120), (640, 480)):
        ms = cpu_ms(lambda size: list(render_frames(motion, range(200, 220), size)), size) / 20
        print(f"drawing a frame at {size[0]}x{size[1]}: {ms:.1f} ms")


if __name__ == "__main__":
    main()
