"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locate_core.motion.cleanup.conventions import Axis

Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Motion files, or folders of them.")]
ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="A .locate file.")]
SourceFps = Annotated[
    float | None,
    Option(
        help="The true frame rate of a lone file. Among several, that of those which state none."
    ),
]
OverrideFps = Annotated[
    bool, Option("--override-fps", help="Apply --source-fps to every take, whatever it states.")
]
Up = Annotated[
    Axis | None,
    Option(help="The files' up axis, if it is worked out wrongly.", case_sensitive=False),
]
WeightsFolder = Annotated[
    Path | None, Option(help="A folder of weights, in place of Hugging Face.")
]
Device = Annotated[
    str | None, Option(help="cuda, cuda:N, mps or cpu. By default, the first that is here.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
RunFolder = Annotated[Path, Option("--out", help="The run's folder.")]
DryRun = Annotated[bool, Option("--dry-run", help="Only describe the data, as JSON.")]
Minutes = Annotated[float | None, Option(help="How long to train for.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Let an output replace a file that is not an earlier output.")
]
