"""Reading takes and running the models on them, with one reading of each file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.locate.card import identity
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion
from locate_core.motion.signature import signature
from locate_core.scan import Scan, scan
from locate_core.search.store import Entry

if TYPE_CHECKING:
    from locate_core.locate.proposer import Proposer

_HELD_S = 2 * 3600  # of motion in memory at once


@dataclass(frozen=True)
class AnalysedTake:
    """The lists have the person who was read, and then any others. They are empty on an error."""

    scan: Scan
    spans: Sequence[Sequence[Span]] = ()
    entries: Sequence[Entry] = field(default=(), repr=False)


@dataclass(frozen=True)
class Analyser:
    """A model that proposes and, if takes are to be encoded too, a shipped model that does that.

    Until a user trains a model the two are the same, and one pass serves both.
    """

    proposer: Proposer
    encoder: Proposer | None = None

    @classmethod
    def load(cls, model: str, encoder: str | None = None, device: str | None = None) -> Analyser:
        from locate_core.locate.proposer import Proposer

        proposer = Proposer.load(model, device)
        same = encoder and identity(encoder) == proposer.name
        return cls(
            proposer, proposer if same else Proposer.load(encoder, device) if encoder else None
        )

    def analyse(
        self, files: Iterable[tuple[Path, ReadOptions]], min_score: float | None
    ) -> Iterator[AnalysedTake]:
        """One for each file, in order. With no encoder, only the person who was read is proposed for."""
        return self._in_batches((_read(*file) for file in files), min_score)

    def analyse_motions(
        self, motions: Iterable[Motion], min_score: float | None
    ) -> Iterator[AnalysedTake]:
        """As `analyse`, for takes that have been read already."""
        return self._in_batches(((Scan(""), motion) for motion in motions), min_score)

    def _in_batches(
        self, takes: Iterable[tuple[Scan, Motion | None]], min_score: float | None
    ) -> Iterator[AnalysedTake]:
        held: list[tuple[Scan, list[Motion]]] = []
        held_s = 0.0
        for result, motion in takes:
            held.append((result, self._people(motion) if motion else []))
            if (held_s := held_s + (motion.duration_s if motion else 0)) > _HELD_S:
                yield from self._run(held, min_score)
                held, held_s = [], 0
        yield from self._run(held, min_score)

    def _people(self, motion: Motion) -> list[Motion]:
        everyone = [replace(motion, others=()), *motion.others] if self.encoder else []
        others = [replace(p, others=tuple(o for o in everyone if o is not p)) for p in everyone[1:]]
        return [motion, *others]

    def _run(
        self, takes: Sequence[tuple[Scan, list[Motion]]], min_score: float | None
    ) -> Iterator[AnalysedTake]:
        motions = [motion for _, people in takes for motion in people]
        encoded = proposed = self.proposer.analyse(
            motions, min_score, encode=self.encoder is self.proposer
        )
        if self.encoder and self.encoder is not self.proposer:
            encoded = self.encoder.analyse(motions, 1)
        results = zip(motions, proposed, encoded, strict=True)
        for result, people in takes:
            own = [next(results) for _ in people]
            entries = [Entry(a.encoding, signature(motion)) for motion, _, a in own if a.encoding]
            yield AnalysedTake(result, [analysis.spans for _, analysis, _ in own], entries)


def _read(path: Path, options: ReadOptions) -> tuple[Scan, Motion | None]:
    result, motion = scan(path, options)
    if not (motion or result.error):
        cause = "is a video, and LocATe reads motion; use the actors command"
        result = Scan(result.stamp, error=InputError(cause, path))
    return result, motion
