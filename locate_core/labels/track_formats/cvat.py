"""CVAT for video 1.1. An actor is a track labelled "person", with a checkbox for each action."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, iterparse, tostring

from locate_core.errors import InputError
from locate_core.labels.boxes import Box
from locate_core.labels.span import Span
from locate_core.labels.track_formats.records import (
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
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def dumps(contents: TrackSet) -> str:
    video, tracks = contents.videos[0]
    actions = sorted({span.label for track in tracks for span in track.actions})
    parts = [_meta(video, actions)]
    present = (track for track in tracks if track.runs(video.frames))
    parts += (_track(number, track, video) for number, track in enumerate(present))
    head = '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n'
    return _NOT_XML.sub("\ufffd", f"{head}{''.join(parts)}</annotations>\n")


def _text(element: Element) -> str:
    indent(element, level=1)
    return f"  {tostring(element, 'unicode')}\n"


def _add(parent: Element, tag: str, **children: object) -> Element:
    element = SubElement(parent, tag)
    for name, value in children.items():
        SubElement(element, name).text = str(value)
    return element


def _meta(video: VideoInfo, actions: Sequence[str]) -> str:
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
    _add(task, "original_size", width=video.width, height=video.height)
    return _text(meta)


def _track(number: int, track: Track, video: VideoInfo) -> str:
    """Every frame is written, as CVAT does it, since other readers do not interpolate."""
    element = Element("track", id=str(number), label="person", source="manual")
    actions = sorted({span.label for span in track.actions})

    def add(frame: int, box: Box, doing: list[str], *, key: bool, outside: bool = False) -> None:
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
        for action in actions:
            SubElement(shape, "attribute", name=action).text = str(action in doing).lower()

    boxes = track.boxes(video.frames)
    before = None
    for frame, box in boxes.items():
        doing = actions_at(track.actions, video, frame)
        # CVAT imports keyframes alone, so a change of action and a video's end need one too.
        key = bool(track.keyframe_at(frame)) or doing != before or frame == video.frames - 1
        add(frame, box, doing, key=key)
        if frame + 1 not in boxes and frame + 1 < video.frames:
            add(frame + 1, box, doing, key=True, outside=True)
        before = doing
    return _text(element)


def parse(content: bytes, video: VideoInfo) -> Imported:
    tracks, others = [], 0
    try:
        for element in _elements(content):
            if element.tag == "meta":
                _check_meta(element, video)
            elif element.tag == "image":
                raise InputError("is CVAT for images, which has no tracks; export CVAT for video")
            elif element.find("box") is None:
                others += 1
            else:
                tracks.append(_parse_track(element, video))
    except (ParseError, LookupError, ValueError) as error:
        cause = f"a box has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"not CVAT for video XML: {cause}") from error
    tracks = [track for track in tracks if track.runs()]
    if not tracks:
        raise InputError("holds no tracks of boxes")
    return Imported(tracks, left_out(others, "track", "of shapes other than boxes"))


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


def _parse_track(element: Element, video: VideoInfo) -> Track:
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
    track = as_labelled(Track(tuple(keys[frame] for frame in sorted(keys))), video)
    label = element.get("label", "").strip()
    named = [label] if label and label.lower() not in _PEOPLE else []
    values: dict[str, str] = {}  # An attribute holds until a later box gives it again.
    spans = []
    for start, end in pairwise([*shapes, video.frames]):
        values |= {
            a.attrib["name"]: (a.text or "").strip() for a in shapes[start].iter("attribute")
        }
        if keys[start].box:
            start_s, end_s = video.times[[start, min(end, video.frames)]].tolist()
            spans += [Span(action, start_s, end_s) for action in [*named, *_actions(values)]]
    return replace(track, actions=join_actions(spans))


def _actions(values: dict[str, str]) -> Iterator[str]:
    for name, value in values.items():
        if value.lower() == "true":
            yield name
        elif name.lower() in ("action", "activity") and value not in ("", "false", "__undefined__"):
            yield value


def _box(shape: Element) -> Box | None:
    x1, y1, x2, y2 = (float(shape.attrib[corner]) for corner in _CORNERS)
    if float(shape.get("rotation", 0)) % 180:
        raise InputError(f"has a rotated box on frame {shape.get('frame')}; boxes here are upright")
    return None if x1 == x2 or y1 == y2 else (x1, y1, x2, y2)
