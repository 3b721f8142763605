"""Finding who acts in videos, as scored tubes of boxes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from locate_core.achpl.config import Source, preset_named
from locate_core.achpl.weights import Weights
from locate_core.errors import InputError, blame
from locate_core.labels.track_formats import VideoTracks, choose_format, write_tracks
from locate_core.outputs import Outputs, check_writable
from locate_core.video import open_video
from locate_core.video.paths import numbered_images
from locate_core.workflows.feedback import SILENT, Feedback

if TYPE_CHECKING:
    from locate_core.achpl.model import ActorModel


@dataclass(frozen=True)
class ActorOptions:
    preset: str = "default"
    source: Source = "detr"
    group: bool = False  # find all who take part, and not just who leads
    weights: Path | None = None  # a folder, in place of Hugging Face
    state: Path | None = None  # what an earlier run learnt
    learn: bool = True
    device: str | None = None

    def load_model(self, feedback: Feedback = SILENT) -> ActorModel:
        preset = preset_named(self.preset)  # A misspelt name is refused before torch loads.

        from locate_core.achpl.model import ActorModel

        weights = Weights(self.weights, feedback.downloading)
        model = ActorModel.load(preset, self.device, self.source, weights)
        if self.state:
            model.learner.load(self.state)
        return model


def write_actors(
    videos: Sequence[Path],
    out: Path,
    options: ActorOptions,
    *,
    format_name: str = "tubes",
    top: int | None = None,
    save_state: Path | None = None,
    fps: float | None = None,
    overwrite: bool = False,
    feedback: Feedback = SILENT,
) -> tuple[list[VideoTracks], list[InputError]]:
    """Write each video's `top` tubes to `out`. Gives them, and the errors of unreadable videos.

    `fps` is for folders of images. What the model learnt goes to `save_state`, a new file.
    """
    if choose_format(out, format_name, len(videos)).legend:
        raise InputError("that format lists actions, and these tubes have none yet", out)
    with Outputs("actors", _inputs(videos, options), overwrite) as outputs:
        outputs.claim(out)
        if save_state:
            _check_new(save_state, out)
        model = options.load_model(feedback)
        found, errors = _watch(model, videos, options, fps, feedback)
        found = [VideoTracks(video, tubes[:top]) for video, tubes, _ in found]
        if found:
            write_tracks(out, found, format_name)
            if save_state:
                model.learner.save(save_state)
    return found, errors


def _watch(
    model: ActorModel,
    videos: Sequence[Path],
    options: ActorOptions,
    fps: float | None,
    feedback: Feedback,
) -> tuple[list[VideoTracks], list[InputError]]:
    found, errors = [], []
    uses = Counter(path.resolve().name for path in videos)
    for done, path in enumerate(videos):
        try:
            with open_video(path, fps) as video:
                for note in video.notes:
                    feedback.warn(f"{path}: {note}")
                run = model.run(video, learn=options.learn, group=options.group)
                for result in run:
                    feedback.progress(
                        "Watching", (done + result.frame / video.frames) / len(videos)
                    )
        except InputError as error:
            errors.append(error)
            continue
        name = video.name if uses[video.name] == 1 else path.as_posix()
        found.append(VideoTracks(replace(video.info, name=name), [*run.tubes().values()]))
    return found, errors


def _inputs(videos: Sequence[Path], options: ActorOptions) -> list[Path]:
    folders = (path for path in videos if path.is_dir())
    images = (folder / name for folder in folders for _, name in numbered_images(folder))
    return [*videos, *images, *filter(None, [options.state])]


def _check_new(state: Path, out: Path) -> None:
    with blame(state):
        if state.exists() or state.resolve() == out.resolve():
            raise InputError("is taken, and would be overwritten; choose another name")
        check_writable(state.parent)
