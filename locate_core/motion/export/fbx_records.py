"""The binary encoding of FBX 7.4: nested records, each with a name and typed values."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

VERSION = 7400
# Autodesk's reader checks these three against each other, so they are constants.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
_END_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_HEAD = struct.Struct("<IIIB")  # where the record ends, its values' count and size, its name's size
_ARRAY_CODES = {"<f4": b"f", "<f8": b"d", "<i4": b"i", "<i8": b"l"}
_ALWAYS_NESTED = ("AnimationStack", "AnimationLayer", "References")


class Long(int):
    """A 64-bit integer: an object's id, or a time."""


class Record(NamedTuple):
    name: str
    values: Sequence[Any] = ()
    children: Sequence["Record"] = ()


def fields(**values: Any) -> list[Record]:
    """A record for each, with its one value."""
    return [Record(name, (value,)) for name, value in values.items()]


def encode(records: Sequence[Record]) -> bytearray:
    data = bytearray(_MAGIC + struct.pack("<I", VERSION))
    for record in records:
        _append(data, record)
    data += bytes(_HEAD.size) + _FOOTER_ID + bytes(4)
    data += bytes(16 - len(data) % 16) + struct.pack("<I", VERSION) + bytes(120) + _END_MAGIC
    return data


def _append(data: bytearray, record: Record) -> None:
    start, name, values = len(data), record.name.encode(), b"".join(map(_value, record.values))
    data += bytes(_HEAD.size) + name + values
    for child in record.children:
        _append(data, child)
    if record.children or record.name in _ALWAYS_NESTED:
        data += bytes(_HEAD.size)
    _HEAD.pack_into(data, start, len(data), len(record.values), len(values), len(name))


def _value(value: Any) -> bytes:
    match value:
        case str():
            text = value.encode(errors="replace")
            return struct.pack("<cI", b"S", len(text)) + text
        case Long():
            return struct.pack("<cq", b"L", value)
        case int():
            return struct.pack("<ci", b"I", value)
        case float():
            return struct.pack("<cd", b"D", value)
        case bytes():
            return struct.pack("<cI", b"R", len(value)) + value
    array = np.asarray(value)
    head = struct.pack("<cIII", _ARRAY_CODES[array.dtype.str], array.size, 0, array.nbytes)
    return head + array.tobytes()
