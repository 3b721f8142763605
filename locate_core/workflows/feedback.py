"""How a workflow reports to whoever runs it."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


class Feedback:
    """It says nothing. The commands, the API and the window each override what they show."""

    def note(self, text: str) -> None:
        """Something worth knowing about work that is going well."""

    def warn(self, text: str) -> None:
        """Something that was left out, or may be wrong."""

    def progress(self, title: str, share: float) -> None:
        """How much of a step is done, from 0 to 1. It may raise to cancel the workflow."""

    def track(self, items: Sequence[_Item], title: str = "Reading") -> Iterator[_Item]:
        """Each of `items`, with progress reported as they are used."""
        for count, item in enumerate(items):
            self.progress(title, count / len(items))
            yield item

    def downloading(self, name: str, share: float) -> None:
        self.progress(f"Downloading {name}", share)


SILENT = Feedback()
