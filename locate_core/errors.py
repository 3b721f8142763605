"""The error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(Exception):
    """Something that the user gave cannot be used. The message is one line and says why."""

    def __init__(self, cause: str, path: Path | None = None) -> None:
        super().__init__(cause, path)
        self.cause = " ".join(cause.split())
        self.path = path

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}" if self.path else self.cause


class MissingRateError(InputError):
    """The file does not state its frame rate, and a guess would put every label out."""

    CAUSE = "does not say its frame rate"


@contextmanager
def blame(path: Path) -> Iterator[None]:
    """Name `path` in any failure to read or write it."""
    try:
        yield
    except InputError as error:
        error.path = error.path or path
        raise
    except UnicodeDecodeError as error:
        raise InputError("not UTF-8 text; save it as UTF-8", path) from error
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from error
