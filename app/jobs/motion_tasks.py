"""What the worker processes do for takes. Torch is imported there, never in the window's process."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from app.jobs.reporter import Reporter
from locate_core.errors import InputError
from locate_core.locate.card import identity
from locate_core.motion.formats.options import ReadOptions
from locate_core.project.records import Clip
from locate_core.search.outside import read_example
from locate_core.search.query import Example
from locate_core.workflows import propose
from locate_core.workflows.analysis import Analyser
from locate_core.workflows.propose import BatchResult

if TYPE_CHECKING:
    from locate_core.motion.export.options import ExportOptions


def propose_and_index(
    model: str, family: str, clips: list[Clip], _reporter: Reporter
) -> BatchResult:
    return propose.propose_and_index(clips, _analyser(model, identity(model), family))


def example(
    query: str, path: Path, model: str, options: ReadOptions, _reporter: Reporter
) -> Example:
    return read_example(query, path, model, options)


def export_moments(
    cuts: Sequence[tuple[Clip, ExportOptions, Path]], reporter: Reporter
) -> list[InputError]:
    """Returns the errors of those that failed. The others are written all the same."""
    from locate_core.motion.export import export_take

    faults = []
    for clip, options, path in reporter.track(cuts, "Exporting"):
        try:
            export_take(clip.path, path, options, clip.options)
        except InputError as error:
            faults.append(error)
    return faults


@lru_cache(1)
def _analyser(model: str, _identity: str, family: str) -> Analyser:
    return Analyser.load(model, family)
