"""What the worker processes do for takes. Torch is imported there, never in the window's process."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from app.jobs.reporter import Reporter
from locate_core.locate.card import identity
from locate_core.motion.formats.options import ReadOptions
from locate_core.project.records import Clip
from locate_core.search.outside import read_example
from locate_core.search.query import Example
from locate_core.workflows import propose
from locate_core.workflows.analysis import Analyser
from locate_core.workflows.propose import BatchResult


def propose_and_index(
    model: str, family: str, clips: list[Clip], _reporter: Reporter
) -> BatchResult:
    return propose.propose_and_index(clips, _analyser(model, identity(model), family))


def example(
    query: str, path: Path, model: str, options: ReadOptions, _reporter: Reporter
) -> Example:
    return read_example(query, path, model, options)


@lru_cache(1)
def _analyser(model: str, _identity: str, family: str) -> Analyser:
    return Analyser.load(model, family)
