"""A worker process, and the pipe to it."""

import multiprocessing
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any, TypeAlias, TypeVar

from app.jobs.reporter import Reporter, Send
from locate_core.errors import InputError

_Result = TypeVar("_Result")
Task: TypeAlias = Callable[[Reporter], _Result]  # must pickle: a `partial` of a module's function
_KILLED = -9  # the exit code after SIGKILL


class WorkerDiedError(InputError):
    """The process died, or its task raised something that no input explains."""


class Worker:
    """The process lives on between tasks, so the models that they cache stay loaded."""

    def __init__(self, niceness: int = 0) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, niceness), daemon=True)
        self._process.start()
        far_end.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def call(self, task: Task[_Result], on_message: Send) -> _Result:
        """Run a task and return its result. This blocks, so call it on a thread."""
        try:
            self._pipe.send(task)
            while (reply := self._next_reply())[0] == "message":
                on_message(reply[1])
        except (EOFError, OSError) as error:
            raise WorkerDiedError(self._cause_of_death()) from error
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def kill(self) -> None:
        self._process.kill()

    def _next_reply(self) -> tuple[str, Any]:
        # A child that the worker forked may hold the pipe open after the worker has died.
        while not self._pipe.poll(0.5):
            if not self.alive:
                raise EOFError
        return self._pipe.recv()

    def _cause_of_death(self) -> str:
        self._process.join(1)
        if self._process.exitcode == _KILLED:
            return "the model's process was killed, most likely because memory ran out"
        return f"the model's process crashed (code {self._process.exitcode})"


def _serve(pipe: Connection, niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    # Training on a GPU starts data loaders, which a daemon may not, and which it forks if it can.
    multiprocessing.current_process().daemon = False
    multiprocessing.set_start_method(None, force=True)
    Thread(target=_end_with_window, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_outcome(pipe.recv(), Reporter(lambda sent: pipe.send(("message", sent)))))


def _outcome(task: Task[object], reporter: Reporter) -> tuple[str, object]:
    try:
        return "result", task(reporter)
    except InputError as error:
        return "error", error
    except Exception as error:
        traceback.print_exc()
        return "error", WorkerDiedError(f"the model failed ({type(error).__name__}: {error})")


def _end_with_window() -> None:
    if window := multiprocessing.parent_process():
        wait([window.sentinel])
        os._exit(0)
