"""CVAT for video 1.1. An actor is a track labelled "person", with a checkbox for each action.

Its name, and its labels' attributes and notes, are text attributes.
"""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, iterparse, tostring

from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation
from locate_core.labels.boxes import Box
from locate_core.labels.formats.documents import NOT_XML
from locate_core.labels.span import Span
from locate_core.labels.track_formats.records import (
    Details,
    Imported,
    TrackSet,
    actions_at,
    as_labelled,
    left_out,
)
from locate_core.labels.tracks import Keyframe, Track, join_actions
from locate_core.video.video import VideoInfo

_CORNERS = ("xtl", "ytl", "xbr", "ybr")
_PEOPLE = ("person", "people", "human", "actor", "pedestrian")  # labels that name no action
_ACTION = re.compile(r"(action|activity|behaviou?r|gesture|class|label)s?", re.IGNORECASE)
_NAME, _NOTE = "name", "note"
_UNSET = ("", "false", "__undefined__")


def dumps(contents: TrackSet) -> str:
    video, tracks, details = contents.videos[0]
    actions = sorted({span.label for track in tracks for span in track.actions})
    described = zip(tracks, details or [Details()] * len(tracks), strict=True)
    present = [(track, _texts(own)) for track, own in described if track.runs(video.frames)]
    parts = [_meta(video, actions, sorted({name for _, texts in present for name in texts}))]
    parts += (_track(number, *pair, video) for number, pair in enumerate(present))
    head = '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n'
    return NOT_XML.sub("\ufffd", f"{head}{''.join(parts)}</annotations>\n")


def _texts(details: Details) -> dict[str, list[Annotation]]:
    """Each text attribute's values through time. One is named "walk: side" if actions overlap."""
    texts: dict[str, list[Annotation]] = defaultdict(list)
    if details.name:
        texts[_NAME].append(Annotation(details.name, 0, math.inf))
    ordered = sorted(details.actions, key=lambda a: a.start_s)
    overlapping = any(first.end_s > second.start_s for first, second in pairwise(ordered))
    actions = {a.value for a in ordered}
    for a in ordered:
        for name, value in {**a.attributes, **({_NOTE: a.note} if a.note else {})}.items():
            plain = not (overlapping or name in (_NAME, *actions) or _ACTION.fullmatch(name))
            title = (
                name if plain and value.lower() not in ("true", "false") else f"{a.value}: {name}"
            )
            texts[title].append(replace(a, value=value))
    return texts


def _text(element: Element) -> str:
    indent(element, level=1)
    return f"  {tostring(element, 'unicode')}\n"


def _add(parent: Element, tag: str, **children: object) -> Element:
    element = SubElement(parent, tag)
    for name, value in children.items():
        SubElement(element, name).text = str(value)
    return element


def _meta(video: VideoInfo, actions: Sequence[str], texts: Sequence[str]) -> str:
    meta = Element("meta")
    task = _add(
        meta,
        "task",
        name=video.name,
        size=video.frames,
        mode="interpolation",
        start_frame=0,
        stop_frame=video.frames - 1,
    )
    attributes = _add(
        _add(_add(task, "labels"), "label", name="person", type="rectangle"), "attributes"
    )
    for action in actions:
        _add(
            attributes,
            "attribute",
            name=action,
            mutable=True,
            input_type="checkbox",
            default_value="false",
            values="false",
        )
    for name in texts:
        text = {"input_type": "text", "default_value": "", "values": ""}
        _add(attributes, "attribute", name=name, mutable=name != _NAME, **text)
    _add(task, "original_size", width=video.width, height=video.height)
    return _text(meta)


def _track(
    number: int, track: Track, texts: Mapping[str, list[Annotation]], video: VideoInfo
) -> str:
    """Every frame is written, as CVAT does it, since other readers do not interpolate."""
    element = Element("track", id=str(number), label="person", source="manual")
    actions = sorted({span.label for span in track.actions})

    def add(
        frame: int, box: Box, values: dict[str, str], *, key: bool, outside: bool = False
    ) -> None:
        flags = {
            "frame": frame,
            "keyframe": int(key),
            "outside": int(outside),
            "occluded": 0,
            "z_order": 0,
        }
        corners = {name: f"{value:.2f}" for name, value in zip(_CORNERS, box, strict=True)}
        shape = SubElement(
            element, "box", {name: str(value) for name, value in flags.items()} | corners
        )
        for name, value in values.items():
            SubElement(shape, "attribute", name=name).text = value

    boxes = track.boxes(video.frames)
    before = None
    for frame, box in boxes.items():
        doing, middle_s = (
            actions_at(track.actions, video, frame),
            video.times[frame : frame + 2].mean(),
        )
        values = {action: str(action in doing).lower() for action in actions} | {
            name: next((a.value for a in said if a.start_s <= middle_s < a.end_s), "")
            for name, said in texts.items()
        }
        # CVAT imports keyframes alone, so a change of action and a video's end need one too.
        key = bool(track.keyframe_at(frame)) or values != before or frame == video.frames - 1
        add(frame, box, values, key=key)
        if frame + 1 not in boxes and frame + 1 < video.frames:
            add(frame + 1, box, values, key=True, outside=True)
        before = values
    return _text(element)


def parse(content: bytes, video: VideoInfo) -> Imported:
    found, notes, others, frames = [], list[str](), 0, video.frames
    try:
        for element in _elements(content):
            if element.tag == "meta":
                _check_meta(element, video)
                frames = min(frames, int(element.findtext(".//stop_frame") or frames) + 1)
            elif element.tag == "image":
                raise InputError("is CVAT for images, which has no tracks; export CVAT for video")
            elif element.find("box") is None:
                others += 1
            elif rotated := _rotated(element):
                notes.append(f"Left out track {element.get('id')}: {rotated}")
            else:
                found.append(_parse_track(element, video, frames, notes))
    except (ParseError, LookupError, ValueError) as error:
        cause = f"a box has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"not CVAT for video XML: {cause}") from error
    found = [(track, details) for track, details in found if track.runs()]
    if not found:
        raise InputError(". ".join(["holds no tracks of boxes", *notes[:1]]))
    notes += left_out(others, "track", "of shapes other than boxes")
    return Imported([track for track, _ in found], notes, dict(enumerate(d for _, d in found)))


def _rotated(track: Element) -> str | None:
    turned = (box for box in track.iter("box") if float(box.get("rotation", 0)) % 180)
    return next((f"its box on frame {box.get('frame')} is rotated" for box in turned), None)


def _elements(content: bytes) -> Iterator[Element]:
    """One at a time: a whole file's tree would take ten times its size."""
    for _, element in iterparse(io.BytesIO(content.lstrip())):
        if element.tag in ("meta", "track", "image"):
            yield element
            element.clear()


def _check_meta(meta: Element, video: VideoInfo) -> None:
    if len(meta.findall("project/tasks/task")) > 1:
        raise InputError("holds a CVAT project of several videos; export one task")
    if (size := meta.find(".//original_size")) is not None:
        width, height = (int(size.findtext(side, "")) for side in ("width", "height"))
        if (width, height) != (video.width, video.height):
            raise InputError(
                f"is for pictures of {width}×{height}, but {video.name} is {video.width}×{video.height}"
            )


def _parse_track(
    element: Element, video: VideoInfo, frames: int, notes: list[str]
) -> tuple[Track, Details]:
    """`frames` is where the job ends, which may be before the video does."""
    shapes = dict(
        sorted({int(shape.attrib["frame"]): shape for shape in element.iter("box")}.items())
    )
    keys = {
        frame: Keyframe(
            frame,
            None if shape.get("outside") == "1" else _box(shape),
            shape.get("keyframe") != "0",
        )
        for frame, shape in shapes.items()
    }
    for start, end in pairwise(shapes):  # CVAT moves a box towards its "outside" keyframe too.
        if keys[start].box and keys[end].absent and end - start > 1 and (goal := _box(shapes[end])):
            moving = Track((keys[start], Keyframe(end, goal)))
            keys[end - 1] = Keyframe(end - 1, moving.box_at(end - 1), manual=False)
    last = max(shapes)
    if last < frames < video.frames and keys[last].box:
        keys[frames] = Keyframe(frames, None)
    track = as_labelled(Track(tuple(keys[frame] for frame in sorted(keys))), video)
    label = element.get("label", "").strip()
    named = [label] if label and label.lower() not in _PEOPLE else []
    values: dict[str, str] = {}  # An attribute holds until a later box gives it again.
    actions: list[Annotation] = []
    latest: dict[str, int] = {}  # each action's place among those
    unused: set[str] = set()
    for start, end in pairwise([*shapes, frames if last < frames else video.frames]):
        values |= {
            a.attrib["name"]: (a.text or "").strip() for a in shapes[start].iter("attribute")
        }
        if not keys[start].box:
            continue
        start_s, end_s = video.times[[start, min(end, video.frames)]].tolist()
        doing, said = _meaning(values, named)
        if not doing:
            unused |= said.keys()
        for name in doing:
            own = {
                title.removeprefix(f"{name}: "): value
                for title, value in said.items()
                if not any(title.startswith(f"{other}: ") for other in doing if other != name)
            }
            new = Annotation(name, start_s, end_s, note=own.pop(_NOTE, ""), attributes=own)
            before = actions[latest[name]] if name in latest else None
            if before and replace(before, start_s=before.end_s, end_s=end_s) == new:
                actions[latest[name]] = replace(before, end_s=end_s)
            else:
                latest[name] = len(actions)
                actions.append(new)
    if unused := unused - {name for a in actions for name in (*a.attributes, _NOTE)}:
        names = ", ".join(sorted(unused))
        notes.append(
            f"Left out {names} of track {element.get('id')}, which has no action to hold it"
        )
    spans = join_actions(map(Span.of, actions))
    return replace(track, actions=spans), Details(values.get(_NAME, ""), actions)


def _meaning(values: Mapping[str, str], named: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The actions that a box's attributes name, and the attributes that say something else."""
    doing, said = dict.fromkeys(named), {}
    for name, value in values.items():
        qualified = name.partition(": ")[0] in values and ": " in name
        if name == _NAME or not value or (value.lower() in _UNSET and not qualified):
            continue
        if value.lower() == "true" and not qualified:
            doing[name] = None
        elif _ACTION.fullmatch(name):
            doing[value] = None
        else:
            said[name] = value
    return list(doing), said


def _box(shape: Element) -> Box | None:
    x1, y1, x2, y2 = (float(shape.attrib[corner]) for corner in _CORNERS)
    return None if x1 == x2 or y1 == y2 else (x1, y1, x2, y2)
