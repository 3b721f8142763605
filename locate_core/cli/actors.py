"""The `actors` command."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locate_core.achpl.config import Source, preset_named
from locate_core.achpl.weights import Weights
from locate_core.cli.console import finish, progress_bar, say
from locate_core.cli.options import Device, SourceFps, WeightsFolder
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.text import counted
from locate_core.video import open_video
from locate_core.video.paths import find_videos, numbered_images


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
) -> None:
    """Find who acts in videos, as scored tubes of boxes."""
    from locate_core.labels.track_formats import VideoTracks, choose_format, write_tracks

    settings, videos = preset_named(preset), find_videos(paths)
    if not videos:
        raise InputError("holds no videos", paths[0])
    if choose_format(out, format_name, len(videos)).legend:
        raise InputError("that format lists actions, and these tubes have none yet", out)
    _check_outputs(out, save_state, videos, state)

    from locate_core.achpl.model import ActorModel

    with progress_bar("Loading", 1) as (progress, task):

        def report(name: str, share: float) -> None:
            progress.update(task, description=f"Downloading {name}", completed=share)

        model = ActorModel.load(settings, device, proposals, Weights(weights, report))
    if state:
        model.learner.load(state)
    results, faults = [], []
    uses = Counter(path.resolve().name for path in videos)
    with progress_bar("Watching", len(videos)) as (progress, task):
        for done, path in enumerate(videos):
            try:
                with open_video(path, source_fps) as video:
                    for note in video.notes:
                        say(f"{path}: {note}")
                    run = model.run(video, learn=learn, group=group)
                    for sighting in run:
                        progress.update(task, completed=done + sighting.frame / video.frames)
            except InputError as error:
                faults.append(error)
                continue
            name = video.name if uses[video.name] == 1 else path.as_posix()
            results.append(
                VideoTracks(replace(video.info, name=name), [*run.tubes().values()][:top])
            )
    if results:
        write_tracks(out, results, format_name)
        if save_state:
            model.learner.save(save_state)
        tubes = sum(len(tracks) for _, tracks in results)
        say(f"Wrote {counted(tubes, 'tube')} of {counted(len(results), 'video')}")
    finish(faults)


def _check_outputs(
    out: Path, save_state: Path | None, videos: list[Path], state: Path | None
) -> None:
    images = [
        folder / name for folder in videos if folder.is_dir() for _, name in numbered_images(folder)
    ]
    refuse_inputs(out, [*videos, *images, *filter(None, [state])])
    if save_state and (save_state.exists() or save_state.resolve() == out.resolve()):
        raise InputError("is taken, and would be overwritten; choose another name", save_state)
