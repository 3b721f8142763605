"""Reading ELAN's `.eaf`, which holds one recording's tiers, in whole milliseconds."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from pydantic import Field

from locate_core.errors import InputError
from locate_core.files import is_file
from locate_core.labels.annotation import Annotation, Media
from locate_core.labels.formats.documents import Many, Record, SpanCollector, load_bytes, validate
from locate_core.labels.formats.roles import TIER_ROLES, Roles, tier_role
from locate_core.labels.pairing import without_ending
from locate_core.labels.scheme import ClassSpec, Scheme, TierSpec
from locate_core.labels.span import ClipLabels, LabelSet

SUFFIX = ".eaf"
MAX_BYTES = 64 * 2**20
MAX_ELEMENTS = 2_000_000
CLIP_PROPERTY = "locate_clip"  # the header's property that names the clip
LAYOUT_PROPERTY = "locate_layout"

Times = tuple[float, float]  # in milliseconds


class Origin(Record):
    """Which of a project's tiers one of the file's tiers was written from."""

    tier: str = ""
    role: str = "classes"  # or "text", or else "note" or "attribute" of its parent's annotations
    attribute: str = ""
    exclusive: bool = False


class Layout(Record):
    """What this product's own files say of themselves that ELAN has no place for."""

    tiers: dict[str, Origin] = Field(default_factory=dict)
    points: Many[str] = []  # the ids of annotations that stand for point events
    texts: Many[str] = []  # those that are text, on a tier of classes


class _Item(NamedTuple):
    id: str
    value: str
    parent: str | None


class _Builder(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise InputError(
            "declares a DOCTYPE, which ELAN never does and which could name other files"
        )


def read(path: Path, roles: Roles) -> LabelSet:
    """Times are on the clock of the first linked file."""
    root = _load(path)
    media, origin_s = _media(root, path.parent)
    source = media[0].path if media else ""
    key = _property(root, CLIP_PROPERTY)
    key = key or without_ending(PurePosixPath(source).name) or path.stem
    reader = _Reader(root, roles, origin_s)
    annotations = sorted(
        reader.collector.annotations(key, reader.annotations()), key=lambda a: (a.start_s, a.end_s)
    )
    clip = ClipLabels.of(annotations, source=source, media=media, origin_s=origin_s)
    scheme = Scheme(tuple(reader.tiers), tuple(reader.classes))
    notes = reader.collector.notes()
    return LabelSet.of({key: clip}, notes, scheme=scheme, readings=roles.readings())


class _Reader:
    def __init__(self, root: Element, roles: Roles, origin_s: float) -> None:
        self._root, self._roles, self._origin_s = root, roles, origin_s
        self._layout, self._times = _layout(root), _times(root)
        self._points, self._texts = set(self._layout.points), set(self._layout.texts)
        self._types = {t.get("LINGUISTIC_TYPE_ID"): t for t in root.iterfind("LINGUISTIC_TYPE")}
        self._unaligned = {
            slot.get("TIME_SLOT_ID")
            for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
            if not slot.get("TIME_VALUE")
        }
        self.collector = SpanCollector()
        self.tiers: list[TierSpec] = []
        self.classes: list[ClassSpec] = []

    def annotations(self) -> list[Annotation]:
        found: dict[str, Annotation] = {}
        details = []
        for tier in self._root.iterfind("TIER"):
            origin = self._layout.tiers.get(tier.get("TIER_ID", ""))
            if origin and origin.role not in TIER_ROLES:
                details += [(origin, item) for item in _items(tier) if item.parent]
            else:
                found |= self._tier(tier, origin)
        for origin, item in details:
            if owner := found.get(item.parent or ""):
                attributes = {**owner.attributes, origin.attribute: item.value}
                found[item.parent or ""] = (
                    replace(owner, note=item.value)
                    if origin.role == "note"
                    else replace(owner, attributes=attributes)
                )
        return list(found.values())

    def _tier(self, tier: Element, origin: Origin | None) -> dict[str, Annotation]:
        """A tier that stands alone and has only empty annotations is a class itself."""
        tier_id, items = tier.get("TIER_ID", "").strip(), list(_items(tier))
        kind = self._types.get(tier.get("LINGUISTIC_TYPE_REF"), Element(""))
        vocabulary = kind.get("CONTROLLED_VOCABULARY_REF")
        name = origin.tier if origin else tier_id
        guess = "classes" if vocabulary else tier_role(tier_id, [item.value for item in items])
        role = self._roles.choose(tier_id, origin.role if origin else guess, TIER_ROLES)
        if role == "ignore":
            return {}
        related = tier.get("PARENT_REF") or any(
            other.get("PARENT_REF") == tier.get("TIER_ID") for other in self._root.iterfind("TIER")
        )
        blank = role == "classes" and not (origin or related or any(item.value for item in items))
        if name:
            slots = {a.get("TIME_SLOT_REF2") for a in tier.iter("ALIGNABLE_ANNOTATION")}
            facts = {
                "type": kind.get("LINGUISTIC_TYPE_ID", ""),
                "constraint": kind.get("CONSTRAINTS", ""),
                "vocabulary": vocabulary or "",
                "participant": tier.get("PARTICIPANT", ""),
                "blank": "yes" if blank and items else "",
                "unaligned": "yes" if slots & self._unaligned else "",
            }
            self.tiers.append(
                TierSpec(
                    name,
                    "text" if role == "text" else "classes",
                    bool(origin and origin.exclusive),
                    tier.get("PARENT_REF", "").strip(),
                    facts,
                )
            )
        if role == "classes":
            self.classes += _vocabulary(self._root, vocabulary, name)
        found = {}
        for item in items:
            if item.id not in self._times:
                self.collector.leave_out(f"{item.id} of tier {tier_id}", "it has no times")
                continue
            start_s, end_s = (self._origin_s + round(ms) / 1000 for ms in self._times[item.id])
            value = tier_id if blank else item.value
            found[item.id] = Annotation(
                value,
                start_s,
                start_s if item.id in self._points else end_s,
                role == "text" or not value or item.id in self._texts,
                name,
                tier.get("PARTICIPANT", "").strip(),
                author=tier.get("ANNOTATOR", ""),
            )
        return found


def _items(tier: Element) -> Iterator[_Item]:
    for item in tier.iterfind("ANNOTATION/*"):
        value = item.findtext("ANNOTATION_VALUE", "").strip()
        yield _Item(item.get("ANNOTATION_ID", ""), value, item.get("ANNOTATION_REF"))


def _vocabulary(root: Element, name: str | None, tier: str) -> list[ClassSpec]:
    """Each entry in its first language."""
    entries = (
        next(iter(entry.iterfind("CVE_VALUE")), entry)
        for vocabulary in root.iterfind("CONTROLLED_VOCABULARY")
        if name and vocabulary.get("CV_ID") == name
        for entry in vocabulary
        if entry.tag.startswith("CV_ENTRY")
    )
    return [
        ClassSpec(value, entry.get("DESCRIPTION", ""), tier)
        for entry in entries
        if (value := (entry.text or "").strip())
    ]


def _times(root: Element) -> dict[str, Times]:
    """By annotation. Those with no times of their own share their parent's evenly, as in ELAN."""
    slots: dict[str | None, float] = {
        slot.get("TIME_SLOT_ID"): _milliseconds(value)
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    times: dict[str, Times] = {}
    for tier in _parents_first(root.findall("TIER")):
        ends = {
            item.get("ANNOTATION_ID", ""): (item.get("TIME_SLOT_REF1"), item.get("TIME_SLOT_REF2"))
            for item in tier.iter("ALIGNABLE_ANNOTATION")
        }
        _interpolate(slots, dict(ends.values()))
        times |= {
            i: (slots[a], slots[b]) for i, (a, b) in ends.items() if a in slots and b in slots
        }
        children = defaultdict(list)
        for item in tier.iter("REF_ANNOTATION"):
            children[item.get("ANNOTATION_REF", "")].append(item)
        for parent in children.keys() & times.keys():
            (start, end), ids = times[parent], _in_order(children[parent])
            step = (end - start) / len(ids)
            times |= {i: (start + n * step, start + (n + 1) * step) for n, i in enumerate(ids)}
    return times


def _parents_first(tiers: Sequence[Element]) -> list[Element]:
    children = defaultdict(list)
    names = {tier.get("TIER_ID") for tier in tiers}
    for tier in tiers:
        children[tier.get("PARENT_REF") if tier.get("PARENT_REF") in names else None].append(tier)
    ordered = children.pop(None, [])
    for tier in ordered:
        ordered += children.pop(tier.get("TIER_ID"), [])
    return ordered


def _interpolate(slots: dict[str | None, float], following: dict[str | None, str | None]) -> None:
    """Time each run of unaligned slots between the aligned ones on either side."""
    for first in [slot for slot in following if slot in slots]:
        run = [following.pop(first)]
        while run[-1] not in slots and run[-1] in following:
            run.append(following.pop(run[-1]))
        if run[-1] in slots:
            step = (slots[run[-1]] - slots[first]) / len(run)
            slots.update({slot: slots[first] + n * step for n, slot in enumerate(run[:-1], 1)})


def _in_order(siblings: Sequence[Element]) -> list[str]:
    following = {a.get("PREVIOUS_ANNOTATION"): a.get("ANNOTATION_ID", "") for a in siblings}
    ids: list[str] = []
    while (last := ids[-1] if ids else None) in following:
        ids.append(following.pop(last))
    return ids if len(ids) == len(siblings) else [a.get("ANNOTATION_ID", "") for a in siblings]


def _media(root: Element, folder: Path) -> tuple[list[Media], float]:
    """The linked files, and where ELAN's timeline starts on the first one's clock."""
    links = [link.attrib for link in root.iterfind("HEADER/MEDIA_DESCRIPTOR")]
    origins_s = [_milliseconds(link.get("TIME_ORIGIN", "0")) / 1000 for link in links]
    media = [
        Media(_located(link, folder), origins_s[0] - origin_s)
        for link, origin_s in zip(links, origins_s, strict=True)
    ]
    return media, origins_s[0] if links else 0.0


def _located(link: Mapping[str, str], folder: Path) -> str:
    """Where ELAN would find the file: by the relative address, or beside its own."""
    full, relative = (
        re.sub("^file:(?://(?=/))?", "", link.get(name, "")).replace("\\", "/")
        for name in ("MEDIA_URL", "RELATIVE_MEDIA_URL")
    )
    # Older exports of this product, and some other tools', are percent-encoded.
    for name in filter(None, (relative, PurePosixPath(full).name)):
        for near in (folder / name, folder / unquote(name)):
            if is_file(near):
                return near.resolve().as_posix()
    return re.sub("^/(?=[A-Za-z]:)", "", unquote(full))


def _property(root: Element, name: str) -> str | None:
    return root.findtext(f"HEADER/PROPERTY[@NAME='{name}']")


def _layout(root: Element) -> Layout:
    if text := _property(root, LAYOUT_PROPERTY):
        try:
            return validate(Layout, json.loads(text), "an ELAN file as this product wrote it")
        except (ValueError, RecursionError) as error:
            raise InputError(f"its property {LAYOUT_PROPERTY} is damaged") from error
    if not _property(root, CLIP_PROPERTY):
        return Layout()
    names = (tier.get("TIER_ID", "") for tier in root.iterfind("TIER"))  # of the first release
    return Layout(tiers={name: Origin() for name in names if re.fullmatch(r"Actions \d+", name)})


def _load(path: Path) -> Element:
    data = load_bytes(path, MAX_BYTES)
    if data.count(b"<") > MAX_ELEMENTS:
        raise InputError(f"has more than the limit of {MAX_ELEMENTS:,} tags")
    try:
        root = ElementTree.fromstring(data.lstrip(), ElementTree.XMLParser(target=_Builder()))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"not XML: {error}") from error
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError("not an ELAN file: it holds no ANNOTATION_DOCUMENT")
    return root


def _milliseconds(milliseconds: str) -> int:
    if not re.fullmatch(r"\s*-?[0-9]{1,12}\s*", milliseconds):
        raise InputError(f"{milliseconds[:40]!r} is not a time in whole milliseconds")
    return int(milliseconds)
