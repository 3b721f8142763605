"""Reading a user's `.npz` or `.npy`: only the arrays asked for, and never a pickle."""

import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from locate_core.arrays import Floats
from locate_core.errors import InputError

MAX_UNPACKED_BYTES = 2**30
_MAX_WORD_BYTES = 1024
_BLOCK_BYTES = 2**24
_DAMAGE = (
    *(BadZipFile, EOFError, OverflowError, RuntimeError, SyntaxError, TokenError, TypeError),
    *(ValueError, struct.error, zlib.error),
)


def read_header(stream: IO[bytes], name: str) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """An `.npy`'s shape, whether it is in Fortran's order, and its type."""
    try:
        if npy.read_magic(stream) == (1, 0):
            return npy.read_array_header_1_0(stream)
        return npy.read_array_header_2_0(stream)
    except _DAMAGE as error:
        raise InputError(f"{name} is not in NumPy's format, or is damaged") from error


def read_array(stream: IO[bytes], name: str, limit: int = MAX_UNPACKED_BYTES) -> NDArray[Any]:
    """One `.npy`. Its size is judged by its header, before any of it is unpacked."""
    shape, fortran_order, dtype = read_header(stream, name)
    try:
        if dtype.hasobject:
            raise InputError(f"{name} is a pickle, which could run code and is never opened")
        if math.prod(max(side, 1) for side in shape) * max(dtype.itemsize, 4) > limit:
            raise InputError(f"{name} unpacks to more than the limit of {limit >> 20} MB")
        data = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
        for start in range(0, len(data), _BLOCK_BYTES):
            block = data[start : start + _BLOCK_BYTES]
            read = stream.read(len(block))
            if len(read) < len(block):
                raise InputError(f"{name} is cut short")
            block[:] = np.frombuffer(read, np.uint8)
        return data.view(dtype).reshape(shape, order="F" if fortran_order else "C")
    except _DAMAGE as error:
        raise InputError(f"{name} cannot be read: {str(error)[:80]}") from error


def as_numbers(values: NDArray[Any], name: str) -> Floats:
    if values.dtype.kind not in "fiu":
        raise InputError(f"{name} must hold numbers")
    with np.errstate(over="ignore", invalid="ignore"):
        return values.astype(np.float32, copy=False)


class Archive:
    def __init__(self, file: ZipFile) -> None:
        self._file = file
        self._members = {m.filename.lower().removesuffix(".npy"): m for m in file.infolist()}
        self.keys = self._members.keys()

    def array(self, key: str, limit: int = MAX_UNPACKED_BYTES) -> NDArray[Any]:
        member = self._members.get(key.lower())
        if member is None:
            raise InputError(f"has no '{key}'")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the rest unpack without bound
            raise InputError(f"'{key}' is not packed as NumPy packs arrays")
        try:
            with self._file.open(member) as stream:
                return read_array(stream, f"'{key}'", limit)
        except _DAMAGE as error:
            raise InputError(f"'{key}' cannot be read: {str(error)[:80]}") from error

    def numbers(self, key: str) -> Floats:
        return as_numbers(self.array(key), f"'{key}'")

    def number(self, key: str) -> float:
        values = self.numbers(key)
        if values.size != 1:
            raise InputError(f"'{key}' must be one number")
        return values.item()

    def word(self, key: str) -> str:
        """Lower-case text, stored as str or bytes. Empty if it is absent or pickled."""
        try:
            return str(self.array(key, _MAX_WORD_BYTES).astype(str).item()).strip().lower()
        except (InputError, TypeError, ValueError):
            return ""


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        file = ZipFile(path)
    except _DAMAGE as error:
        raise InputError("not a NumPy .npz archive, or cut short") from error
    with file:
        yield Archive(file)
