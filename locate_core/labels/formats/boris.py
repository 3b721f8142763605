"""A BORIS project: its ethogram becomes the scheme, and each observation's events labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from pydantic import Field

from locate_core.labels.annotation import Annotation, Media
from locate_core.labels.formats import events
from locate_core.labels.formats.documents import Many, Record, SpanCollector, validate
from locate_core.labels.pairing import stem
from locate_core.labels.scheme import AttributeSpec, ClassSpec, Scheme, with_key
from locate_core.labels.span import ClipLabels, LabelSet

SUFFIX = ".boris"
NOBODY, NO_VALUE = "No focal subject", "None"
_ONE_CHOICE = 0


class _Modifier(Record):
    name: str = ""
    type: int = _ONE_CHOICE
    values: Many[str] = []


class _Behaviour(Record):
    code: str
    type: str = ""
    key: str = ""
    description: str = ""
    category: str | None = ""
    color: str | None = ""
    modifiers: dict[int, _Modifier] | str = ""

    def modifier_sets(self) -> list[_Modifier]:
        if isinstance(self.modifiers, str):  # before format 4
            sets = filter(None, self.modifiers.split("|"))
            return [_Modifier(values=values.split(",")) for values in sets]
        return [self.modifiers[number] for number in sorted(self.modifiers)]


class _Subject(Record):
    name: str


class _MediaInfo(Record):
    length: dict[str, float] = Field(default_factory=dict)
    offset: dict[str, float] = Field(default_factory=dict)


class _Observation(Record):
    file: dict[str, Many[str]] | list[Any] = Field(default_factory=dict)  # by player
    events: Many[list[Any]] = []
    time_offset: float = Field(0, alias="time offset")
    media_info: _MediaInfo = _MediaInfo()


class _Project(Record):
    behaviors_conf: dict[str, _Behaviour]
    subjects_conf: dict[str, _Subject] = Field(default_factory=dict)
    observations: dict[str, _Observation] = Field(default_factory=dict)


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and "behaviors_conf" in document


def parse(document: Any) -> LabelSet:
    """Where several observations are of one recording, each one's name stands in as its author."""
    project, collector = validate(_Project, document, "a BORIS project"), SpanCollector()
    behaviours = {behaviour.code: behaviour for behaviour in project.behaviors_conf.values()}
    parts = [
        (name, clip)
        for name, observation in project.observations.items()
        for clip in _clips(name, observation, behaviours, collector)
    ]
    return LabelSet.of(by_recording(parts), collector.notes(), scheme=_scheme(project))


def by_recording(parts: Sequence[tuple[str, ClipLabels]]) -> dict[str, ClipLabels]:
    """Entries for each observation's labels of each recording."""
    counts = Counter(stem(clip.source) for _, clip in parts)
    clips = {}
    for observation, clip in parts:
        key = stem(clip.source)
        if key and counts[key] > 1:
            signed = [replace(a, author=a.author or observation) for a in clip.annotations]
            clips[f"{key} ({observation})"] = clip.holding(signed)
        else:
            clips[key or observation] = clip
    return clips


def modifier_values(names: Sequence[str], cell: str) -> dict[str, str]:
    values = [value.strip() for value in cell.split("|")]
    names = [*names, *(_unnamed(n) for n in range(len(names), len(values)))]
    return {n: v for n, v in zip(names, values, strict=False) if v not in ("", NO_VALUE)}


def _unnamed(index: int) -> str:
    return f"modifier {index + 1}"


def _modifier_names(behaviour: _Behaviour) -> list[str]:
    return [m.name or _unnamed(index) for index, m in enumerate(behaviour.modifier_sets())]


def _events(
    name: str,
    observation: _Observation,
    behaviours: Mapping[str, _Behaviour],
    collector: SpanCollector,
) -> Iterator[tuple[Annotation, str]]:
    for number, event in enumerate(observation.events, 1):
        if len(event) < 5 or not isinstance(event[0], int | float) or not str(event[2]).strip():
            collector.leave_out(f"event {number} of {name}", "it has no time or no behaviour")
            continue
        subject, code, modifiers, comment = (str(cell).strip() for cell in event[1:5])
        behaviour = behaviours.get(code) or _Behaviour(code=code)
        time_s = event[0] - observation.time_offset
        values = modifier_values(_modifier_names(behaviour), modifiers)
        yield (
            Annotation(code, time_s, time_s, actor=subject, note=comment, attributes=values),
            "toggle" if "state" in behaviour.type.lower() else "point",
        )


def _clips(
    name: str,
    observation: _Observation,
    behaviours: Mapping[str, _Behaviour],
    collector: SpanCollector,
) -> list[ClipLabels]:
    """The first player's recordings play one after another, and other players' beside them."""
    log = sorted(_events(name, observation, behaviours, collector), key=lambda e: e[0].start_s)
    found = collector.annotations(name, events.paired(log, collector))
    players = observation.file if isinstance(observation.file, dict) else {}
    info, playlist = observation.media_info, players.get("1") or [""]
    edges_s = list(accumulate((info.length.get(path, 0) for path in playlist[:-1]), initial=0.0))
    parts = defaultdict(list)
    for a in found:
        for index, (from_s, to_s) in enumerate(zip(edges_s, [*edges_s[1:], 1e9], strict=True)):
            if a.start_s < to_s and (a.end_s > from_s or a.start_s >= from_s):
                start_s, end_s = max(a.start_s, from_s) - from_s, min(a.end_s, to_s) - from_s
                parts[index].append(replace(a, start_s=start_s, end_s=end_s))
    beside = [
        Media(paths[0], info.offset.get(player, 0))
        for player, paths in players.items()
        if player != "1" and paths
    ]
    return [
        ClipLabels.of(
            own,
            source=playlist[index],
            media=[Media(playlist[index]), *beside] if beside and not index else (),
        )
        for index, own in parts.items()
    ]


def _scheme(project: _Project) -> Scheme:
    classes, attributes = [], []
    for b in project.behaviors_conf.values():
        is_point = "point" in b.type.lower()
        classes.append(
            ClassSpec(b.code, b.description, "", b.category or "", b.key, is_point, b.color or "")
        )
        for name, modifier in zip(_modifier_names(b), b.modifier_sets(), strict=True):
            keyed = [with_key(value) for value in modifier.values if modifier.type == _ONE_CHOICE]
            choices, keys = tuple(c for c, _ in keyed), tuple(key for _, key in keyed)
            attributes.append(AttributeSpec(name, choices, keys, b.code))
    actors = tuple(subject.name for subject in project.subjects_conf.values() if subject.name)
    return Scheme((), tuple(classes), tuple(attributes), actors)
