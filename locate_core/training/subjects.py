"""The tracks or whole scenes of a project's videos, as things to be grouped and named."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from platformdirs import user_cache_path

from locate_core.arrays import Floats
from locate_core.files import replacing
from locate_core.labels.span import Span
from locate_core.motion.library import Kind
from locate_core.motion.scan import stamp
from locate_core.project.project import Project
from locate_core.project.records import Clip, Tracked
from locate_core.video import open_video

if TYPE_CHECKING:
    from locate_core.achpl.features import Describer

_RIVAL_SHARE = 0.5  # of the best tube's score, for another to count as an actor too


@dataclass(frozen=True)
class Subject:
    clip: Clip
    item: Tracked | None  # None for the whole scene
    label: str  # what a person said that it mostly does, or ""


def videos(project: Project) -> list[Clip]:
    return [clip for clip in project.clips() if clip.kind == Kind.VIDEO and not clip.error]


def subjects(project: Project, *, scenes: bool) -> list[Subject]:
    """A video's actors or, while it has none, its leading tubes."""
    names, found = {action.id: action.name for action in project.classes()}, []
    for clip in videos(project):
        if scenes:
            labels = (label for label in project.labels(clip.id) if label.track_id is None)
            found.append(
                Subject(
                    clip,
                    None,
                    _longest(Span(names[a.class_id], a.start_s, a.end_s) for a in labels),
                )
            )
            continue
        tubes = project.tubes(clip.id)
        leading = [
            tube for tube in tubes if tube.track.score >= _RIVAL_SHARE * tubes[0].track.score
        ]
        items: Sequence[Tracked] = project.actors(clip.id) or leading
        found += [Subject(clip, item, _longest(item.track.actions)) for item in items]
    return found


def describe(
    found: Sequence[Subject],
    name: str,
    load: Callable[[], Describer],
    report: Callable[[float], object],
) -> Floats:
    """[subjects, features]. They are kept in the user's cache, so the network loads only if it must."""
    cache, vectors = user_cache_path("locate-studio", appauthor=False) / "features", []
    for clip, together in groupby(found, lambda subject: subject.clip):
        video = None
        for subject in together:
            track = subject.item.track if subject.item else None
            facts = (name, clip.path, stamp(clip.path, clip.options), track and track.keyframes)
            path = cache / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}.npy"
            if not path.exists():
                video = video or open_video(clip.path, clip.options.fps)
                vector = load().describe(video, track)
                with replacing(path) as stream:
                    np.save(stream, vector)
            vectors.append(np.load(path))
            report(len(vectors) / len(found))
        if video:
            video.close()
    return np.array(vectors)


def _longest(spans: Iterable[Span]) -> str:
    seconds: Counter[str] = Counter()
    for span in spans:
        seconds[span.label] += round(1000 * (span.end_s - span.start_s))
    return max(seconds, key=seconds.__getitem__, default="")
