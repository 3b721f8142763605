"""ELAN's `.eaf`: one clip to a file, in whole milliseconds, with no overlaps within a tier."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from heapq import heappop, heappush
from itertools import groupby
from operator import attrgetter
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from locate_core.errors import InputError
from locate_core.files import file_each, write_text
from locate_core.labels.formats.documents import RawSpan, SpanCollector, load_bytes
from locate_core.labels.pairing import without_ending
from locate_core.labels.span import ClipLabels, LabelSet, Span
from locate_core.text import counted

SUFFIX = ".eaf"
MAX_BYTES = 64 * 2**20
MAX_ELEMENTS = 2_000_000
_author = attrgetter("author")
_KEY = "locate_clip"  # the header's property that names the clip
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Builder(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise InputError(
            "declares a DOCTYPE, which ELAN never does and which could name other files"
        )


def read(path: Path) -> LabelSet:
    """An annotation's text is its label or, where it has none, its tier's name."""
    root = _load(path)
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    link = {} if media is None else media.attrib
    source = unquote(link.get("MEDIA_URL", "")).removeprefix("file:").replace("\\", "/")
    key = root.findtext(f"HEADER/PROPERTY[@NAME='{_KEY}']")
    key = key or without_ending(PurePosixPath(source).name) or path.stem
    origin_s = _seconds(link.get("TIME_ORIGIN", "0"))
    times = {
        slot.get("TIME_SLOT_ID"): origin_s + _seconds(value)
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    rows, untimed = [], len(root.findall("TIER/ANNOTATION/REF_ANNOTATION"))
    for tier in root.iterfind("TIER"):
        for item in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION"):
            start, end = (times.get(item.get(f"TIME_SLOT_REF{side}")) for side in (1, 2))
            label = item.findtext("ANNOTATION_VALUE", "").strip() or tier.get("TIER_ID", "").strip()
            if start is None or end is None or not label:
                untimed += 1
            else:
                rows.append(RawSpan(label, start, end, author=tier.get("ANNOTATOR", "")))
    collector = SpanCollector()
    spans = sorted(collector.spans(key, rows), key=lambda span: (span.start_s, span.end_s))
    note = f"Left out {counted(untimed, 'annotation')} of {key} with no times of their own"
    return LabelSet(
        list(dict.fromkeys(span.label for span in spans)),
        {key: ClipLabels(spans, source=source)},
        collector.notes() + ([note] if untimed else []),
    )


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


def _seconds(milliseconds: str) -> float:
    if not re.fullmatch(r"\s*-?[0-9]{1,12}\s*", milliseconds):
        raise InputError(f"{milliseconds[:40]!r} is not a time in whole milliseconds")
    return int(milliseconds) / 1000


def write(path: Path, labels: LabelSet) -> Path:
    target, files = file_each(path, SUFFIX, list(labels.clips))
    for key, clip in labels.clips.items():
        write_text(files[key], dumps(key, clip))
    return target


def dumps(key: str, clip: ClipLabels) -> str:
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
    if clip.video and not clip.video.is_dir():  # ELAN plays neither mocap nor folders of images.
        kind = "video/mp4" if clip.video.suffix.lower() == ".mp4" else "video/*"
        SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=clip.video.as_uri(), MIME_TYPE=kind)
    SubElement(header, "PROPERTY", NAME=_KEY).text = key
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(clip.spans))
    order, slots = SubElement(root, "TIME_ORDER"), list[tuple[int, str]]()
    for number, (author, spans) in enumerate(_tiers(clip.spans), 1):
        name = f"Actions {number}"
        tier = SubElement(
            root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="action", ANNOTATOR=author
        )
        for span in spans:
            first, second = f"ts{len(slots) + 1}", f"ts{len(slots) + 2}"
            slots += zip(_milliseconds(span), (first, second), strict=True)
            item = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{len(slots) // 2}",
                TIME_SLOT_REF1=first,
                TIME_SLOT_REF2=second,
            )
            SubElement(item, "ANNOTATION_VALUE").text = span.label
    for time_ms, slot in sorted(slots):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time_ms))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="action", TIME_ALIGNABLE="true")
    ElementTree.indent(root)
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _tiers(spans: Sequence[Span]) -> list[tuple[str, list[Span]]]:
    """Each one's author and spans. An author gets as many as their overlaps need."""
    tiers: list[tuple[str, list[Span]]] = []
    for author, own in groupby(sorted(spans, key=_author), _author):
        free: list[int] = []  # a heap of tiers
        busy: list[tuple[int, int]] = []  # a heap of ends, with their tiers
        for span in sorted(own, key=_milliseconds):
            start_ms, end_ms = _milliseconds(span)
            while busy and busy[0][0] <= start_ms:
                heappush(free, heappop(busy)[1])
            tier = heappop(free) if free else len(tiers)
            if tier == len(tiers):
                tiers.append((author, []))
            tiers[tier][1].append(span)
            heappush(busy, (end_ms, tier))
    return tiers or [("", [])]


def _milliseconds(span: Span) -> tuple[int, int]:
    start_ms = round(span.start_s * 1000)
    return start_ms, max(start_ms + 1, round(span.end_s * 1000))
