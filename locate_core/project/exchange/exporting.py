"""Writing a project's labels or tracks, and saying what the format could not hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.files import file_each
from locate_core.labels.annotation import Media
from locate_core.labels.formats import FORMATS, Format, choose_format
from locate_core.labels.span import ClipLabels, LabelSet
from locate_core.labels.track_formats import TRACK_FORMATS, TrackFormat, write_tracks
from locate_core.labels.track_formats.records import Details, VideoTracks
from locate_core.motion.library import Kind
from locate_core.outputs import Outputs, check_writable
from locate_core.project import label_sets
from locate_core.project.exchange.import_preview import Progress, read_clips
from locate_core.project.project import Project
from locate_core.project.records import Actor, Clip, State
from locate_core.project.store import tubes
from locate_core.text import counted

EXPORTS: dict[str, Format | TrackFormat] = {**FORMATS, **TRACK_FORMATS}
_TRACK_LOSSES = {
    "mot": "the tracks' actions",
    "ava": "boxes between whole seconds, or of an actor who has no action then",
    "tubes": "when a track's actions happen, or any but its longest",
}
_ELAN_FPS = 1000


@dataclass(frozen=True)
class Exported:
    path: Path  # a folder, if the format needed a file for each clip
    summary: str
    notes: Sequence[str]  # what the project has and the files do not


def export(
    project: Project,
    path: Path,
    format_name: str | None = None,
    *,
    author: str | None = None,
    clip_id: int | None = None,
    overwrite: bool = False,
    progress: Progress = iter,
) -> Exported:
    """In the named format, or else the first with the path's ending. It may run on a thread.

    `author` and `clip_id` narrow it. Proposals and tubes that nobody accepted are never written.
    """
    name = choose_format(path, format_name, {n: known.suffix for n, known in EXPORTS.items()})
    project.check_author(author)
    with blame(path):
        check_writable(path if path.is_dir() else path.parent)
    chosen = [c for c in project.clips() if c.state != State.NEW and clip_id in (None, c.id)]
    read = read_clips(project, [clip for clip in chosen if clip.duration_s is None], progress)
    clips = {clip.key: read.get(clip.id, clip) for clip in chosen}
    write = _spans if name in FORMATS else _tracks
    with Outputs("export", project.files(), overwrite) as outputs:
        result = write(project, path, name, clips, author, outputs)
    changed = [key for key, clip in clips.items() if clip.changed]
    notes = [
        f"{counted(len(changed), 'file')} changed after being labelled, such as {key}"
        for key in changed[:1]
    ]
    return replace(result, notes=[*notes, *result.notes])


def _spans(
    project: Project,
    path: Path,
    name: str,
    clips: dict[str, Clip],
    author: str | None,
    outputs: Outputs,
) -> Exported:
    with project.database.reading():
        everything = project.clips()
        labels = label_sets.label_set(project.database, everything, author, keep_repeats=True)
        keyed = label_sets.keyed_subjects(project.database, everything)
    wanted = {key: entry for key, entry in labels.clips.items() if keyed[key][0].key in clips}
    if name == "elan":
        wanted = {key: _with_media(project, keyed[key][0], entry) for key, entry in wanted.items()}
    labels = replace(labels, clips=wanted)
    if name != "elan":
        outputs.claim(path)
    elif not labels.clips:
        raise InputError("has no labels yet, and ELAN needs a file for each clip", project.path)
    else:
        outputs.claim(*FORMATS[name].files(path, labels))
    written = FORMATS[name].write(path, labels)
    owners = {keyed[key][0].key for key in wanted}
    lost = _span_losses(project, name, labels, [clips[key] for key in owners])
    notes = [*labels.notes, *(f"{EXPORTS[name].title} cannot hold {loss}" for loss in lost)]
    if "details" not in FORMATS[name].holds:
        labels = replace(
            labels, clips={key: replace(c, annotations=()) for key, c in wanted.items()}
        )
    return Exported(written, labels.summary(), notes)


def _with_media(project: Project, clip: Clip, entry: ClipLabels) -> ClipLabels:
    """ELAN plays neither mocap nor folders of images."""
    own = (
        [Media(clip.path.as_posix())] if clip.kind == Kind.VIDEO and not clip.path.is_dir() else []
    )
    links = (link for link in project.links(clip.id) if link.kind != "motion")
    sql = "SELECT offset_s FROM linked_media WHERE clip_id = ? AND kind = 'elan' ORDER BY id DESC"
    media = [*own, *(Media(link.path.as_posix(), link.offset_s) for link in links)]
    return replace(entry, media=media, origin_s=project.database.value(sql, clip.id))


def _span_losses(project: Project, name: str, labels: LabelSet, clips: Sequence[Clip]) -> list[str]:
    holds, written = FORMATS[name].holds, labels.clips.values()
    ids = {clip.id for clip in clips}
    tracks = sum(row[0] in ids for row in project.database.query("SELECT clip_id FROM tracks"))
    origins = project.database.query("SELECT clip_id FROM labels WHERE origin_model NOT NULL")
    counts = {
        ("the boxes of {}; CVAT can", "track"): tracks,
        ("that {} began as a model's proposals", "label"): sum(row[0] in ids for row in origins),
        ("the notes or flags of {}", "clip"): sum(
            bool(c.note) or c.state == "flagged" for c in clips
        ),
        ("which clips are unfinished, so {} will read as labelled in full", "clip"): sum(
            not clip.labelled_s for clip in written
        ),
        ("which classes were not reviewed in {}", "done clip"): sum(
            bool(clip.labelled_s and clip.reviewed) for clip in written
        ),
    }
    if "empty clips" not in holds:
        counts["{} marked done with no labels", "clip"] = sum(not c.annotations for c in written)
    if "details" not in holds:
        every = [a for clip in written for a in clip.annotations]
        counts["{}; CSV and ELAN can", "point event"] = sum(a.is_point for a in every)
        counts["{}; CSV and ELAN can", "text label"] = sum(a.is_text for a in every)
        counts["the actor, tier, note or attributes of {}; CSV and ELAN can", "label"] = sum(
            a.is_span and bool(a.actor or a.tier or a.note or a.attributes) for a in every
        )
    if "subsets" not in holds:
        held_out = sum(clip.subset != "training" for clip in written)
        counts["the subset of {} held out of training", "clip"] = held_out
    if name == "elan":
        fast = sum((clip.fps or 0) > _ELAN_FPS for clip in clips)
        counts["exact frames in {} of over 1,000 fps", "clip"] = fast
    losses = [text.format(counted(n, noun)) for (text, noun), n in counts.items() if n]
    return losses + [
        f"these terms, which still apply: {text}" for text in labels.terms if "terms" not in holds
    ]


def _tracks(
    project: Project,
    path: Path,
    name: str,
    clips: dict[str, Clip],
    author: str | None,
    outputs: Outputs,
) -> Exported:
    videos, doubled = {}, 0
    said = label_sets.annotations_by_entry(project.database, None)
    names = {row["subject_id"]: row["name"] for row in project.database.rows("subject_names")}
    for key, clip in clips.items():
        actors = [a for a in project.actors(clip.id) if author in (None, a.author)]
        if actors or (clip.done and clip.size):
            info = tubes.video_info(clip, project.clock(clip.id))
            own = said.get(clip.id, {})
            details = [
                Details(names.get(actor.id, ""), [a for a in own.get(actor.id, ()) if a.is_span])
                for actor in actors
            ]
            videos[key] = VideoTracks(info, [actor.track for actor in actors], details)
            doubled += _count_repeats(actors, info.frames)
    count = sum(len(video.tracks) for video in videos.values())
    if not count:
        raise InputError(
            f"has no tracks to write as {EXPORTS[name].title}; accept a tube or draw a box",
            project.path,
        )
    classes = [action.name for action in project.classes()]
    if TRACK_FORMATS[name].many:
        outputs.claim(*TRACK_FORMATS[name].files(path))
        write_tracks(path, list(videos.values()), name, classes)
    else:
        path, files = file_each(path, EXPORTS[name].suffix, list(videos))
        outputs.claim(*files.values())
        for key, video in videos.items():
            write_tracks(files[key], [video], name, classes)
    ids = {clip.id for clip in clips.values()}
    unowned = project.database.query(
        "SELECT clip_id FROM labels WHERE subject_id NOT IN (SELECT id FROM tracks)"
    )
    loose = sum(clip_id in ids for (clip_id,) in unowned)
    losses = [f"{counted(loose, 'label')} on no track"] if loose else []
    tracked = [a for i in ids for s, own in said.get(i, {}).items() if s != i for a in own]
    if marks := sum(not a.is_span for a in tracked):
        losses.append(f"{counted(marks, 'label')} that are point events or text")
    if name != "cvat" and any(a.note or a.attributes for a in tracked):
        losses.append("the labels' notes or attributes")
    if name in _TRACK_LOSSES and any(t.actions for video in videos.values() for t in video.tracks):
        losses.append(_TRACK_LOSSES[name])
    notes = [f"{EXPORTS[name].title} cannot hold {loss}" for loss in losses]
    if doubled:
        notes.append(
            f"Includes {counted(doubled, 'track')} that another author had already made; "
            "choose an author for one person's tracks"
        )
    return Exported(path, f"{counted(count, 'track')} of {counted(len(videos), 'video')}", notes)


def _count_repeats(actors: Sequence[Actor], frames: int) -> int:
    """How many of the actors follow someone whom another author had followed already."""
    kept: list[tuple[Actor, bytes]] = []
    for actor in actors:
        boxes = tubes.pack(actor.track)
        rivals = (theirs for other, theirs in kept if other.author != actor.author)
        if not any(
            tubes.repeats(boxes, rival, frames) and tubes.repeats(rival, boxes, frames)
            for rival in rivals
        ):
            kept.append((actor, boxes))
    return len(actors) - len(kept)
