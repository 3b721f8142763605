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
from locate_core.project.project import Project
from locate_core.project.records import Clip, Tracked
from locate_core.scan import stamp
from locate_core.video import open_video

if TYPE_CHECKING:
    from locate_core.achpl.features import Describer

_RIVAL_SHARE = 0.5  # of the best tube's score, for another to count as an actor too


@dataclass(frozen=True)
class ActorExample:
    clip: Clip
    item: Tracked | None  # None for the whole scene
    label: str  # what a person said that it mostly does, or ""


def videos(project: Project) -> list[Clip]:
    return [clip for clip in project.clips() if clip.kind == Kind.VIDEO and not clip.error]


def actor_examples(project: Project, *, scenes: bool) -> list[ActorExample]:
    """A video's actors or, while it has none, its leading tubes."""
    names, found = {action.id: action.name for action in project.classes()}, []
    for clip in videos(project):
        if scenes:
            labels = project.labels_of(clip.id)
            found.append(
                ActorExample(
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
        found += [ActorExample(clip, item, _longest(item.track.actions)) for item in items]
    return found


def embed_examples(
    found: Sequence[ActorExample],
    name: str,
    load: Callable[[], Describer],
    report: Callable[[float], object],
) -> Floats:
    """[examples, features]. They are kept in the user's cache, so the network loads only if it must."""
    cache, vectors = user_cache_path("locate-studio", appauthor=False) / "features", []
    for clip, together in groupby(found, lambda example: example.clip):
        video = None
        for example in together:
            track = example.item.track if example.item else None
            facts = (name, clip.path, stamp(clip.path, clip.options), track and track.keyframes)
            path = cache / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}.npy"
            if not path.exists():
                video = video or open_video(clip.path, clip.options.fps)
                vector = load().encode(video, track)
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
