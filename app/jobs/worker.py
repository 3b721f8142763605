"""The process that runs LocATe, so that torch can neither stall the window nor take it down."""

import multiprocessing
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from locate_core.errors import InputError
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.scan import Scan
from locate_core.project.project import WEAKEST_PROPOSAL


class WorkerDiedError(InputError):
    pass


@dataclass(frozen=True)
class Reply:
    scans: list[Scan]
    device: str


class Worker:
    def __init__(self, model: str) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, model), daemon=True)
        self._process.start()
        far_end.close()

    def propose(self, files: list[tuple[Path, ReadOptions]]) -> Reply:
        """Waits for the answer, so call it on a thread."""
        try:
            self._pipe.send(files)
            reply = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise WorkerDiedError("the model's process stopped unexpectedly") from error
        if isinstance(reply, InputError):
            raise reply
        return reply

    def stop(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, model: str) -> None:
    if sys.platform != "win32":
        os.nice(5)  # playback comes first
    import torch

    from locate_core.locate.proposer import Proposer

    torch.set_num_threads(max(1, torch.get_num_threads() - 1))
    proposer = None
    with suppress(EOFError, ConnectionError):  # the window has gone
        while True:
            files = pipe.recv()
            try:
                proposer = proposer or Proposer.load(model)
                pipe.send(
                    Reply(proposer.propose_files(files, WEAKEST_PROPOSAL), proposer.device.type)
                )
            except InputError as error:
                pipe.send(error)
