"""Boxes around whatever may be an object (section 3.1). Here, a picture is 1 wide and 1 high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
import torch
from torchvision.ops import box_convert, nms

from locate_core.achpl.frozen import Frozen, load_transformer, resized
from locate_core.arrays import Floats
from locate_core.labels.boxes import area, size
from locate_core.video import Picture

_PERSON = 1  # among COCO's classes
_SAME_OBJECT_IOU = 0.7


@dataclass(frozen=True)
class BoxProposals:
    boxes: Floats  # [N, 4]
    objectness: Floats  # [N]
    person: Floats  # [N]: the part of the objectness that is for a person


ProposalSource: TypeAlias = Callable[[Sequence[Picture]], list[BoxProposals]]


class Detr:
    def __init__(self, folder: Path, min_objectness: float, device: torch.device) -> None:
        from transformers import DetrForObjectDetection

        detr = load_transformer(DetrForObjectDetection, folder)
        self._frozen = Frozen(detr.model, device)
        # These stay in float32: in bfloat16 a box's edges would move in steps of several pixels.
        self._classes = detr.class_labels_classifier.to(device)
        self._boxes = detr.bbox_predictor.to(device)
        self._min_objectness = min_objectness

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[Picture]) -> list[BoxProposals]:
        queries = self._frozen.network(self._frozen.batch(pictures)).last_hidden_state.float()
        # [pictures, queries, classes + nothing]
        probabilities = self._classes(queries).softmax(-1).cpu()
        corners = box_convert(self._boxes(queries).sigmoid(), "cxcywh", "xyxy").clamp(0, 1).cpu()
        found = []
        for boxes, objectness, person in zip(
            corners, 1 - probabilities[..., -1], probabilities[..., _PERSON], strict=True
        ):
            kept = nms(boxes, objectness + person, _SAME_OBJECT_IOU)
            kept = kept[objectness[kept] >= self._min_objectness]
            kept = kept[(boxes[kept, 2:] - boxes[kept, :2]).amin(1) > 1e-3]
            found.append(
                BoxProposals(*(part[kept].double().numpy() for part in (boxes, objectness, person)))
            )
        return found


def no_proposals(pictures: Sequence[Picture]) -> list[BoxProposals]:
    return [BoxProposals(np.zeros((0, 4)), np.zeros(0), np.zeros(0))] * len(pictures)


def selective_search(pictures: Sequence[Picture]) -> list[BoxProposals]:
    """Needs no weights, and knows nothing of people: every box is as good as another."""
    return [_regions(picture) for picture in pictures]


def _regions(picture: Picture, longest: int = 256, most: int = 300) -> BoxProposals:
    scale = longest / max(picture.shape)
    height, width = (max(round(side * scale), 16) for side in picture.shape[:2])
    search = cv2.ximgproc.segmentation.createSelectiveSearchSegmentation()
    search.setBaseImage(np.ascontiguousarray(resized(picture, (width, height))[..., ::-1]))
    search.switchToSelectiveSearchFast()
    rectangles = np.unique(search.process(), axis=0)  # OpenCV shuffles them
    boxes = np.c_[rectangles[:, :2], rectangles[:, :2] + rectangles[:, 2:]] / ([width, height] * 2)
    boxes = boxes[(size(boxes).min(1) > 0.06) & (area(boxes) < 0.9)]
    distinct = nms(torch.from_numpy(boxes), torch.from_numpy(area(boxes)), _SAME_OBJECT_IOU)
    kept = distinct[:most].numpy()
    return BoxProposals(boxes[kept], np.ones(len(kept)), np.zeros(len(kept)))
