"""A training run's folder. Other processes follow a run, and stop it, through these files."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from locate_core.errors import InputError, blame
from locate_core.files import write_text
from locate_core.labels.formats.documents import load_json
from locate_core.locate.card import WEIGHTS_NAME
from locate_core.outputs import OutputExistsError, check_writable


@dataclass(frozen=True)
class Progress:
    done: float  # the share of the whole run
    seconds: float  # spent training
    loss: float
    map: float | None = None  # on the validation takes, at tIoU 0.5


class Run:
    def __init__(self, folder: Path, *, overwrite: bool = False) -> None:
        """With `overwrite`, training may replace files in the folder that are not a run's."""
        self.folder, self._overwrite = folder, overwrite
        self.weights = folder / WEIGHTS_NAME
        self.report_file = folder / "report.json"
        self.predictions = folder / "validation.json"
        self.work = folder / "unfinished"  # checkpoints, until the run has finished
        self._progress, self._stop = folder / "progress.jsonl", self.work / "stop"

    @property
    def finished(self) -> bool:
        return self.weights.exists()

    def report(self) -> dict[str, Any]:
        with blame(self.report_file):
            report = load_json(self.report_file) if self.report_file.exists() else {}
        return report if isinstance(report, dict) else {}

    def write_report(self, report: dict[str, Any]) -> None:
        write_text(self.report_file, json.dumps(report, indent=1))

    def check_free(self) -> None:
        """Refuse, before any time is spent, a folder where a run would replace something."""
        if self.finished:
            raise InputError(
                "holds a finished run, which is never replaced; choose another folder", self.folder
            )
        ours = (self.report_file, self.predictions, self.work, self._progress)
        if (
            not self._overwrite
            and any(path.exists() for path in ours)
            and "plan" not in self.report()
        ):
            raise OutputExistsError("holds files that a run would replace", self.folder)
        if self.folder.is_file():
            raise InputError("is a file; name a folder for the run", self.folder)
        with blame(self.folder):
            check_writable(self.folder)

    @contextmanager
    def claimed(self, report: dict[str, Any]) -> Iterator[None]:
        """Keep other trainers out, and keep the checkpoints only if this run can go on from them."""
        self.check_free()
        lock = FileLock(self.folder / ".lock", timeout=0)
        with blame(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout as error:
                raise InputError("another run is training into this folder") from error
            try:
                if not _continues(self.report(), json.loads(json.dumps(report))):
                    shutil.rmtree(self.work, ignore_errors=True)
                    self._progress.unlink(missing_ok=True)
                self.write_report(report)
                self.work.mkdir(exist_ok=True)
                self._stop.unlink(missing_ok=True)
                yield
                shutil.rmtree(self.work)
            finally:
                lock.release()

    def note(self, progress: Progress) -> None:
        with self._progress.open("a") as stream:
            stream.write(json.dumps(asdict(progress)) + "\n")

    def progress(self) -> list[Progress]:
        """A resumed run repeats what came after its checkpoint; only the repeat is kept."""
        points: list[Progress] = []
        for line in self._progress.read_text().splitlines() if self._progress.exists() else ():
            if line.startswith("{") and line.endswith("}") and line.count("{") == 1:
                point = Progress(**json.loads(line))
                while points and points[-1].done >= point.done:
                    points.pop()
                points.append(point)
        return points

    @property
    def stop_wanted(self) -> bool:
        return self._stop.exists()

    def ask_to_stop(self) -> None:
        """The trainer then keeps the best weights so far, and finishes."""
        with blame(self.folder):
            self._stop.touch()


def _continues(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Labelling may go on meanwhile, but a take that was trained on must not now be scored."""
    return _agrees(old.get("plan"), new["plan"]) and set(old["training_takes"]) <= set(
        new["training_takes"]
    )


def _agrees(old: Any, new: Any) -> bool:
    """Whether two plans are the same, but for settings that the release of the old one lacked."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(name in new and _agrees(value, new[name]) for name, value in old.items())
    return bool(old == new or (old, new) == ("steps", "body"))  # format 1's name for those features


def runs_folder(project: Path) -> Path:
    """Where the window keeps a project's runs."""
    return project.with_suffix(".runs")
