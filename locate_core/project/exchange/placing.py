"""Finding the clip that a label file's entry is for, and putting its times on that clip's clock."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation, Media
from locate_core.labels.clock import Clock
from locate_core.labels.formats.numerals import timecode_frame
from locate_core.labels.pairing import candidates, stem
from locate_core.labels.span import ClipLabels
from locate_core.motion.library import Kind
from locate_core.project.exchange import import_preview
from locate_core.project.exchange.import_preview import Progress
from locate_core.project.link_edits import kind_of
from locate_core.project.project import Project
from locate_core.project.records import Clip

_PERSON = re.compile(r"(.+) \(person ([1-9][0-9]{0,3})\)\+*(\.\w+)?")  # as `keyed_subjects` has it


@dataclass(frozen=True)
class Placed:
    clip: Clip
    person: int
    labels: ClipLabels  # on the clip's clock, with only the other recordings as its media


def place(
    project: Project,
    entries: Mapping[str, ClipLabels],
    file_stem: str,
    clip_id: int | None,
    progress: Progress,
) -> tuple[dict[str, Placed], dict[str, str]]:
    """Each entry that fits a clip, and why the others do not. It reads unread clips.

    With `clip_id`, a lone entry is for that clip, and of several only those that name it.
    """
    clips = {clip.key: clip for clip in project.clips()}
    people = {name: _person_of(name, given, clips) for name, given in entries.items()}
    paths = {key: clip.path.as_posix() for key, clip in clips.items()}
    takes = {take: given for take, given, _ in people.values()}
    by_take = candidates(takes, paths)
    others = {
        file_stem,
        *(n for c in takes.values() for n in (*c.after, *(m.path for m in c.media))),
    }
    by_path = candidates({name: ClipLabels([], source=name) for name in others}, paths)
    by_name = candidates({stem(name): ClipLabels([]) for name in others}, paths)
    by_path = {name: keys or by_name[stem(name)] for name, keys in by_path.items()}
    offered = {}
    for take, given in takes.items():
        named = [by_take[take], *(by_path[media.path] for media in given.media)]
        named += [by_path[file_stem]] if given.origin_s is not None and len(takes) == 1 else []
        if clip_id is None:
            offered[take] = next(filter(None, named), [])
        else:
            keys = clips if len(takes) == 1 else (key for keys in named for key in keys)
            offered[take] = [key for key in keys if clips[key].id == clip_id][:1]
    if clip_id is not None and takes and not any(offered.values()):
        raise InputError(f"holds {len(takes):,} clips, so it cannot all go into one")
    earlier = (by_path[name] for given in takes.values() for name in given.after)
    wanted = (clips[key] for keys in (*offered.values(), *earlier) for key in keys)
    read = {
        clip.key: clip for clip in import_preview.read_clips(project, wanted, progress).values()
    }
    placed, unmatched = {}, {}
    for name, (take, given, person) in people.items():
        try:
            if clip_id is not None and not offered[take]:
                raise InputError("another clip was chosen")
            own = next((m for m in given.media if set(by_path[m.path]) & set(offered[take])), None)
            played_s = sum(_length_s(n, [read[k] for k in by_path[n]]) for n in given.after)
            if any(a.start_s < played_s - 1 for a in given.everything()):
                played_s = 0  # They cannot have run on from the earlier recordings.
            # A take may have been matched by the name of its video, which is then linked with it.
            is_clip = own and kind_of(Path(own.path)) == clips[offered[take][0]].kind
            moved = _from(given, own if is_clip else None, own.offset_s if own else played_s)
            clip = _choose(moved, [read[key] for key in offered[take]], person)
            placed[name] = Placed(clip, person, moved)
        except InputError as error:
            unmatched[name] = error.cause
    return placed, unmatched


def _length_s(name: str, clips: Sequence[Clip]) -> float:
    if len(clips) != 1 or not clips[0].duration_s:
        raise InputError(f"its times run on from {stem(name)}; add that to the project too")
    return clips[0].duration_s


def _from(given: ClipLabels, own: Media | None, start_s: float) -> ClipLabels:
    """On the clock of a recording that starts at `start_s`."""
    media = [Media(m.path, m.offset_s - start_s) for m in given.media if m is not own]
    if not start_s:
        return replace(given, media=media)
    annotations = [
        replace(a, start_s=a.start_s - start_s, end_s=a.end_s - start_s) for a in given.everything()
    ]
    origin_s = None if given.origin_s is None else given.origin_s - start_s
    return replace(given, spans=(), annotations=annotations, media=media, origin_s=origin_s)


def _person_of(
    name: str, given: ClipLabels, keys: Mapping[str, Clip]
) -> tuple[str, ClipLabels, int]:
    """The take that an entry such as "duet (person 2)" is for, the entry, and the person from 0."""
    found = _PERSON.fullmatch(name)
    if not found or name in keys:
        return name, given, 0
    source = _PERSON.sub(r"\1\3", given.source)
    return found[1] + (found[3] or ""), replace(given, source=source), int(found[2]) - 1


def _choose(given: ClipLabels, clips: Sequence[Clip], person: int) -> Clip:
    """Labels that nearly all fit are the clip's, and the stray ones are left out later."""
    starts_s = sorted(a.start_s for a in given.everything())
    typical_s = starts_s[len(starts_s) // 2] if starts_s else 0
    fitting = [
        clip
        for clip in clips
        if not clip.duration_s
        or given.unit != "seconds"
        or (replace(given, spans=()).fits(clip.duration_s) and typical_s < clip.duration_s + 0.5)
    ]
    if clips and not fitting:
        stated_s = max([given.duration_s or 0, *(a.end_s for a in given.everything())])
        raise InputError(
            f"{clips[0].key} lasts {clips[0].duration_s:.2f} s, but these labels are for {stated_s:.2f} s"
        )
    clip = import_preview.only(fitting)
    if person and (clip.kind != Kind.MOTION or (clip.frames and person >= clip.people)):
        raise InputError(f"{clip.key} has no person {person + 1}")
    return clip


def on_frames(given: ClipLabels, clock: Clock | None, left_out: Counter[str]) -> list[Annotation]:
    """In seconds and within the clip. `left_out` counts, under what to tell, those that were not."""
    if not clock and given.unit != "seconds":
        raise InputError(
            f"its times are in {given.unit}, and the clip cannot be read to convert them"
        )
    if clock and given.unit == "percent":
        given = given.lasting(clock.duration_s)
    kept = []
    for a in given.everything():
        start_s, end_s = (_seconds(time, given, clock) for time in (a.start_s, a.end_s))
        if end_s < 0 or (end_s == 0 and not a.is_point):
            left_out["Left out {} that ended before the clip's start"] += 1
            continue
        if clock and start_s >= clock.duration_s + (1e-6 if a.is_point else 0):
            left_out["Left out {} that began after the clip's end"] += 1
            continue
        if clock and end_s > clock.duration_s:
            left_out["Cut {} at the clip's end"] += end_s >= clock.duration_s + 0.999 / clock.fps
            end_s = clock.duration_s
        if clock and start_s >= end_s and not a.is_point:  # shorter than the rounding
            end_s = clock.time_s(clock.edge(start_s) + 1)
        same = (max(start_s, 0), end_s) == (a.start_s, a.end_s)
        kept.append(a if same else replace(a, start_s=max(start_s, 0), end_s=end_s))
    return kept


def _seconds(time: float, given: ClipLabels, clock: Clock | None) -> float:
    """A time that is a frame's edge, rounded to the millisecond or finer, is that edge."""
    if not clock:
        return time
    if given.unit == "seconds":
        edge_s = clock.time_s(clock.edge(time))
        rounded = abs(edge_s - time) < 1e-6 or round(edge_s * 1000) == round(time * 1000)
        return edge_s if rounded and abs(edge_s - time) < 0.000_51 else time
    if given.unit != "frames":
        time = timecode_frame(time, clock.fps, drop_frame=given.unit != "timecode")
    return clock.time_s(round(time)) + max(round(time) - clock.frames, 0) / clock.fps
