"""Named tensors in a safetensors file, which can hold no code."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from locate_core.errors import InputError, blame
from locate_core.files import replacing


def save_tensors(path: Path, tensors: Mapping[str, Tensor], **metadata: str) -> None:
    with replacing(path) as stream:
        stream.write(
            save({name: part.cpu().contiguous() for name, part in tensors.items()}, metadata)
        )


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    with blame(path):
        path.open("rb").close()  # for the system's own words on why not
        try:
            with safe_open(path, "pt") as file:
                tensors = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118
                metadata = file.metadata() or {}
        except SafetensorError as error:
            raise InputError("is not a safetensors file, or is damaged") from error
        if not all(part.isfinite().all() for part in tensors.values()):
            raise InputError("is damaged: some weights are not numbers")
    return tensors, metadata
