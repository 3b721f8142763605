"""What each shipped model learns from. docs/models.md gives the layout of the data folder."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import blame
from locate_core.features.body import FPS
from locate_core.labels.formats import babel, read_labels
from locate_core.labels.formats.documents import load_json
from locate_core.labels.span import UNNAMED, ClipLabels, Span, bounds, overlap
from locate_core.motion.motion import Motion
from locate_core.training import synthetic
from locate_core.training.data.dataset import Caption, Dataset, TrainingTake
from locate_core.training.data.thesaurus import Thesaurus
from locate_core.training.pretraining.concepts import CLASSES, read_thesaurus, taught
from locate_core.training.pretraining.rules import measure, measured_spans

OPEN_TERMS = [
    "Motion and descriptions from the CMU Graphics Lab (mocap.cs.cmu.edu), funded by NSF EIA-0196217.",
    "Captions by HumanML3D's annotators (Guo et al.), from a repository under the MIT licence.",
    "Motion from the Open Motion Project, ACCAD, The Ohio State University: CC BY 3.0.",
    "Animations by Mesh2Motion's contributors: CC0.",
]
# Neither rules nor scripts show where these are absent, so `open` cannot learn to propose them.
BEYOND_OPEN = ("stretch", "grasp object", "dance")
_BANDAI_TERMS = "Motion from Bandai Namco Research: CC BY-NC 4.0, so for non-commercial use only."
_NOTES_ON_THE_FILE = re.compile(r"\(.*?subject.*?\)|\bclean(ed)?\b|\bgrs\b", re.IGNORECASE)
_DESCRIPTION_WEIGHT = 0.4
_SYNTHETIC_TAKES, _SYNTHETIC_ODDS, _BANDAI_ODDS = 5000, 0.1, 0.2
# A script may do these in passing, so where it does not name one, nothing is known.
_UNSCRIPTED = {"stand", "walk", "turn", "step", "run", "dance", "bend", "stretch", "grasp object"}
_POSTURES = {"sit", "kneel"}  # people label all the time spent in one; a script, getting into it
_SQUATTING = {"crouch", "lunge", "lift something", "place something", "jump"}
_AT_REST = {"stand", "t pose", "pose", "stance", "still", "look", "head movement", "relax"}
_SLOW_SHARE = 0.2
_FEWEST_EXAMPLES = 2


def corpus(folder: Path, *, commercial: bool) -> Dataset:
    """Only `training` takes teach."""
    thesaurus = read_thesaurus()
    cmu = list(_cmu(folder / "cmu", "training"))
    clips = [take for name in ("accad", "game_clips") for take in _captioned(folder / name)]
    validation: list[TrainingTake] = []
    if commercial:
        real = [_labelled_by_rules(take) for take in cmu + clips]
    else:
        main, more = (read_labels(folder / "cmu" / f"bt{n}.json") for n in (20, 114))
        real = _labelled_by_people(cmu, main.subset("training"), more.subset("training"), thesaurus)
        real += [*clips, *_bandai(folder / "bandai")]
        validation = [
            TrainingTake(take.key, take.motion, clip.spans, clip.labelled_s)
            for take in _cmu(folder / "cmu", "validation")
            if (clip := main.clips.get(take.key))
        ]
    takes = [*real, *_synthetic(thesaurus)]

    measured = set(measure(takes[0].motion.joints)) - set(CLASSES)
    takes = [_with_rules(take, measured) for take in takes]
    examples = Counter(span.label for take in takes for span in take.spans)
    for take in takes:
        examples.update({n for c in take.captions for t in c.texts for n in thesaurus.mentioned(t)})
    shown = measured | {name for name, count in examples.items() if count >= _FEWEST_EXAMPLES}
    thesaurus = taught(thesaurus, shown, measured)
    takes = [replace(t, spans=[s for s in t.spans if s.label in thesaurus.concepts]) for t in takes]
    terms = OPEN_TERMS if commercial else [babel.TERMS, _BANDAI_TERMS, *OPEN_TERMS]
    return Dataset(CLASSES, takes, validation, terms=terms, thesaurus=thesaurus)


def _cmu(folder: Path, subset: str) -> Iterator[TrainingTake]:
    """A recording that CMU lists twice is drawn as often as any other, with both lots of captions."""
    entries, captions = _json(folder / "index.json")["trials"], _json(folder / "captions.json")
    uses = Counter(entry["description"] for entry in entries.values() if entry["subset"] == subset)
    for key, entry in entries.items():
        if entry["subset"] == subset:
            motion = _motion(folder / entry["file"], key)
            said = _captions(captions.get(key, ()))
            if text := _NOTES_ON_THE_FILE.sub("", entry["description"] or "").strip():
                weight = _DESCRIPTION_WEIGHT * uses[entry["description"]] ** -0.3
                said.append(Caption(0, motion.duration_s, (text,), weight))
            yield TrainingTake(
                key, motion, captions=said, odds=(1 + len(entry["duplicates"])) ** -0.5
            )


def _captioned(folder: Path) -> Iterator[TrainingTake]:
    for key, said in _json(folder / "captions.json").items():
        yield TrainingTake(key, _motion(folder / "motion.npz", key), captions=_captions(said))


def _bandai(folder: Path) -> Iterator[TrainingTake]:
    """Its few classes have hundreds of clips each, so each clip is drawn seldom."""
    entries = {
        key: (entry["annotations"][0]["label"], entry["style"].replace("-", " "))
        for key, entry in _json(folder / "labels.json")["database"].items()
        if entry["subset"] == "training"
    }
    uses = Counter(entries.values())
    for key, (label, style) in entries.items():
        motion = _motion(folder / "motion.npz", key)
        said = Caption(0, motion.duration_s, (label, f"{style} {label}"))
        yield TrainingTake(
            key, motion, captions=[said], odds=_BANDAI_ODDS * 3 / uses[label, style] ** 0.7
        )


def _synthetic(thesaurus: Thesaurus) -> Iterator[TrainingTake]:
    reviewed = (
        frozenset(CLASSES).union(*map(thesaurus.mentioned, synthetic.NAMES))
        - _UNSCRIPTED
        - _POSTURES
    )
    for number in range(_SYNTHETIC_TAKES):
        random = np.random.default_rng(number)
        shown = synthetic.performance(random)
        # People who act on request, for a camera, are often slower than any script.
        slowing = random.uniform(1.2, 2.2) if random.random() < _SLOW_SHARE else 1
        spans = [
            Span(name, slowing * action.start_s, slowing * action.end_s)
            for action in shown.actions
            for name in sorted({UNNAMED, *thesaurus.mentioned(action.name)} - _POSTURES)
        ]
        said = [
            Caption(slowing * a.start_s, slowing * a.end_s, a.captions)
            for a in shown.actions
            if a.name
        ]
        yield TrainingTake(
            f"synthetic {number}",
            Motion(shown.joints, FPS / slowing).cut(fps=FPS),
            spans,
            math.inf,
            reviewed=reviewed,
            captions=said,
            synthetic=True,
            odds=_SYNTHETIC_ODDS,
        )


def with_postures(take: TrainingTake) -> TrainingTake:
    """A scripted take, with the time that it spends seated or kneeling labelled as people would.

    A squat looks the same to the rules, so where one is going on nothing is said. Classes
    that a script cannot rule out are left to people's labels.
    """
    if not take.synthetic:
        return take
    squats = bounds([span for span in take.spans if span.label in _SQUATTING])
    held = [
        span
        for span in measured_spans(take.motion.joints)
        if span.label in _POSTURES and not overlap(bounds([span]), squats).any()
    ]
    not_standing = [replace(span, label="stand") for span in held]
    scripted = [span for span in take.spans if span.label not in _UNSCRIPTED]
    return replace(take, spans=[*scripted, *held], rejected=not_standing)


def _labelled_by_people(
    takes: Sequence[TrainingTake],
    main: Mapping[str, ClipLabels],
    more: Mapping[str, ClipLabels],
    thesaurus: Thesaurus,
) -> list[TrainingTake]:
    """The 20 classes have their own spans. Of the 114, the others become concepts."""
    labels = {span.label for clip in more.values() for span in clip.spans}
    names = {label: thesaurus.with_broader([*thesaurus.named(label)][:1]) for label in labels}
    drawn = frozenset(CLASSES).union(*([*thesaurus.named(label)][:1] for label in labels))
    labelled = []
    for take in takes:
        clips = [source[take.key] for source in (main, more) if take.key in source]
        spans = [*main[take.key].spans] if take.key in main else []
        others = more[take.key].spans if take.key in more else []
        acts = [*spans, *(s for s in others if not names[s.label] & _AT_REST)]
        spans += [
            replace(span, label=name)
            for span in others
            for name in sorted(names[span.label] - set(CLASSES))
        ]
        labelled_s = min((clip.labelled_s for clip in clips), default=0)
        labelled.append(
            replace(take, spans=spans + _any_action(acts), labelled_s=labelled_s, reviewed=drawn)
        )
    return labelled


def _labelled_by_rules(take: TrainingTake) -> TrainingTake:
    found = [span for span in measured_spans(take.motion.joints) if span.label in CLASSES]
    spans = [span for span in found if span.label != UNNAMED]
    reviewed = frozenset(measure(take.motion.joints[:8])) & frozenset(CLASSES)
    return replace(take, spans=spans + _any_action(found), labelled_s=math.inf, reviewed=reviewed)


def _with_rules(take: TrainingTake, measured: set[str]) -> TrainingTake:
    found = [span for span in measured_spans(take.motion.joints) if span.label in measured]
    return replace(take, measured=found)


def _any_action(spans: Iterable[Span]) -> list[Span]:
    """A span of no class for each distinct movement among these."""
    kept: list[Span] = []
    for span in spans:
        if span.label not in _AT_REST and not (overlap(bounds([span]), bounds(kept)) > 0.6).any():
            kept.append(replace(span, label=UNNAMED))
    return kept


def _captions(said: Iterable[Mapping[str, Any]]) -> list[Caption]:
    texts = defaultdict(list)
    for caption in said:
        texts[caption["start"], caption["end"]].append(caption["text"])
    return [Caption(*times_s, tuple(wordings)) for times_s, wordings in texts.items()]


def _motion(path: Path, key: str) -> Motion:
    with blame(path):
        return Motion(np.ascontiguousarray(_archive(path)[key], np.float32), FPS)


@lru_cache(1)
def _archive(path: Path) -> Mapping[str, Floats]:
    return np.load(path)


def _json(path: Path) -> Any:
    with blame(path):
        return load_json(path)
