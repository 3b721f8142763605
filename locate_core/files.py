"""Where the product's own files are, and how it writes the user's."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from locate_core.errors import InputError, blame

RESOURCES = Path(__file__).resolve().parent.parent / "resources"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is whole."""
    with blame(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.parent / f".{uuid4().hex}.partial"
        try:
            with partial.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def refuse_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """A result may replace an earlier result, but never an input, a project or a model."""
    with blame(output):
        if output.is_dir():
            raise InputError("is a folder; name a file to write")
        if not output.is_file():
            return
        if output.suffix.lower() in (".locate", ".safetensors"):
            raise InputError(
                "is a project or a model, and would be overwritten; choose another name"
            )
        if any(path.exists() and output.samefile(path) for path in inputs):
            raise InputError("is also an input, and would be overwritten; choose another name")


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())
