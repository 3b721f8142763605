"""What search is measured against: pose distance, and text mapped to its nearest BT20 class."""

import numpy as np
import torch

from locate_core.body.skeleton import Joint as J
from locate_core.geometry import unit

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def poses(joints, fps=30):
    """[T, 132]: joints about the pelvis, turned to face one way, and their velocities."""
    left = unit((joints[:, J.LEFT_HIP] - joints[:, J.RIGHT_HIP]) * np.float32([1, 0, 1]))
    up = np.broadcast_to(np.float32([0, 1, 0]), left.shape)
    local = (joints - joints[:, :1]) @ np.stack([left, up, np.cross(left, up)], -1)
    velocities = np.diff(local, axis=0, prepend=local[:1]) * fps / 5
    return np.c_[local.reshape(len(local), -1), velocities.reshape(len(local), -1)]


def pose_distances(example, frames, squares):
    """The squared distance of each window of `frames`, whose rows' squared lengths are given.

    The products come from one matrix multiplication, a cache-sized piece at a time.
    """
    size, count = len(example), len(frames) - len(example) + 1
    sums = np.r_[0, squares.cumsum(dtype=float)]
    distances = sums[size:] - sums[:count] + np.square(example).sum()
    for first in range(0, count, 4096):
        products = example @ frames[first : first + 4095 + size].T
        rows, columns = products.strides
        shape = (size, products.shape[1] - size + 1)
        diagonals = np.lib.stride_tricks.as_strided(products, shape, (rows + columns, columns))
        distances[first : first + 4096] -= 2 * diagonals.sum(0)
    return distances


def by_pose(motions):
    """A function from an example to the key and middle of each take's nearest window."""
    takes = {key: poses(motion.joints) for key, motion in motions.items()}
    frames = np.concatenate(list(takes.values()))
    squares = np.square(frames).sum(1)
    firsts = dict(zip(takes, np.cumsum([0, *map(len, takes.values())]), strict=False))

    def search(key, span, among):
        example = takes[key][round(span.start_s * 30) : round(span.end_s * 30)]
        distances, best = pose_distances(example, frames, squares), []
        for other in among:
            if (count := len(takes[other]) - len(example) + 1) > 0:
                own = distances[firsts[other] :][:count]
                best.append((own.min(), other, (own.argmin() + len(example) / 2) / 30))
        return [found[1:] for found in sorted(best)]

    return search


@torch.inference_mode()
def embed(texts):
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(ENCODER)(list(texts), padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(ENCODER)(**tokens).last_hidden_state
    return unit((states * tokens.attention_mask[..., None]).sum(1).numpy())
