"""The `actors` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locate_core.achpl.config import Source
from locate_core.cli.console import ConsoleFeedback, finish, say
from locate_core.cli.options import Device, Overwrite, SourceFps, WeightsFolder
from locate_core.errors import InputError
from locate_core.text import counted
from locate_core.video.paths import find_videos
from locate_core.workflows.find_actors import ActorOptions, write_actors


def actors(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...", help="Videos, folders of numbered images, or folders of those."
        ),
    ],
    out: Annotated[Path, Option(help="The file of tubes to write.")],
    preset: Annotated[str, Option(help="default, or paper.")] = "default",
    proposals: Annotated[
        Source, Option(help="Where boxes come from. Selective Search needs no weights.")
    ] = "detr",
    group: Annotated[
        bool, Option("--group", help="Find all who take part, not just who leads.")
    ] = False,
    top: Annotated[int | None, Option(min=1, help="Keep only so many tubes of each video.")] = None,
    learn: Annotated[
        bool, Option(help="Learn while watching, from each video to the next.")
    ] = True,
    state: Annotated[Path | None, Option(help="Start from what an earlier run learnt.")] = None,
    save_state: Annotated[
        Path | None, Option(help="A new .safetensors file for what is learnt.")
    ] = None,
    weights: WeightsFolder = None,
    format_name: Annotated[str, Option("--format", help="tubes, coco, cvat or mot.")] = "tubes",
    device: Device = None,
    source_fps: SourceFps = None,
    overwrite: Overwrite = False,
) -> None:
    """Find who acts in videos, as scored tubes of boxes."""
    if not (videos := find_videos(paths)):
        raise InputError("holds no videos", paths[0])
    with ConsoleFeedback() as feedback:
        found, errors = write_actors(
            videos,
            out,
            ActorOptions(preset, proposals, group, weights, state, learn, device),
            format_name=format_name,
            top=top,
            save_state=save_state,
            fps=source_fps,
            overwrite=overwrite,
            feedback=feedback,
        )
    if found:
        tubes = sum(len(video.tracks) for video in found)
        say(f"Wrote {counted(tubes, 'tube')} of {counted(len(found), 'video')}")
    finish(errors)
