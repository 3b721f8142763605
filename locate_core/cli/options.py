"""Arguments and options that several commands take."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locate_core.errors import InputError
from locate_core.motion.cleanup.conventions import Axis

Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Motion files, or folders of them.")]
ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="A .locate file.")]
SourceFps = Annotated[
    float | None, Option(help="The frame rate of files that do not state theirs.")
]
Up = Annotated[
    Axis | None,
    Option(help="The files' up axis, if it is worked out wrongly.", case_sensitive=False),
]
Model = Annotated[str, Option(help="'default', or a training run's folder.")]
WeightsFolder = Annotated[
    Path | None, Option(help="A folder of weights, in place of Hugging Face.")
]
Device = Annotated[
    str | None, Option(help="cuda, cuda:N, mps or cpu. By default, the first that is here.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
RunFolder = Annotated[Path, Option("--out", help="The run's folder.")]
DryRun = Annotated[bool, Option("--dry-run", help="Only describe the data, as JSON.")]


def _positive(minutes: float | None) -> float | None:
    if minutes is not None and not 0 < minutes < math.inf:
        raise InputError("--minutes must be more than 0")
    return minutes


Minutes = Annotated[float | None, Option(callback=_positive, help="How long to train for.")]
