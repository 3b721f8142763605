"""The video data sets, and scenes made from them."""

import json
import random

import cv2
import numpy as np

from benchmarks.data import DATA
from locate_core.video import open_video
from locate_core.video.writer import write_mp4

VIDEO = DATA / "video"


def clips(name):
    """The entries of a data set's `gt.json`, each with its `path`."""
    listed = json.loads((VIDEO / name / "gt.json").read_text())["clips"]
    return [clip | {"path": VIDEO / name / clip["file"]} for clip in listed]


def jhmdb(subset, count=None):
    """Split 1's `train` or `test` clips in a seeded order, or the first so many of them."""
    chosen = [clip for clip in clips("jhmdb") if clip["split"]["1"] == subset]
    random.Random(0).shuffle(chosen)
    return chosen[:count]


def scenes(folder, subset, count, drifting):
    """Each is a JHMDB clip, on alternate sides of another's middle frame held still."""
    chosen = jhmdb(subset, 2 * count)
    for number, (acting, frozen) in enumerate(zip(chosen[::2], chosen[1::2], strict=True)):
        path = folder / f"{subset}_{'drifting' if drifting else 'still'}_{number}.mp4"
        with open_video(acting["path"]) as video, open_video(frozen["path"]) as other:
            still, on_right = other.frame(other.frames // 2), number % 2
            cameras = [_camera(frame * drifting, number) for frame in range(video.frames)]
            canvases = (np.hstack([still, p] if on_right else [p, still]) for p in video)
            pictures = (
                cv2.warpAffine(canvas, camera, canvas.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
                for canvas, camera in zip(canvases, cameras, strict=True)
            )
            write_mp4(path, pictures, video.times)
        boxes = []
        for frame, *box in acting["tracks"][0]["boxes"]:
            corners = np.reshape(box, (2, 2)) + np.array([video.width * on_right, 0])
            moved = np.c_[corners, [1, 1]] @ cameras[frame].T
            boxes.append([frame, *moved.clip(0, [2 * video.width, video.height]).ravel().tolist()])
        yield {"file": path.name, "path": path, "tracks": [{"label": "", "boxes": boxes}]}


def _camera(frame, number):
    """Pans by up to 1.2 pixels a frame, bobs, and slowly zooms in."""
    camera = cv2.getRotationMatrix2D((320, 120), 0, 1 + 0.001 * frame)
    camera[:, 2] += 24 * np.sin(frame / 20) * (-1) ** (number // 2), 6 * np.sin(frame / 7)
    return camera
