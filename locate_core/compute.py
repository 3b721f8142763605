"""Where models run: the device, its precision, and the other processes under `torchrun`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

import torch
import torch.distributed as dist

from locate_core.errors import InputError

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")


def choose_device(name: str | None = None) -> torch.device:
    """CUDA, else MPS, else the CPU. Under `torchrun`, each process takes a GPU of its own."""
    counts = {
        "cuda": torch.cuda.device_count(),
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    kind, _, number = (
        (name or next(kind for kind, count in counts.items() if count)).lower().partition(":")
    )
    number = number or (os.environ.get("LOCAL_RANK", "0") if kind == "cuda" else "0")
    if not number.isdecimal() or int(number) >= counts.get(kind, 0):
        found = ", ".join(kind for kind, count in counts.items() if count)
        raise InputError(f"there is no device {name or kind!r} here; this machine has {found}")
    if kind != "cuda":
        return torch.device(kind)
    torch.cuda.set_device(int(number))
    return torch.device(kind, int(number))


def mixed_precision(device: torch.device, *, training: bool) -> torch.autocast:
    """bfloat16 where the hardware has it. A CPU predicts in float32, so that all CPUs agree."""
    if device.type == "cuda":
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        fast = device.type == "cpu" and training and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=fast)


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """Treat vanishingly small numbers as zero, for a CPU is very slow with them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    """Work with the other processes of a `torchrun` launch, if this is one of several."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield
        return
    # Optimisers load this. Loaded later, it holds on to the group, whose threads then abort at exit.
    import_module("torch._dynamo")
    dist.init_process_group(
        "nccl" if device.type == "cuda" and dist.is_nccl_available() else "gloo"
    )
    try:
        yield
    finally:
        dist.destroy_process_group()


def rank() -> int:
    return dist.get_rank() if world_size() > 1 else 0


def world_size() -> int:
    return dist.get_world_size() if dist.is_available() and dist.is_initialized() else 1


def shared_out(
    items: Sequence[_Item], work: Callable[[Sequence[_Item]], list[_Value]]
) -> list[_Value]:
    """`work(items)`. Each process does its share, and all get the whole result."""
    count = world_size()
    shares: list[Any] = [work(items[rank() :: count])] * count
    if count > 1:
        dist.all_gather_object(shares, shares[0])
    return [shares[index % count][index // count] for index in range(len(items))]


def average(values: torch.Tensor) -> torch.Tensor:
    """Replace `values` by their mean over all processes."""
    if world_size() > 1:
        dist.all_reduce(values)
        values /= world_size()
    return values


def barrier() -> None:
    """Wait for the other processes."""
    if world_size() > 1:
        dist.barrier()
