"""A run's report, read back and put into words."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from locate_core.errors import InputError
from locate_core.metrics.detection import Case
from locate_core.text import counted
from locate_core.training.runs import Run

UNFINISHED = "This run has not finished. It can go on from its last checkpoint."


class Scores(BaseModel):
    map: float = Field(alias="mAP@0.5")
    f1: float = Field(alias="F1@0.5")
    ap: dict[str, float] = Field(alias="AP@0.5")
    name: str = ""


class _Resumable(BaseModel):
    plan: dict[str, Any]
    request: dict[str, Any] | None = None
    command: list[str] | None = None  # what version 0.1.0 stored in place of a request
    takes: dict[str, int]

    def command_into(self, folder: Path) -> list[str]:
        """The command that resumes this run, wherever its folder now is."""
        if self.request:
            return ["resume", "--out", str(folder)]
        words = self.command or []
        if words[:1] not in (["train"], ["benchmark"], ["adapt"]) or "--out" not in words[:-1]:
            raise InputError("was not started by a command, so it cannot be resumed here", folder)
        return [
            str(folder) if before == "--out" else word
            for before, word in zip(["", *words], words, strict=False)
        ]


class Report(_Resumable):
    spans: dict[str, int]
    validation_spans: dict[str, int]
    validation_takes: dict[str, str | None]
    validation_digest: str
    terms: list[str]
    steps: int | None = None  # None until the run has finished
    seconds: float = 0
    stopped_early: bool = False
    device: str = ""
    validation: Scores | None = None
    rival: Scores | None = None
    cases: list[Case] | None = None

    @property
    def score_text(self) -> str:
        return f"{self.validation.map:.1f}" if self.validation else ""

    def rival_of(self, model_name: str, its_report: "Report | None") -> Scores | None:
        """That model's scores on this run's validation takes, if they are known."""
        if self.rival and self.rival.name == model_name:
            return self.rival
        same_takes = its_report and its_report.validation_digest == self.validation_digest
        return its_report.validation if its_report and same_takes else None

    def verdict(self, rival: Scores | None) -> str:
        if self.steps is None:
            return UNFINISHED
        if not self.validation:
            return "No takes were held out, so nothing shows how good this model is."
        score = f"mAP {self.score_text} on {counted(self.takes['validation'], 'held-out take')}"
        if not rival:
            return f"{score}."
        lead = self.validation.map - rival.map
        how = "better than" if lead > 0 else "worse than" if lead < 0 else "the same as"
        return f"{score}: {how} the model in use, which has {rival.map:.1f}."

    def description(self) -> str:
        start = str(self.plan["from"] or "scratch").partition("@")[0]
        data = f"{counted(sum(self.spans.values()), 'span')} of {counted(self.takes['training'], 'take')}"
        lines = [f"From {start}, on {data}."]
        if self.steps is not None:
            ending = ", stopped early" * self.stopped_early
            lines.append(
                f"{self.steps:,} steps in {self.seconds:.0f} s on {self.device.upper()}{ending}."
            )
        settings = [
            word
            for before, word in zip(self.command or (), (self.command or ())[1:], strict=False)
            if before in ("--preset", "--set")
        ]
        if self.request:
            settings = [self.request["preset"], *self.request["settings"]]
        lines += [f"Settings: {', '.join(settings)}."] * bool(settings)
        return "\n".join([*lines, "", *(self.terms or ["It inherits no terms from its data."])])


class ActorReport(_Resumable):
    """Of a run on videos."""

    outcome: str = ""

    @property
    def part(self) -> str:
        return str(self.plan["part"])

    def description(self) -> str:
        what = (
            "predictor"
            if self.part == "predictor"
            else f"label head for {self.part.removesuffix('-head')}s"
        )
        return f"AC-HPL's {what}, on {counted(self.takes['training'], 'video')}."


def read_report(run: Run) -> Report | ActorReport | None:
    """None if the folder holds no run that can be read."""
    try:
        report = run.report()
        return (ActorReport if "part" in report.get("plan", ()) else Report).model_validate(report)
    except (InputError, TypeError, ValidationError):
        return None
