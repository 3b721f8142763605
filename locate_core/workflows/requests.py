"""What a training run was asked to do. Its report stores this, so that anyone can resume it."""

import json
import math
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from locate_core.errors import InputError
from locate_core.labels.span import LabelSet
from locate_core.locate.card import SHIPPED
from locate_core.motion.formats.options import ReadOptions
from locate_core.training.runs import Run

ActorPart: TypeAlias = Literal["predictor", "actor-head", "scene-head"]


def _located(model: str) -> str:
    is_shipped = model in SHIPPED
    return model if is_shipped or not Path(model).exists() else str(Path(model).absolute())


def _positive(minutes: float) -> float:
    if not 0 < minutes < math.inf:
        raise InputError("minutes must be more than 0")
    return minutes


# Paths are absolute, as a run may resume from another working folder.
_Path = Annotated[Path, AfterValidator(Path.absolute)]
_Model = Annotated[str, AfterValidator(_located)]


class _Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")

    preset: str = "default"
    minutes: Annotated[float, AfterValidator(_positive)] | None = None
    device: str | None = None

    @property
    def seconds(self) -> float | None:
        return self.minutes and 60 * self.minutes

    def as_json(self) -> dict[str, Any]:
        return dict(json.loads(self.model_dump_json()))


class TrainRequest(_Request):
    """Train LocATe on a `project`, or on `motions` and their `labels`."""

    kind: Literal["train"] = "train"
    project: _Path | None = None
    motions: _Path | None = None
    labels: LabelSet | _Path | None = None
    benchmark: str | None = None  # `labels` is then the folder that holds its download
    unlabelled: _Path | None = None  # more takes, for teachers to label
    options: ReadOptions = ReadOptions()  # for the files in `motions` and `unlabelled`
    terms: tuple[str, ...] = ()  # credits and licences for the model's card
    start: _Model | None = None  # the model to fine-tune
    keep_classes: bool = True  # whether its other classes stay in the new model
    settings: tuple[str, ...] = ()  # as in "model.refine=false"
    baseline: _Model | None = None  # a model to score on the same takes


class AdaptRequest(_Request):
    """Train a part of AC-HPL on a project's videos."""

    kind: Literal["adapt"] = "adapt"
    project: _Path
    part: ActorPart = "predictor"
    weights: _Path | None = None  # a folder, in place of Hugging Face


Request: TypeAlias = Annotated[TrainRequest | AdaptRequest, Field(discriminator="kind")]


def stored_request(run: Run) -> Request:
    report = run.report()
    if not report.get("request"):
        if "plan" in report:
            raise InputError("stores no request; repeat the call that started it", run.folder)
        raise InputError("holds no training run", run.folder)
    try:
        return TypeAdapter[Request](Request).validate_python(report["request"])
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(
            f"its request is damaged at {place}: {fault['msg']}", run.report_file
        ) from error
