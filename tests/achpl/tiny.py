"""A model that needs no download, and scenes in which it should know the actor."""

from dataclasses import replace

import cv2
import numpy as np
import timm
import torch
from safetensors.torch import save_file

from locate_core.achpl.config import PRESETS
from locate_core.achpl.learner import Learner
from locate_core.achpl.model import ActorModel
from locate_core.achpl.perception import Perception
from locate_core.achpl.proposals import BoxProposals
from locate_core.video import open_video
from locate_core.video.writer import write_mp4

WIDTH, HEIGHT = 192, 128
_random = np.random.default_rng(0)
_WALL = cv2.resize(_random.integers(0, 120, (30, 60, 3), np.uint8), (480, 240))
_STRIPES = cv2.resize(_random.integers(0, 120, (10, 6), np.uint8), (24, 48))


def actor_box(frame, drift=0):
    left = 20 + 2 * frame - drift * frame
    return left, 40, left + 24, 88


def draw(frame, drift=0):
    """A red figure walks, and a green one stands. The camera pans by `drift` pixels a frame."""
    world = _WALL.copy()
    for colour, left in ((0, actor_box(frame)[0]), (1, 150)):
        figure = world[40:88, left : left + 24]
        figure[:] = _STRIPES[..., None]
        figure[..., colour] = 255
    return np.ascontiguousarray(world[:HEIGHT, drift * frame : drift * frame + WIDTH])


def scene(path, frames=30, drift=0):
    write_mp4(path, (draw(frame, drift) for frame in range(frames)), np.arange(frames + 1) / 25)
    return open_video(path)


def by_colour(pictures):
    """A detector that is surer of the figure who stands."""
    found = []
    for picture in pictures:
        spots = [cv2.boundingRect((picture[..., c] > 190).astype(np.uint8)) for c in (0, 1)]
        boxes = np.array([[x, y, x + w, y + h] for x, y, w, h in spots]) / (
            picture.shape[1::-1] * 2
        )
        found.append(BoxProposals(boxes, np.array([0.8, 0.99]), np.array([0.8, 0.99])))
    return found


def mean_colours(pictures):
    return torch.nn.functional.avg_pool2d(
        torch.tensor(np.stack(pictures)).permute(0, 3, 1, 2) / 128, 8
    )


def tiny_model(name="default", **changes):
    sizes = {
        "side": 157,
        "detector_sides": (157, 157),
        "channels": 3,
        "hidden": 8 if name == "default" else 3,
    }
    preset = replace(PRESETS[name], **sizes | changes)
    return ActorModel(
        Perception(preset, mean_colours, by_colour, 3), Learner(preset, torch.device("cpu"))
    )


def write_random_weights(folder):
    """The default backbone, and a DETR and an X-CLIP of a few thousand weights each."""
    import transformers as tf

    torch.manual_seed(0)
    name = PRESETS["default"].backbone.removeprefix("timm/")
    (folder / name).mkdir()
    (folder / name / "config.json").write_text("{}")
    save_file(timm.create_model(name).state_dict(), folder / name / "model.safetensors")
    resnet = tf.ResNetConfig(
        embedding_size=4, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"]
    )
    layers = {
        f"{side}_{what}": size
        for side in ("encoder", "decoder")
        for what, size in (("layers", 1), ("ffn_dim", 16), ("attention_heads", 2))
    }
    detr = tf.DetrConfig(backbone_config=resnet, d_model=16, num_queries=5, num_labels=3, **layers)
    tf.DetrForObjectDetection(detr).save_pretrained(folder / "detr-resnet-50")
    small = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    vision = small | {
        "mit_hidden_size": 16,
        "mit_intermediate_size": 16,
        "mit_num_attention_heads": 2,
    }
    xclip = tf.XCLIPConfig(
        text_config=small, vision_config=vision, projection_dim=16, prompt_layers=1
    )
    tf.XCLIPModel(xclip).save_pretrained(folder / "xclip-base-patch32")
    return folder
