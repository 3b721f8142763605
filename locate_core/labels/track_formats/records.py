"""What the formats write and read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.text import counted
from locate_core.video.video import VideoInfo


class VideoTracks(NamedTuple):
    video: VideoInfo
    tracks: Sequence[Track]
    details: Sequence["Details"] = ()  # of each track, for a format that holds them


@dataclass(frozen=True)
class Details:
    """What a track says besides its boxes."""

    name: str = ""
    actions: Sequence[Annotation] = ()  # with their attributes and notes


@dataclass(frozen=True)
class TrackSet:
    videos: Sequence[VideoTracks]
    classes: Sequence[str]  # every action that is used, at the least


@dataclass(frozen=True)
class Imported:
    tracks: Sequence[Track]
    notes: Sequence[str] = ()  # what the reader had to leave out
    details: Mapping[int, Details] = field(default_factory=dict)  # by a track's index


def actions_at(spans: Sequence[Span], video: VideoInfo, frame: int) -> list[str]:
    """A frame belongs to a span if its middle does."""
    middle_s = (video.times[frame] + video.times[frame + 1]) / 2
    return sorted({span.label for span in spans if span.start_s <= middle_s < span.end_s})


def as_labelled(track: Track, video: VideoInfo) -> Track:
    """A track from a file, less the boxes that interpolation gives anyway. The rest are a person's."""
    last = max((key.frame for key in track.keyframes if key.box), default=0)
    if last >= video.frames:
        raise InputError(
            f"has boxes past the end of {video.name}, which has {counted(video.frames, 'frame')}"
        )
    keys = track.thinned(min_iou=0.998).keyframes  # Files round to a hundredth of a pixel.
    return replace(track, keyframes=tuple(replace(key, manual=True) for key in keys))


def left_out(count: int, noun: str, reason: str) -> list[str]:
    return [f"Left out {counted(count, noun)} {reason}"] if count else []
