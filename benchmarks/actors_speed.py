"""Frames a second of each preset, from the file to the tubes: python -m benchmarks.actors_speed

CPU time sums the threads, so on a busy machine run it with OMP_NUM_THREADS=1 and go by that.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch

from benchmarks.actors_data import VIDEO
from locate_core.achpl.model import ActorModel
from locate_core.video import open_video
from locate_core.video.writer import write_mp4

SOURCE = VIDEO / "ucf101_24" / "v_Diving_g01_c02.mp4"


def rates(model, path, frames):
    """By CPU time, and by the clock."""
    with open_video(path) as video:
        model.run(video, end=8 if model.preset.step_s else 2).finish()  # to warm up
        before = np.array([time.process_time(), time.perf_counter()])
        model.run(video, end=frames).finish()
    return frames / (np.array([time.process_time(), time.perf_counter()]) - before)


def main():
    cv2.setNumThreads(torch.get_num_threads())
    default, paper = ActorModel.load("default"), ActorModel.load("paper")
    with TemporaryDirectory() as folder, open_video(SOURCE) as source:
        for size, frames, paper_frames in [((320, 240), 250, 16), ((1920, 1080), 75, 6)]:
            path = Path(folder, "clip.mp4")
            pictures = (cv2.resize(picture, size) for picture in source.pictures(0, frames))
            write_mp4(path, pictures, np.arange(frames + 1) / 25)
            fast, slow = rates(default, path, frames), rates(paper, path, paper_frames)
            print(f"{size[0]}x{size[1]} at 25 fps")
            for kind, one, other in zip(("CPU time", "the clock"), fast, slow, strict=True):
                print(f"  by {kind}: default {one:.1f}, paper {other:.2f}, {one / other:.1f} times")


if __name__ == "__main__":
    main()
