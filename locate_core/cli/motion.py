"""Commands on one file."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from locate_core.cli.options import AsJson, Overwrite, SourceFps, Up
from locate_core.cli.reading import Animation, Mappings, Person, print_warnings, read_options
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.motion.animation.character import load_character
from locate_core.motion.export import Cut, ExportOptions, export_cuts
from locate_core.motion.formats import animation_names, read_motion
from locate_core.motion.motion import Motion
from locate_core.video import Video, is_video, open_video


def info(
    path: Path,
    as_json: AsJson = False,
    source_fps: SourceFps = None,
    up: Up = None,
    person: Person = 0,
    mappings: Mappings = None,
    animation: Animation = None,
) -> None:
    """Print a take's or a video's frames, frame rate and duration in seconds."""
    facts: dict[str, object]
    if is_video(path):
        with open_video(path, source_fps) as video:
            facts = {"kind": "video", **_clock(video), "width": video.width, "height": video.height}
            print_warnings(path, video.notes)
    else:
        read = replace(read_options(source_fps, up, person, mappings), animation=animation)
        motion = read_motion(path, read)
        gaps = [list(gap) for gap in motion.gaps]
        facts = {"kind": "motion", **_clock(motion), "people": motion.people, "gaps": gaps}
        if len(names := animation_names(path)) > 1:
            facts["animations"] = names
        print_warnings(path, motion.doubts)
    echo(
        json.dumps(facts)
        if as_json
        else "\n".join(f"{name}: {value}" for name, value in facts.items())
    )


def convert(
    sources: Annotated[
        list[Path], Argument(metavar="IN...", help="Several become the clips of one FBX or GLB.")
    ],
    out: Annotated[
        Path, Argument(metavar="OUT", help="Ending in .fbx, .glb, .bvh, .npz, .mp4 or .gif.")
    ],
    character: Annotated[
        Path | None, Option(metavar="FILE", help="A rigged GLB, VRM, FBX or BVH to put it on.")
    ] = None,
    animations: Annotated[
        list[str] | None,
        Option("--animation", metavar="NAME", help="Which of the file's animations. Repeatable."),
    ] = None,
    loop: Annotated[bool, Option("--loop", help="Keep the best cycle, made seamless.")] = False,
    origin: Annotated[bool, Option("--origin", help="Start at the origin, facing +Z.")] = False,
    root_motion: Annotated[
        bool, Option("--root-motion", help="Put the travel on a root bone.")
    ] = False,
    events: Annotated[
        bool, Option("--events", help="Also write the foot contacts, as NAME.events.json.")
    ] = False,
    joints: Annotated[
        bool, Option("--joints", help="Write joint positions to the .npz, not AMASS poses.")
    ] = False,
    start: Annotated[float, Option(help="In seconds.")] = 0,
    end: Annotated[float | None, Option(help="In seconds.")] = None,
    fps: Annotated[float | None, Option(help="The new frame rate.")] = None,
    mirror: Annotated[bool, Option("--mirror", help="Swap left and right.")] = False,
    in_place: Annotated[
        bool, Option("--in-place", help="Remove the travel, and keep the sway.")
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
        start,
        end,
        fps,
        mirror,
        in_place,
        joints,
        _size(size) if size else None,
        loop=loop,
        origin=origin,
        root_motion=root_motion,
        character=character,
        events=events,
    )
    read = read_options(source_fps, up, person, mappings)
    reads = [replace(read, animation=name) for name in animations or ()] or [read]
    cuts = [Cut(source, options, each) for source in sources for each in reads]
    for cut, motion in zip(cuts, export_cuts(cuts, out, overwrite=overwrite), strict=True):
        print_warnings(cut.source, motion.doubts)
    if character:
        print_warnings(character, load_character(character, read.mappings).model.notes)


def _clock(clip: Motion | Video) -> dict[str, float]:
    return {"frames": clip.frames, "fps": round(clip.fps, 6), "duration": round(clip.duration_s, 6)}


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text, re.IGNORECASE)
    if not sides:
        raise InputError(f"--size must be a width and a height, such as 640x480, not {text!r}")
    return int(sides[1]), int(sides[2])
