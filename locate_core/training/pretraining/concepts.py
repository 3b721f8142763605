"""The concepts that a shipped model learns, from `thesaurus.txt`."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from locate_core.labels.span import UNNAMED
from locate_core.labels.vocabulary import BT20
from locate_core.training.data.thesaurus import Concept, Thesaurus

CLASSES = [*BT20, UNNAMED]


def read_thesaurus() -> Thesaurus:
    """A class takes the place of the concept that it means."""
    concepts = {}
    for line in Path(__file__).with_name("thesaurus.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            names, _, broader = line.partition(" < ")
            for phrases in (re.split("[:,] ", group) for group in names.split(" | ")):
                concepts[phrases[0]] = (phrases, broader.split(", ") if broader else [])
    written = Thesaurus(
        {
            name: Concept((name, *(p for p in phrases if p not in concepts)), tuple(broader))
            for name, (phrases, broader) in concepts.items()
        }
    )
    labels = {next(written.named(label)): label for label in BT20}
    renamed = {
        labels.get(name, name): Concept(c.phrases, tuple(labels.get(b, b) for b in c.broader))
        for name, c in written.concepts.items()
    }
    return Thesaurus(renamed | {UNNAMED: Concept(("movement",))})


def taught(thesaurus: Thesaurus, shown: Collection[str], measured: Iterable[str]) -> Thesaurus:
    """The classes, and then the concepts that the data shows. Others' phrases go to a broader one."""
    names = [*CLASSES, *sorted(set(shown) - set(CLASSES))]
    phrases = {name: thesaurus.concepts[name].phrases for name in names}
    for name, concept in thesaurus.concepts.items():
        if name not in phrases and (heirs := _nearest(thesaurus.concepts, name, phrases)):
            phrases[heirs[0]] += concept.phrases
    concepts = {
        name: Concept(phrases[name], _nearest(thesaurus.concepts, name, phrases)) for name in names
    }
    return Thesaurus(concepts, frozenset(measured))


def _nearest(concepts: Mapping[str, Concept], name: str, among: Collection[str]) -> tuple[str, ...]:
    """The closest broader concepts that are `among` those."""
    return tuple(
        found
        for broader in concepts[name].broader
        for found in ((broader,) if broader in among else _nearest(concepts, broader, among))
    )
