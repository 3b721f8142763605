"""Commands on one motion file."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from locate_core.cli.options import AsJson, SourceFps, Up
from locate_core.errors import InputError, blame
from locate_core.files import refuse_inputs
from locate_core.motion.formats import joints as joints_format
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions


def info(path: Path, as_json: AsJson = False, source_fps: SourceFps = None) -> None:
    """Print a take's frames, frame rate and duration in seconds."""
    motion = read_motion(path, ReadOptions(source_fps))
    facts = {
        "kind": "motion",
        "frames": motion.frames,
        "fps": motion.fps,
        "duration": round(motion.duration_s, 6),
    }
    echo(
        json.dumps(facts)
        if as_json
        else "\n".join(f"{name}: {value}" for name, value in facts.items())
    )


def convert(
    source: Annotated[Path, Argument(metavar="IN")],
    out: Annotated[Path, Argument(metavar="OUT")],
    joints: Annotated[bool, Option("--joints", help="Write joint positions, as .npz.")] = False,
    start: Annotated[float, Option(help="In seconds.")] = 0,
    end: Annotated[float | None, Option(help="In seconds.")] = None,
    fps: Annotated[float | None, Option(help="The new frame rate.")] = None,
    source_fps: SourceFps = None,
    up: Up = None,
) -> None:
    """Write a take, or a stretch of it, in another format."""
    if not joints or out.suffix.lower() != ".npz":
        raise InputError(
            "only joint positions can be written: give --joints and a name that ends in .npz", out
        )
    refuse_inputs(out, [source])
    with blame(source):
        motion = read_motion(source, ReadOptions(source_fps, up)).cut(start, end, fps)
    joints_format.write(out, motion)
