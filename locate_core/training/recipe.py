"""Everything that decides a training run, and the presets. Reading it does not load torch."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, ValidationError

from locate_core.errors import InputError
from locate_core.locate.card import Card
from locate_core.locate.config import DecodingConfig, LossConfig, ModelConfig, Settings


class AugmentConfig(Settings):
    mirror: float = Field(0.5, ge=0, le=1)  # how often
    speed: float = Field(0.2, ge=0, le=3)  # faster or slower by a factor of up to 1 + this
    noise_m: float = Field(0.026, ge=0)
    wander_m: float = Field(0.0, ge=0)  # slow error with outliers, as a depth camera has
    bend: float = Field(0.08, ge=0)  # skews bones, as another rig's joints would
    style: float = Field(0.3, ge=0)  # adds some of what sets one performer apart from another
    close_up: float = Field(0.5, ge=0, le=1)  # how often a crop holds just one short span
    captioned: float = Field(0.0, ge=0, le=1)  # how often it holds a captioned stretch
    word_dropout: float = Field(0.1, ge=0, lt=1)
    word_noise: float = Field(0.3, ge=0)
    margin_s: float = Field(2, ge=0.2)  # the most that such a crop shows on either side


class ScheduleConfig(Settings):
    optimiser: Literal["muon", "adam"] = "muon"
    learning_rate: float = Field(2e-3, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    averaging: float = Field(0.99, ge=0, lt=1)  # the weights kept are a moving average
    steps: int = Field(700, ge=1)
    rows: int = Field(8, ge=1, le=4096)  # of a batch, in each process
    teachers: int = Field(0, ge=0, le=64)
    teacher_steps: int = Field(700, ge=1)
    taught: float = Field(0.5, ge=0, le=1)  # how often a labelled take has a teacher's spans
    seed: int = Field(0, ge=0, lt=2**31)


class Recipe(Settings):
    model: ModelConfig = ModelConfig()
    loss: LossConfig = LossConfig()
    decoding: DecodingConfig = DecodingConfig()
    augment: AugmentConfig = AugmentConfig()
    schedule: ScheduleConfig = ScheduleConfig()

    def for_pairs(self) -> "Recipe":
        """The same, for takes of two people: a network that reads a body reads its partner too."""
        return self.changed(["model.input=pair"]) if self.model.input == "body" else self

    def changed(self, changes: Sequence[str]) -> "Recipe":
        """With each change made. One reads like `model.refine=false`."""
        parts: dict[str, dict[str, Any]] = self.model_dump()
        for change in changes:
            name, _, value = (word.strip() for word in change.lower().partition("="))
            part, _, setting = name.partition(".")
            if setting not in parts.get(part, {}):
                known = [f"{part}.{key}" for key in parts.get(part, ())] or [
                    f"{p}.*" for p in parts
                ]
                raise InputError(f"there is no setting {name!r}; choose from {', '.join(known)}")
            parts[part][setting] = value
        try:
            return Recipe.model_validate(parts)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error


PRESETS = {
    "default": Recipe(decoding=DecodingConfig(exclusive=True)),
    "paper": Recipe(
        model=ModelConfig(
            input="snippets",
            width=256,
            hidden=1024,
            heads=4,
            points=4,
            levels=1,
            conv_blocks=0,
            encoder_layers=4,
            decoder_layers=4,
            steps_per_query=1,
            step_head=False,
            input_dropout=0,
        ),
        loss=LossConfig(beta=0.99, class_weight=1, l1_weight=5, dense=False),
        decoding=DecodingConfig(nms=False, first_stage=False, step_share=0),
        augment=AugmentConfig(mirror=0, speed=0, noise_m=0, bend=0, style=0, close_up=0),
        schedule=ScheduleConfig(
            optimiser="adam", learning_rate=4e-4, weight_decay=0, averaging=0, steps=3000
        ),
    ),
}


# A user has few takes, so they are varied more, their actions are shown in context, and the weights
# are averaged over most of the run, which undoes some of its learning by heart.
_FINE_TUNING = [
    "schedule.steps=400",
    "schedule.learning_rate=0.004",
    "loss.gamma=1",
    "schedule.averaging=0.998",
    "schedule.weight_decay=0.3",
    "augment.speed=1",
    "augment.noise_m=0.05",
    "augment.bend=0.15",
    "augment.style=0.6",
    "augment.close_up=0.3",
    "augment.margin_s=20",
]


def recipe_for(preset: str, changes: Sequence[str] = (), start: Card | None = None) -> Recipe:
    """A model that is fine-tuned from `start` keeps the shape that it has."""
    if preset.lower() not in PRESETS:
        raise InputError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    recipe = PRESETS[preset.lower()]
    if not start:
        return recipe.changed(changes)
    shape = start.parts[0].model.model_copy(update={"cell_size": 0})  # no captions hold it true
    tuned = recipe.model_copy(update={"model": shape}).changed([*_FINE_TUNING, *changes])
    if tuned.model != shape or recipe.model.extractor.fixed_rows != shape.extractor.fixed_rows:
        raise InputError(
            f"fine-tuning keeps the shape of {start.name!r}, which these settings change"
        )
    return tuned
