"""Everything that LocATe Studio does, without its window. See docs/python.md.

The names below load on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "SAMPLE",
    "Answer",
    "ClipLabels",
    "Cut",
    "Evaluation",
    "ExportOptions",
    "Filters",
    "Hit",
    "InputError",
    "LabelSet",
    "Library",
    "Motion",
    "Project",
    "ReadOptions",
    "RigMapping",
    "Run",
    "Span",
    "convert",
    "evaluate",
    "index",
    "load",
    "propose",
    "propose_all",
    "read_labels",
    "train",
    "write_labels",
]

if TYPE_CHECKING:
    from locate_core.api import *
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("locate_core.api"), name)

    def __dir__() -> list[str]:
        return __all__
