"""The network's shape and its losses. A checkpoint stores the settings that made it."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from locate_core.features.body import STEP_S
from locate_core.features.extractors import EXTRACTORS, Extractor

CELL_STEPS = 2  # a cell is the embedding of this many steps
CELL_S = CELL_STEPS * STEP_S


def _extractor_name(name: str) -> str:
    name = "body" if name == "steps" else name  # as format 1 called it
    if name not in EXTRACTORS:
        raise ValueError(f"choose from {', '.join(EXTRACTORS)}")
    return name


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ModelConfig(Settings):
    input: Annotated[str, AfterValidator(_extractor_name)] = "body"
    width: int = Field(128, ge=8, le=1024, multiple_of=2)
    hidden: int = Field(256, ge=8, le=4096)
    heads: int = Field(4, ge=1, le=16)
    points: int = Field(2, ge=1, le=16)
    levels: int = Field(5, ge=1, le=6)
    conv_blocks: int = Field(2, ge=0, le=6)
    encoder_layers: int = Field(1, ge=0, le=12)
    decoder_layers: int = Field(2, ge=1, le=12)
    steps_per_query: int = Field(3, ge=1, le=16)
    two_stage: bool = True
    refine: bool = True
    step_head: bool = True
    cell_size: int = Field(0, ge=0, le=1024)  # of the embedding that text shares; 0 for none
    dropout: float = Field(0.1, ge=0, lt=1)
    input_dropout: float = Field(0.1, ge=0, lt=1)

    @property
    def extractor(self) -> Extractor:
        return EXTRACTORS[self.input]

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        if not self.extractor.fixed_rows and not self.two_stage:
            raise ValueError("learned queries need a fixed length, so input must be snippets")
        if self.cell_size and self.input != "body":
            raise ValueError("cells are stored beside a body's poses, so input must be body")
        if self.input == "snippets" and self.levels > 3:
            raise ValueError("100 snippets halve only twice, so levels must be at most 3")
        return self


class LossConfig(Settings):
    beta: float = Field(0.0, ge=0, lt=1)  # class balance, Eq. 5; 0 weighs all classes alike
    gamma: float = Field(2.0, ge=0)  # focus, Eq. 5
    class_weight: float = Field(2.0, ge=0)
    iou_weight: float = Field(2.0, ge=0)
    l1_weight: float = Field(0.0, ge=0)  # on times as shares of the window
    dense: bool = True  # several guesses answer for each span, and scores predict IoU
    step_weight: float = Field(1.0, ge=0)
    sentence_weight: float = Field(1.0, ge=0)  # of telling a stretch's captions from others
    concept_weight: float = Field(1.0, ge=0)  # of naming each cell, where spans or rules say
    mention_weight: float = Field(1.0, ge=0)  # of finding what a caption mentions somewhere in it
    temperature: float = Field(0.08, gt=0)


class DecodingConfig(Settings):
    nms: bool = True
    softness: float = Field(0.2, gt=0)  # each better span cuts a score by exp(-IoU² / this)
    exclusive: bool = False  # no two proposals of one class overlap
    first_stage: bool = True  # its guesses join the decoder's
    step_share: float = Field(0.25, ge=0, le=1)  # of a score, from the steps inside the span
