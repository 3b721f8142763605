"""Writing ELAN's `.eaf`. No two annotations of one of its tiers may overlap.

A tier that came from ELAN goes back as the dependent tier that it was, if its labels still fit their
parents. Notes and attributes become tiers that depend on their label's.
"""

import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from heapq import heappop, heappush
from itertools import count, pairwise
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from locate_core.files import file_each, write_text
from locate_core.labels.annotation import Annotation, Media
from locate_core.labels.formats.documents import NOT_XML
from locate_core.labels.formats.elan import CLIP_PROPERTY, LAYOUT_PROPERTY, SUFFIX, Layout, Origin
from locate_core.labels.scheme import MAIN_TIER, Scheme, TierSpec
from locate_core.labels.span import ClipLabels, LabelSet
from locate_core.video.paths import SOUND_SUFFIXES

_ASSOCIATION, _SUBDIVISION = "Symbolic_Association", "Symbolic_Subdivision"
_TIME_SUBDIVISION, _INCLUDED = "Time_Subdivision", "Included_In"
_MIME_TYPES = {".mp4": "video/mp4", ".mpg": "video/mpeg", ".wav": "audio/x-wav"}


@dataclass
class _Item:
    annotation: Annotation
    start_ms: int
    end_ms: int
    id: str = ""
    slots: tuple[str, str] | None = None  # if it has times of its own


@dataclass
class _Lane:
    """One of the file's tiers."""

    spec: TierSpec
    name: str
    actor: str
    items: list[_Item] = field(default_factory=list)


def write(path: Path, labels: LabelSet) -> Path:
    target, files = file_each(path, SUFFIX, list(labels.clips))
    for key, clip in labels.clips.items():
        write_text(files[key], dumps(key, clip, labels.scheme, files[key].resolve().parent))
    return target


def dumps(key: str, clip: ClipLabels, scheme: Scheme, folder: Path) -> str:
    """`folder` is where the file will be."""
    annotations = clip.everything()
    latest_s = max([0, *(media.offset_s for media in clip.media)])
    wanted_s = latest_s if clip.origin_s is None else clip.origin_s
    origin_s = min([wanted_s, *(a.start_s for a in annotations)])
    document = _Document(scheme)
    lanes = _lanes(annotations, scheme, origin_s)
    for lane in lanes:
        document.add(lane)
    for lane in lanes:
        document.add_details(lane)
    root = Element(
        "ANNOTATION_DOCUMENT",
        {
            "AUTHOR": "",
            "DATE": datetime.now(UTC).isoformat(timespec="seconds"),
            "FORMAT": "2.8",
            "VERSION": "2.8",
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
        },
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    header.extend(_descriptor(media, origin_s, folder) for media in clip.media)
    for name, text in {
        CLIP_PROPERTY: key,
        LAYOUT_PROPERTY: document.layout.model_dump_json(exclude_defaults=True),
        "lastUsedAnnotationId": str(document.last_id),
    }.items():
        SubElement(header, "PROPERTY", NAME=name).text = text
    root.extend(document.elements())
    ElementTree.indent(root)
    text = NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _descriptor(media: Media, origin_s: float, folder: Path) -> Element:
    """ELAN does not decode percent signs, so the addresses are plain paths."""
    suffix = PurePosixPath(media.path).suffix.lower()
    kind = _MIME_TYPES.get(suffix, "audio/*" if suffix in SOUND_SUFFIXES else "video/*")
    address = media.path if media.path.startswith("//") else f"///{media.path.lstrip('/')}"
    link = Element("MEDIA_DESCRIPTOR", MEDIA_URL=f"file:{address}", MIME_TYPE=kind)
    with suppress(ValueError):  # It is on another of Windows's drives.
        relative = os.path.relpath(media.path, folder).replace(os.sep, "/")
        link.set("RELATIVE_MEDIA_URL", relative if relative.startswith("../") else f"./{relative}")
    if origin_ms := round((origin_s - media.offset_s) * 1000):
        link.set("TIME_ORIGIN", str(origin_ms))
    return link


def _lanes(annotations: Sequence[Annotation], scheme: Scheme, origin_s: float) -> list[_Lane]:
    """Each tier gets one for each actor and author, and more where their labels overlap."""
    specs = {"": TierSpec("")} | {spec.name: spec for spec in scheme.tiers}
    by_tier: dict[str, dict[str, list[_Item]]] = {name: defaultdict(list) for name in specs}
    for a in sorted(annotations, key=lambda a: (a.start_s, a.end_s)):
        start_ms, end_ms = (round((time_s - origin_s) * 1000) for time_s in (a.start_s, a.end_s))
        item = _Item(a, start_ms, max(start_ms + 1, end_ms))
        by_tier.setdefault(a.tier, defaultdict(list))[a.actor].append(item)
    lanes, taken = [], set(by_tier)
    for tier, by_actor in by_tier.items():
        spec = specs.get(tier) or TierSpec(tier)
        own_actor = spec.elan.get("participant", "")
        parts = [
            (actor, part)
            for actor in sorted(by_actor, key=lambda actor: (actor != own_actor, actor))
            for part in _parted(by_actor[actor], by_author=not spec.elan)
        ]
        if not parts and (tier or not (annotations or scheme.tiers)):
            parts = [(own_actor, [])]
        for number, (actor, items) in enumerate(parts):
            stem = tier or MAIN_TIER
            if len(by_actor) > 1 and actor and not (spec.elan and actor == own_actor):
                name = _unused(f"{stem}@{actor}", taken)
            else:
                name = _unused(stem, taken) if number or not tier else tier
            lanes.append(_Lane(spec, name, actor, items))
    return lanes


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name} {number}" for number in count(2))
    free = name if name not in taken else next(n for n in numbered if n not in taken)
    taken.add(free)
    return free


def _parted(items: Sequence[_Item], *, by_author: bool) -> list[list[_Item]]:
    """A tier from ELAN stays whole when someone edits it, unless the authors' labels overlap."""
    if not by_author and len(whole := _without_overlaps(items)) == 1:
        return whole
    authors = defaultdict(list)
    for item in items:
        authors[item.annotation.author].append(item)
    return [part for author in sorted(authors) for part in _without_overlaps(authors[author])]


def _without_overlaps(items: Iterable[_Item]) -> list[list[_Item]]:
    parts: list[list[_Item]] = []
    free: list[int] = []  # a heap of parts
    busy: list[tuple[int, int]] = []  # a heap of ends, with their parts
    for item in items:
        while busy and busy[0][0] <= item.start_ms:
            heappush(free, heappop(busy)[1])
        part = heappop(free) if free else len(parts)
        if part == len(parts):
            parts.append([])
        parts[part].append(item)
        heappush(busy, (item.end_ms, part))
    return parts


def _families(lane: _Lane, parent: _Lane) -> list[tuple[_Item, list[_Item]]] | None:
    """Each parent annotation with its children, or None if they break the tier's constraint."""
    constraint, starts = lane.spec.elan.get("constraint"), [a.start_ms for a in parent.items]
    children = defaultdict(list)
    for item in lane.items:
        children[bisect_right(starts, item.start_ms) - 1].append(item)
    if -1 in children:
        return None
    families = [(parent.items[index], items) for index, items in children.items()]
    return families if all(_fits(constraint, *family) for family in families) else None


def _fits(constraint: str | None, parent: _Item, items: Sequence[_Item]) -> bool:
    if constraint == _INCLUDED:
        return bool(parent.slots) and items[-1].end_ms <= parent.end_ms
    ends = [parent.start_ms, *(item.end_ms for item in items)]
    tiled = ends == [*(item.start_ms for item in items), parent.end_ms]
    if constraint == _TIME_SUBDIVISION:
        return tiled and bool(parent.slots)
    if constraint == _SUBDIVISION:
        return tiled and all(_evenly_parted(*pair) for pair in pairwise(items))
    return constraint == _ASSOCIATION and tiled and len(items) == 1


def _evenly_parted(first: _Item, second: _Item) -> bool:
    return abs((first.end_ms - first.start_ms) - (second.end_ms - second.start_ms)) <= 1


class _Document:
    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        self.layout, self.last_id = Layout(), 0
        self._lanes: dict[str, _Lane] = {}
        self._tiers: dict[str, Element] = {}
        self._slots: list[tuple[int, int, bool]] = []  # times, numbers, and whether each is aligned
        self._types: dict[tuple[str, str, str], str] = {}  # by name, constraint and vocabulary
        self._vocabularies: dict[str, dict[str, str]] = defaultdict(dict)

    def add(self, lane: _Lane) -> None:
        spec, parent = lane.spec, self._lanes.get(lane.spec.parent)
        families = _families(lane, parent) if parent else None
        constraint = "" if families is None else spec.elan.get("constraint", "")
        kind = self._type(spec.elan.get("type") or spec.kind, constraint, self._vocabulary(lane))
        tier = self._tier(lane, lane.name, kind, spec.parent if constraint else "")
        self._lanes[lane.name] = lane
        if not spec.elan or lane.name != spec.name or spec.kind == "text":
            origin = Origin(tier=spec.name, role=spec.kind, exclusive=spec.exclusive)
            self.layout.tiers[lane.name] = origin
        for owner, items in families or ():
            if constraint == _TIME_SUBDIVISION and owner.slots:
                self._subdivide(items, owner.slots, unaligned=bool(spec.elan.get("unaligned")))
            elif constraint != _INCLUDED:
                previous = ""
                for item in items:
                    item.id = previous = self._refer(tier, owner, self._value(lane, item), previous)
        for item in lane.items:
            if not item.id:
                self._align(tier, item, self._value(lane, item))
            if item.annotation.is_point:
                self.layout.points.append(item.id)
            if item.annotation.is_text and item.annotation.value and spec.kind != "text":
                self.layout.texts.append(item.id)

    def add_details(self, lane: _Lane) -> None:
        names = dict.fromkeys(name for item in lane.items for name in item.annotation.attributes)
        for name in [*names, ""]:
            said = [
                (item, item.annotation.attributes.get(name) if name else item.annotation.note)
                for item in lane.items
            ]
            if given := [(item, value) for item, value in said if value]:
                tier_id = _unused(f"{lane.name}: {name or 'note'}", set(self._tiers))
                tier = self._tier(lane, tier_id, self._type("detail", _ASSOCIATION, ""), lane.name)
                role = "attribute" if name else "note"
                self.layout.tiers[tier_id] = Origin(role=role, attribute=name)
                for item, value in given:
                    self._refer(tier, item, value)

    def elements(self) -> list[Element]:
        order = Element("TIME_ORDER")
        for time_ms, number, aligned in sorted(self._slots):
            slot = SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}")
            if aligned:
                slot.set("TIME_VALUE", str(time_ms))
        types = [
            _element(
                "LINGUISTIC_TYPE",
                LINGUISTIC_TYPE_ID=name,
                TIME_ALIGNABLE=str(constraint not in (_ASSOCIATION, _SUBDIVISION)).lower(),
                CONSTRAINTS=constraint,
                CONTROLLED_VOCABULARY_REF=vocabulary,
            )
            for (_, constraint, vocabulary), name in self._types.items()
        ]
        constraints = [
            Element("CONSTRAINT", STEREOTYPE=name, DESCRIPTION=name.replace("_", " "))
            for name in (_TIME_SUBDIVISION, _SUBDIVISION, _ASSOCIATION, _INCLUDED)
        ]
        vocabularies = (_vocabulary(*item) for item in self._vocabularies.items())
        language = Element("LANGUAGE", LANG_ID="und")
        return [order, *self._tiers.values(), *types, language, *constraints, *vocabularies]

    def _vocabulary(self, lane: _Lane) -> str:
        """A tier that had none in ELAN is given none."""
        spec = lane.spec
        name = spec.elan.get("vocabulary", "") if spec.elan else spec.name
        if spec.kind == "text" or not name:
            return ""
        used = {item.annotation.value for item in lane.items if not item.annotation.is_text}
        own = (c for c in self._scheme.classes if c.tier == spec.name or c.name in used)
        self._vocabularies[name] |= {c.name: c.definition for c in own}
        return name

    def _type(self, name: str, constraint: str, vocabulary: str) -> str:
        if (key := (name, constraint, vocabulary)) not in self._types:
            self._types[key] = _unused(name, set(self._types.values()))
        return self._types[key]

    def _tier(self, lane: _Lane, name: str, kind: str, parent: str) -> Element:
        authors = Counter(item.annotation.author for item in lane.items)
        self._tiers[name] = _element(
            "TIER",
            TIER_ID=name,
            LINGUISTIC_TYPE_REF=kind,
            PARENT_REF=parent,
            PARTICIPANT=lane.actor,
            ANNOTATOR=max(authors, key=authors.__getitem__, default=""),
        )
        return self._tiers[name]

    @staticmethod
    def _value(lane: _Lane, item: _Item) -> str:
        value = item.annotation.value
        return "" if lane.spec.elan.get("blank") and value == lane.name else value

    def _slot(self, time_ms: int, aligned: bool = True) -> str:
        self._slots.append((time_ms, len(self._slots) + 1, aligned))
        return f"ts{len(self._slots)}"

    def _subdivide(
        self, items: Sequence[_Item], outer: tuple[str, str], *, unaligned: bool
    ) -> None:
        """Edges that are all just where ELAN would put unaligned ones go back as that."""
        aligned = not (unaligned and all(_evenly_parted(*pair) for pair in pairwise(items)))
        inner = [self._slot(item.end_ms, aligned) for item in items[:-1]]
        for item, slots in zip(items, pairwise([outer[0], *inner, outer[1]]), strict=True):
            item.slots = slots

    def _align(self, tier: Element, item: _Item, value: str) -> None:
        item.slots = first, last = item.slots or (
            self._slot(item.start_ms),
            self._slot(item.end_ms),
        )
        item.id = self._annotate(
            tier, "ALIGNABLE_ANNOTATION", value, TIME_SLOT_REF1=first, TIME_SLOT_REF2=last
        )

    def _refer(self, tier: Element, owner: _Item, value: str, previous: str = "") -> str:
        return self._annotate(
            tier, "REF_ANNOTATION", value, ANNOTATION_REF=owner.id, PREVIOUS_ANNOTATION=previous
        )

    def _annotate(self, tier: Element, tag: str, value: str, **references: str) -> str:
        self.last_id += 1
        element = _element(tag, ANNOTATION_ID=f"a{self.last_id}", **references)
        SubElement(element, "ANNOTATION_VALUE").text = value
        SubElement(tier, "ANNOTATION").append(element)
        return f"a{self.last_id}"


def _element(tag: str, **attributes: str) -> Element:
    return Element(tag, {name: value for name, value in attributes.items() if value})


def _vocabulary(name: str, definitions: Mapping[str, str]) -> Element:
    element = Element("CONTROLLED_VOCABULARY", CV_ID=name)
    SubElement(element, "DESCRIPTION", LANG_REF="und").text = name
    for number, (value, definition) in enumerate(definitions.items()):
        entry = SubElement(element, "CV_ENTRY_ML", CVE_ID=f"cveid{number}")
        SubElement(entry, "CVE_VALUE", LANG_REF="und", DESCRIPTION=definition).text = value
    return element
