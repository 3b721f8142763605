"""The JSON and the arrays of a glTF or GLB file. Nothing outside its folder is opened."""

import json
import struct
from base64 import b64decode
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.limits import MAX_FILE_BYTES, MAX_VALUES

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
MAX_JSON_BYTES, MAX_JSON_ITEMS = 2**28, 5_000_000


class GltfData:
    """Buffers are mapped, not read, so meshes and textures cost nothing."""

    def __init__(self, path: Path) -> None:
        self._folder = path.parent.resolve()
        self._buffers: dict[int, NDArray[np.uint8]] = {}
        self._values = 0
        self._binary = content = _mapped(path)
        if bytes(content[:4]) == b"glTF":
            _, version, size, text_size = struct.unpack("<4I", bytes(content[:16]))
            if version != 2:
                raise InputError(f"is glTF {version}; only version 2 is read")
            if size > len(content):
                raise InputError(f"cut short: it has {len(content):,} of its {size:,} bytes")
            content, self._binary = content[20 : 20 + text_size], content[28 + text_size :]
        text = bytes(content[: MAX_JSON_BYTES + 1])
        if len(text) > MAX_JSON_BYTES or sum(map(text.count, b",[{")) > MAX_JSON_ITEMS:
            raise InputError(
                f"its JSON passes the limit of {MAX_JSON_BYTES >> 20} MB or {MAX_JSON_ITEMS:,} items"
            )
        self.document: dict[str, Any] = json.loads(text)

    def item(self, kind: str, index: int) -> dict[str, Any]:
        if not 0 <= index < len(self.document.get(kind, ())):
            raise InputError(f"refers to {kind} number {index}, which it does not have")
        return dict(self.document[kind][index])

    def accessor(self, index: int) -> Floats:
        """[count, width]."""
        accessor = self.item("accessors", index)
        shape = accessor["count"], WIDTHS[accessor["type"]]
        self._values += max(shape[0], 0) * shape[1]
        if self._values > MAX_VALUES:
            raise InputError(f"its animations pass the limit of {MAX_VALUES:,} values")
        dtype = np.dtype(COMPONENTS[accessor["componentType"]])
        stored = (
            self._view(accessor, dtype, shape)
            if "bufferView" in accessor
            else np.zeros(shape, dtype)
        )
        values = stored.astype(np.float32)
        if sparse := accessor.get("sparse"):
            count, index_type = sparse["count"], COMPONENTS[sparse["indices"]["componentType"]]
            if count > len(values):
                raise InputError("a sparse array has more changes than entries")
            rows = self._view(sparse["indices"], np.dtype(index_type), (count, 1))[:, 0]
            values[rows] = self._view(sparse["values"], dtype, (count, shape[1]))
        if accessor.get("normalized"):
            values = np.maximum(values / np.iinfo(dtype).max, -1)
        return values

    def view_bytes(self, index: int) -> NDArray[np.uint8]:
        view = self.item("bufferViews", index)
        start = view.get("byteOffset", 0)
        return self._buffer(view["buffer"])[start : start + view["byteLength"]]

    def uri_bytes(self, uri: str) -> NDArray[np.uint8]:
        if uri.startswith("data:"):
            return np.frombuffer(b64decode(uri.partition(",")[2]), np.uint8)
        return _mapped(self._beside(unquote(uri)))

    def _view(
        self, user: dict[str, Any], dtype: np.dtype[Any], shape: tuple[int, int]
    ) -> NDArray[Any]:
        view = self.item("bufferViews", user["bufferView"])
        if any("meshopt" in name for name in view.get("extensions", ())):
            raise InputError("its animation is packed with meshopt; export it without compression")
        stride = view.get("byteStride", shape[1] * dtype.itemsize)
        data = self.view_bytes(user["bufferView"])
        data, size = data[user.get("byteOffset", 0) :], shape[1] * dtype.itemsize
        if stride < size or shape[0] < 1 or len(data) < (shape[0] - 1) * stride + size:
            raise InputError("cut short: an array runs past the end of its buffer")
        return np.ndarray(shape, dtype, data, strides=(stride, dtype.itemsize))

    def _buffer(self, index: int) -> NDArray[np.uint8]:
        if index not in self._buffers:
            uri = self.item("buffers", index).get("uri")
            self._buffers[index] = self._binary if uri is None else self.uri_bytes(uri)
        return self._buffers[index]

    def _beside(self, name: str) -> Path:
        # The name is judged before it is resolved, as on Windows that alone may contact a server.
        written = PureWindowsPath(name)
        outside = written.anchor or ":" in name or ".." in written.parts
        if outside or not (self._folder / name).resolve().is_relative_to(self._folder):
            raise InputError(
                f"refers to {name[:80]!r}, outside its own folder; that was not opened"
            )
        path = self._folder / name
        if not path.is_file() or not 0 < path.stat().st_size <= MAX_FILE_BYTES:
            raise InputError(f"needs {name[:80]!r} beside it, which is missing, empty or too large")
        return path


def _mapped(path: Path) -> NDArray[np.uint8]:
    return np.asarray(np.memmap(path, np.uint8, "r"))
