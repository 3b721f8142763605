"""What the worker process does for videos."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from app.jobs.reporter import Reporter
from locate_core.achpl.config import XCLIP
from locate_core.achpl.weights import Weights
from locate_core.arrays import Floats, Ints
from locate_core.errors import InputError
from locate_core.labels.boxes import Box
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.scan import Scan, scan_video
from locate_core.video import open_video
from locate_core.workflows.actor_examples import ActorExample, embed_examples
from locate_core.workflows.find_actors import ActorOptions

if TYPE_CHECKING:
    from locate_core.achpl.features import Describer
    from locate_core.achpl.model import ActorModel

_Item = TypeVar("_Item")
_MOST_TUBES = 30
_BATCH_S = 0.1
_loaded: dict[str, tuple[object, Any]] = {}


@dataclass(frozen=True)
class FrameDetections:
    """The boxes that the model chose in one frame, its other candidates, and its prediction error."""

    chosen: list[Box] = field(default_factory=list)
    others: list[Box] = field(default_factory=list)
    heat: Ints | None = None  # [rows, columns], from 0 to 255


@dataclass(frozen=True)
class FoundTubes:
    clip: Clip
    scan: Scan
    model: str = ""
    tubes: Sequence[Track] = ()

    @property
    def scans(self) -> dict[int, Scan]:
        return {self.clip.id: self.scan}

    def store(self, project: Project) -> None:
        if self.scan.error:
            project.store_scans(self.scans)
        else:
            project.store_tubes(self.clip.id, self.scan, self.model, self.tubes)


def find_actors(clip: Clip, options: ActorOptions, title: str, reporter: Reporter) -> FoundTubes:
    """Sends `FrameDetections` by frame as it goes. What the model learns carries to the next video."""
    scan, video = scan_video(clip.path, clip.options)
    if not video:
        return FoundTubes(clip, scan)
    with video:
        run = _actor_model(options, reporter).run(video, group=options.group)
        for batch in _in_batches(run):
            reporter.send(
                {
                    s.frame: FrameDetections(
                        [*s.actors.values()], s.others, (255 * s.heat).astype(np.uint8)
                    )
                    for s in batch
                }
            )
            reporter.progress(title, batch[-1].frame / video.frames)
    return FoundTubes(clip, scan, f"AC-HPL {options.preset}", [*run.tubes().values()][:_MOST_TUBES])


def follow(
    clip: Clip, track: Track, frame: int, proposed: Mapping[int, Sequence[Box]], reporter: Reporter
) -> None:
    """Sends the boxes by frame, so that stopping keeps those found so far."""
    from locate_core.achpl.retracking import retrack

    with open_video(clip.path, clip.options.fps) as video:
        frames = min(track.next_manual(frame), video.frames) - frame
        for batch in _in_batches(retrack(video, track, frame, proposed)):
            reporter.send(dict(batch))
            reporter.progress("Tracking", (batch[-1][0] - frame) / frames)


def draw_overlay(
    clip: Clip,
    path: Path,
    tracks: list[Track],
    scene: list[Span],
    colours: dict[str, str],
    reporter: Reporter,
) -> None:
    from locate_core.labels.overlay import export_overlay

    with open_video(clip.path, clip.options.fps) as video:
        export_overlay(
            path,
            video,
            tracks,
            scene,
            colours,
            partial(reporter.progress, "Drawing the video"),
        )


def group(
    found: Sequence[ActorExample], count: int, weights: Path | None, reporter: Reporter
) -> list[tuple[str, list[int]]]:
    """Cluster `found` by k-means. Each group has no name, and its indices, most central first."""
    from locate_core.achpl.clusters import Clusters

    features = _features(found, weights, reporter)
    return [("", members) for members in Clusters.fit(features, count).members(features)]


def suggest(
    found: Sequence[ActorExample], saved: Path | None, weights: Path | None, reporter: Reporter
) -> list[tuple[str, list[int]]]:
    """Group the unlabelled examples by the label that a `saved` head, or a new one, gives them."""
    from locate_core.achpl.head import LabelHead

    known, rest = (
        [i for i, s in enumerate(found) if bool(s.label) == named] for named in (True, False)
    )
    if not saved and len({found[index].label for index in known}) < 2:
        raise InputError("Name examples of at least two actions first")
    features = _features(found, weights, reporter)
    head = (
        LabelHead.load(saved)
        if saved
        else LabelHead.fit(features[known], [found[i].label for i in known], XCLIP)
    )
    groups: dict[str, list[int]] = {}
    for index, (label, _) in sorted(
        zip(rest, head.suggest(features[rest]), strict=True), key=lambda pair: -pair[1][1]
    ):
        groups.setdefault(label, []).append(index)
    return list(groups.items())


def _features(found: Sequence[ActorExample], folder: Path | None, reporter: Reporter) -> Floats:
    return embed_examples(
        found,
        XCLIP,
        partial(_encoder, folder, reporter),
        partial(reporter.progress, "Looking at the actions"),
    )


def _actor_model(options: ActorOptions, reporter: Reporter) -> ActorModel:
    return _cached("actors", replace(options, group=False), partial(options.load_model, reporter))


def _encoder(folder: Path | None, reporter: Reporter) -> Describer:
    from locate_core.achpl.features import Describer

    weights = Weights(folder, reporter.downloading)
    return _cached("encoder", folder, partial(Describer.load, None, weights))


def _cached(name: str, key: object, load: Callable[[], _Item]) -> _Item:
    """A network stays loaded until it is wanted with other settings."""
    if name not in _loaded or _loaded[name][0] != key:
        _loaded[name] = (key, load())
    return _loaded[name][1]


def _in_batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Yield the items in lists, a few times a second."""
    batch, sent_s = [], time.monotonic()
    for item in items:
        batch.append(item)
        if time.monotonic() > sent_s + _BATCH_S:
            yield batch
            batch, sent_s = [], time.monotonic()
    if batch:
        yield batch
