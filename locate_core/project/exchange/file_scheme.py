"""What a label file adds to a project's coding scheme, and what the project cannot take."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation
from locate_core.labels.formats.documents import SpanCollector
from locate_core.labels.scheme import AttributeSpec, ClassSpec, Scheme, TierSpec
from locate_core.project.exchange.import_preview import NewLabel, Preview
from locate_core.project.project import Project
from locate_core.project.store.names import tidy

_MOST_CHOICES = 12  # An attribute with more values takes any text.
_NOTHING = Scheme()


class Rules:
    """Tells which labels can be imported, so that an odd one does not refuse its file."""

    def __init__(self, project: Project) -> None:
        self._locked = project.database.is_locked()
        self._known = {
            "class": {name for name, class_id in project.class_ids().items() if class_id},
            "tier": {tier.name.casefold() for tier in project.tiers()[1:]},
        }
        self.fault = cache(self._fault)

    def _fault(self, what: str, name: str) -> str | None:
        try:
            folded = tidy(name, what).casefold()
        except InputError as error:
            return error.cause
        if self._locked and what in self._known and folded not in self._known[what]:
            return f"the scheme is locked, and has no {what} “{name}”"
        return None

    def allowed(
        self, clip: str, annotations: Iterable[Annotation], collector: SpanCollector
    ) -> list[Annotation]:
        """A class on a tier that the project cannot have goes on its own tier."""
        kept = []
        for given in annotations:
            a = given
            if a.tier and not a.is_text and self.fault("tier", a.tier):
                a = replace(a, tier="")
            names = [("tier", a.tier) if a.is_text else ("class", a.value)]
            names += [("attribute", name) for name in a.attributes]
            names += [("actor", a.actor)] if a.actor else []
            if cause := next(filter(None, (self.fault(*name) for name in names)), None):
                collector.leave_out(
                    f"line {a.line}" if a.line else f"{clip} at {a.start_s:g} s", cause
                )
            else:
                kept.append(a)
        return kept


def with_scheme(project: Project, preview: Preview, stated: Scheme = _NOTHING) -> Preview:
    """Add the scheme that the file states, and whatever else its labels need.

    A class that the project has stays on its tier, and stays a state or a point event.
    """
    if project.database.is_locked() or not preview.matched:
        return preview
    rules, known = Rules(project), project.class_ids()
    labels = [label for entry in preview.matched for label in entry.labels]
    by_class, by_tier = defaultdict(list), defaultdict(list)
    for label in labels:
        by_class[label.name].append(label)
        by_tier[label.tier].append(label)
    tiers = [
        TierSpec(name, "classes" if any(label.name for label in own) else "text")
        for name, own in by_tier.items()
        if name
    ]
    used = [
        ClassSpec(name, tier=own[0].tier or "", is_point=all(a.start_s == a.end_s for a in own))
        for name, own in by_class.items()
        if name
    ]
    classes = [
        replace(spec, tier="", is_point=False) if known.get(tidy(spec.name).casefold()) else spec
        for spec in (*stated.classes, *used)
        if not rules.fault("class", spec.name)
        and not (spec.tier and rules.fault("tier", spec.tier))
    ]
    scheme = Scheme(
        tuple(spec for spec in (*stated.tiers, *tiers) if not rules.fault("tier", spec.name)),
        tuple(classes),
        (*stated.attributes, *_attributes(labels)),
        tuple(dict.fromkeys([*stated.actors, *filter(None, (label.actor for label in labels))])),
    )
    new = (spec.name for spec in classes if not known.get(tidy(spec.name).casefold()))
    spellings = {tidy(name).casefold(): tidy(name) for name in (*new, *preview.new_classes)}
    return replace(preview, scheme=scheme, new_classes=list(spellings.values()))


def _attributes(labels: Iterable[NewLabel]) -> list[AttributeSpec]:
    values: dict[str, dict[str, None]] = defaultdict(dict)
    classes: dict[str, dict[str, None]] = defaultdict(dict)
    for label in labels:
        for name, value in label.attributes.items():
            values[name][value] = classes[name][label.name or ""] = None
    return [
        AttributeSpec(name, tuple(given) if len(given) <= _MOST_CHOICES else (), (), class_name)
        for name, given in values.items()
        for class_name in (classes[name] if len(classes[name]) <= _MOST_CHOICES else [""])
    ]
