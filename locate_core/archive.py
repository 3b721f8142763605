"""Reading a user's `.npz`: only the arrays asked for, and never a pickle."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from locate_core.arrays import Floats
from locate_core.errors import InputError

MAX_UNPACKED_BYTES = 1500 * 2**20
_DAMAGE = (BadZipFile, EOFError, MemoryError, RuntimeError, TokenError, ValueError, zlib.error)


class Archive:
    def __init__(self, file: ZipFile) -> None:
        self._file = file
        self._members = {m.filename.lower().removesuffix(".npy"): m for m in file.infolist()}
        self.keys = self._members.keys()

    def array(self, key: str) -> NDArray[Any]:
        if key not in self.keys:
            raise InputError(f"has no '{key}'")
        member = self._members[key]
        if member.file_size > MAX_UNPACKED_BYTES:
            raise InputError(f"'{key}' unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
        try:
            with self._file.open(member) as stream:
                return np.lib.format.read_array(stream, allow_pickle=False)
        except _DAMAGE as error:
            raise InputError(f"'{key}' cannot be read: {error}") from error

    def numbers(self, key: str) -> Floats:
        values = self.array(key)
        if values.dtype.kind not in "fiu":
            raise InputError(f"'{key}' must hold numbers")
        with np.errstate(over="ignore"):
            return values.astype(np.float32, copy=False)

    def word(self, key: str) -> str:
        """Lower-case text, stored as str or bytes. Empty if it is absent or pickled."""
        try:
            return str(self.array(key).astype(str).item()).strip().lower()
        except (InputError, ValueError):
            return ""


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        file = ZipFile(path)
    except _DAMAGE as error:
        raise InputError("not a NumPy .npz archive, or cut short") from error
    with file:
        yield Archive(file)
