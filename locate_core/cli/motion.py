"""Commands on one file."""

import json
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from locate_core.cli.options import AsJson, Overwrite, SourceFps, Up
from locate_core.cli.reading import Mappings, Person, print_warnings, read_options
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.motion.export import ExportOptions, export_take
from locate_core.motion.formats import read_motion
from locate_core.motion.motion import Motion
from locate_core.video import Video, is_video, open_video


def info(
    path: Path,
    as_json: AsJson = False,
    source_fps: SourceFps = None,
    up: Up = None,
    person: Person = 0,
    mappings: Mappings = None,
) -> None:
    """Print a take's or a video's frames, frame rate and duration in seconds."""
    facts: dict[str, object]
    if is_video(path):
        with open_video(path, source_fps) as video:
            facts = {"kind": "video", **_clock(video), "width": video.width, "height": video.height}
            print_warnings(path, video.notes)
    else:
        motion = read_motion(path, read_options(source_fps, up, person, mappings))
        gaps = [list(gap) for gap in motion.gaps]
        facts = {"kind": "motion", **_clock(motion), "people": motion.people, "gaps": gaps}
        print_warnings(path, motion.doubts)
    echo(
        json.dumps(facts)
        if as_json
        else "\n".join(f"{name}: {value}" for name, value in facts.items())
    )


def convert(
    source: Annotated[Path, Argument(metavar="IN")],
    out: Annotated[Path, Argument(metavar="OUT", help="Ending in .bvh, .glb, .npz, .mp4 or .gif.")],
    joints: Annotated[
        bool, Option("--joints", help="Write joint positions to the .npz, not AMASS poses.")
    ] = False,
    start: Annotated[float, Option(help="In seconds.")] = 0,
    end: Annotated[float | None, Option(help="In seconds.")] = None,
    fps: Annotated[float | None, Option(help="The new frame rate.")] = None,
    mirror: Annotated[bool, Option("--mirror", help="Swap left and right.")] = False,
    in_place: Annotated[
        bool, Option("--in-place", help="Hold the pelvis above the origin.")
    ] = False,
    size: Annotated[str | None, Option(metavar="WxH", help="A preview's size in pixels.")] = None,
    source_fps: SourceFps = None,
    up: Up = None,
    person: Person = 0,
    mappings: Mappings = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a take, or a stretch of it, in another format."""
    refuse_inputs(out, mappings or ())
    options = ExportOptions(
        start, end, fps, mirror, in_place, joints, _size(size) if size else None
    )
    read = read_options(source_fps, up, person, mappings)
    motion = export_take(source, out, options, read, overwrite=overwrite)
    print_warnings(source, motion.doubts)


def _clock(clip: Motion | Video) -> dict[str, float]:
    return {"frames": clip.frames, "fps": round(clip.fps, 6), "duration": round(clip.duration_s, 6)}


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text, re.IGNORECASE)
    if not sides:
        raise InputError(f"--size must be a width and a height, such as 640x480, not {text!r}")
    return int(sides[1]), int(sides[2])
