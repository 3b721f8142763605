"""Joint positions by name from exported files, with none of the product's code."""

import numpy as np
import pygltflib
from scipy.spatial.transform import Rotation


def bvh_parts(path):
    header, _, motion = path.read_text().partition("MOTION\n")
    lines = motion.splitlines()
    return header.split(), np.loadtxt(lines[2:], ndmin=2), 1 / float(lines[1].split()[-1])


def bvh_joints(path):
    words, rows, _ = bvh_parts(path)
    columns, stack, places = iter(rows.T), [(np.eye(3), np.zeros(3))], {}
    for at, word in enumerate(words):
        if word == "{":
            offset = np.tile(np.array(words[at + 2 : at + 5], float), (len(rows), 1))
            turn = np.eye(3)
            for channel in (
                words[at + 7 :][: int(words[at + 6])] if words[at + 5] == "CHANNELS" else []
            ):
                if "position" in channel:
                    offset[:, "XYZ".index(channel[0])] = next(columns)
                else:
                    turn = (
                        turn
                        @ Rotation.from_euler(
                            channel[0], next(columns)[:, None], degrees=True
                        ).as_matrix()
                    )
            places[words[at - 1]] = stack[-1][1] + (stack[-1][0] @ offset[..., None])[..., 0]
            stack.append((stack[-1][0] @ turn, places[words[at - 1]]))
        elif word == "}":
            stack.pop()
    return places


def glb_joints(path):
    file = pygltflib.GLTF2().load_binary(path)

    def values(index):
        accessor = file.accessors[index]
        view = file.bufferViews[accessor.bufferView]
        return np.frombuffer(
            file.binary_blob(), "<f4", view.byteLength // 4, view.byteOffset
        ).reshape(accessor.count, -1)

    (animation,) = file.animations
    tracks = {
        (c.target.node, c.target.path): values(animation.samplers[c.sampler].output)
        for c in animation.channels
    }
    places = {}

    def descend(index, turn, place):
        node = file.nodes[index]
        places[node.name] = place + turn.apply(
            np.array(tracks.get((index, "translation"), node.translation))
        )
        for child in node.children:
            descend(
                child,
                turn * Rotation.from_quat(tracks[index, "rotation"].copy()),
                places[node.name],
            )

    descend(file.skins[0].skeleton, Rotation.identity(), 0)
    return places
