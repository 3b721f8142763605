"""Running a subcommand as a child process, which can neither stall the window nor outlive it."""

import shlex
import subprocess
import sys
from collections.abc import Sequence

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QTimer, Signal

from locate_core.cli import SUPERVISED
from locate_core.files import RESOURCES

PROGRAM = [sys.executable, "-m", "locate_core"]
SILENCE_MS = 300_000
_KEPT_BYTES = 32_000
_FLOOD_BYTES = 50_000_000


def command_line(arguments: Sequence[str]) -> str:
    """As one would type it in this system's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["locate-studio", *arguments])


class Command(QObject):
    ended = Signal(str)  # why it failed, or "" if it did not

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process: QProcess | None = None
        self._log, self._output, self._heard = b"", b"", 0
        self._silence = QTimer(self, singleShot=True)
        self._silence.timeout.connect(lambda: self._fail("It stopped responding, and was ended."))

    @property
    def running(self) -> bool:
        return self._process is not None

    @property
    def log(self) -> str:
        """The end of what it has said."""
        return self._log.decode(errors="replace")

    @property
    def output(self) -> str:
        return self._output.decode(errors="replace")

    def start(self, arguments: Sequence[str]) -> None:
        self.kill()
        self._log, self._output, self._heard = b"", b"", 0
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert(SUPERVISED, "1")
        environment.insert("PYTHONIOENCODING", "utf-8")
        process = self._process = QProcess(self)
        process.setProcessEnvironment(environment)
        process.setWorkingDirectory(str(RESOURCES.parent))  # so that it runs this same code
        process.readyReadStandardError.connect(self._read)
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._finished)
        process.errorOccurred.connect(self._errored)
        self.still_alive()
        process.start(PROGRAM[0], [*PROGRAM[1:], *arguments])

    def still_alive(self) -> None:
        """Call this on any other sign of progress."""
        self._silence.start(SILENCE_MS)

    def kill(self) -> None:
        """`ended` is not emitted."""
        self._silence.stop()
        if process := self._process:
            self._process = None
            process.blockSignals(True)
            process.kill()
            process.waitForFinished(2000)
            process.deleteLater()

    def _read(self) -> None:
        assert self._process
        said = bytes(self._process.readAllStandardError().data())
        result = bytes(self._process.readAllStandardOutput().data())
        self._log, self._output = (self._log + said)[-_KEPT_BYTES:], self._output + result
        self._heard += len(said) + len(result)
        self.still_alive()
        if self._heard > _FLOOD_BYTES:
            self._fail("It flooded its log, and was ended.")

    def _errored(self, error: QProcess.ProcessError) -> None:
        if self._process and error == QProcess.ProcessError.FailedToStart:
            self._fail(f"It could not start: {self._process.errorString()}")

    def _finished(self, code: int, status: QProcess.ExitStatus) -> None:
        if status == QProcess.ExitStatus.CrashExit:
            killed = "It was killed, most likely because memory ran out."
            self._fail(killed if code == 9 else f"It crashed (code {code}).")
        elif code:
            self._fail(self.log.strip().rpartition("\n")[2][:500] or f"It ended with code {code}.")
        else:
            self.kill()
            self.ended.emit("")

    def _fail(self, cause: str) -> None:
        self.kill()
        self.ended.emit(cause)
