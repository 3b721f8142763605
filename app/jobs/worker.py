"""A process for heavy work, so that torch can neither stall the window nor take it down."""

import multiprocessing
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any, TypeAlias, TypeVar

from locate_core.errors import InputError

_Result = TypeVar("_Result")
Send: TypeAlias = Callable[[Any], object]  # passes a message to the window while the task runs
Task: TypeAlias = Callable[[Send], _Result]  # must pickle: a `partial` of a module's function


class WorkerDiedError(InputError):
    """The process died, or its task raised something that no input explains."""


class Worker:
    """The process lives on between tasks, so the models that they cache stay loaded."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def call(self, task: Task[_Result], on_message: Send) -> _Result:
        """Run a task and return its result. This blocks, so call it on a thread."""
        try:
            self._pipe.send(task)
            while (reply := self._pipe.recv())[0] == "message":
                on_message(reply[1])
        except (EOFError, OSError) as error:
            raise WorkerDiedError("the model's process stopped unexpectedly") from error
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def kill(self) -> None:
        self._process.kill()


def _serve(pipe: Connection) -> None:
    if sys.platform != "win32":
        os.nice(5)  # playback comes first
    Thread(target=_end_with_window, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv()
            try:
                pipe.send(("result", task(lambda message: pipe.send(("message", message)))))
            except InputError as error:
                pipe.send(("error", error))
            except Exception as error:
                traceback.print_exc()
                pipe.send(
                    (
                        "error",
                        WorkerDiedError(f"the model failed ({type(error).__name__}: {error})"),
                    )
                )


def _end_with_window() -> None:
    if window := multiprocessing.parent_process():
        wait([window.sentinel])
        os._exit(0)
