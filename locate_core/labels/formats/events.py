"""Pairing the starts and stops of an event log, as BORIS keeps one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from unicodedata import normalize

from locate_core.labels.annotation import Annotation
from locate_core.labels.formats.documents import SpanCollector


def paired(events: Iterable[tuple[Annotation, str]], collector: SpanCollector) -> list[Annotation]:
    """Each event has a status: "start", "stop", "toggle" for either, or else it is complete."""
    found: list[Annotation] = []
    running: dict[tuple[Sequence[str], ...], Annotation] = {}

    def unpaired(event: Annotation, cause: str) -> None:
        where = f"line {event.line}" if event.line else f"“{event.value}” at {event.start_s:g} s"
        collector.leave_out(where, cause)

    for event, status in events:
        if status not in ("start", "stop", "toggle"):
            found.append(event)
            continue
        names = (
            normalize("NFKC", name).casefold() for name in (event.value, event.actor, event.tier)
        )
        key = (*names, *sorted(event.attributes.items()))
        if (
            status == "stop" and key not in running
        ):  # A stop need not repeat its start's attributes.
            key = next((other for other in running if other[:3] == key[:3]), key)
        first = running.pop(key, None)
        if first and status != "start":
            note = "\n".join(dict.fromkeys(filter(None, (first.note, event.note))))
            found.append(replace(first, end_s=event.end_s, note=note))
        elif status == "stop":
            unpaired(event, "it stops what has not started")
        else:
            if first:
                unpaired(first, "it starts and never stops")
            running[key] = event
    for event in running.values():
        unpaired(event, "it starts and never stops")
    return found
