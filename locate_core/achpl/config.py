"""The presets. Nothing here loads torch."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from locate_core.errors import InputError

Source: TypeAlias = Literal["detr", "selective-search"]
DETR = "facebook/detr-resnet-50"
XCLIP = "microsoft/xclip-base-patch32"


@dataclass(frozen=True)
class Preset:
    name: str
    step_s: float  # how often the networks run; 0 is on every frame
    # Scene features
    backbone: str
    layers: int  # how many of the backbone's are kept
    channels: int
    unit: float  # features are measured in this, so as not to saturate the LSTMs
    side: int  # pictures are scaled to the area of this square
    square: bool  # and to its shape
    stabilise: bool  # undo the camera's motion before predicting
    # Proposals
    # As `side`: small videos grow to one, large ones shrink to the other.
    detector_sides: tuple[int, int]
    min_objectness: float
    thing_weight: float  # the worth of anything that the detector does not take for a person
    # Prediction
    hidden: int
    residual: bool  # predict the change in the features, and not the features
    rate: float
    surprised_factor: float  # of the rate, when the loss jumps
    calm_factor: float
    # Selection
    cells: int  # K
    boxes: int  # N
    by_centre: bool  # a cell selects the boxes centred in it, and not all that cover it
    min_confidence: float  # of a selected box, as a share of the most confident one's
    min_share: float = 0.2  # of the leading tube's merit, for another to be kept
    depth: int = 3  # LSTMs in the stack

    def for_group(self) -> "Preset":
        return replace(self, cells=25, boxes=25, min_share=0)


PRESETS = {
    "default": Preset(
        "default",
        step_s=1 / 6,
        backbone="timm/mobilenetv3_large_100.ra_in1k",
        layers=5,
        channels=40,
        unit=8,
        side=277,
        square=False,
        stabilise=True,
        detector_sides=(370, 640),
        min_objectness=0.04,
        thing_weight=0.05,
        hidden=32,
        residual=True,
        rate=3e-3,
        surprised_factor=0.1,
        calm_factor=1,
        cells=10,
        boxes=10,
        by_centre=False,
        min_confidence=0.4,
    ),
    "paper": Preset(
        "paper",
        step_s=0,
        backbone="timm/vgg16.tv_in1k",
        layers=31,
        channels=512,
        unit=1,
        side=512,
        square=True,
        stabilise=False,
        detector_sides=(512, 512),
        min_objectness=0.01,
        thing_weight=1,
        hidden=512,
        residual=False,
        rate=1e-10,
        surprised_factor=0.1,
        calm_factor=0.01,
        cells=5,
        boxes=10,
        by_centre=True,
        min_confidence=0,
    ),
}


def preset_named(name: str) -> Preset:
    if name.lower() not in PRESETS:
        raise InputError(f"no preset is called {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name.lower()]
