"""Each job through the command line and the Python API, on 200 takes and on 2,000.

python -m benchmarks.commands

Seconds by the clock. A command's include starting Python; the API's leave out loading torch.
"""

import subprocess
import sys
import time
import warnings
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import locate_core
from benchmarks.data import cmu_takes

SIZES = (200, 2_000)
STEPS = 50


def seconds(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def command(*words):
    line = [Path(sys.executable).with_name("locate-studio"), *words]
    return lambda: subprocess.run(line, capture_output=True, check=True)


def prepare(folder, count):
    """The validation takes, over and over, with the model's proposals to stand for labels."""
    folder.mkdir()
    for number, (_, motion) in zip(range(count), cycle(cmu_takes("validation")), strict=False):
        np.savez(folder / f"{number:04}.npz", joints=motion.joints, fps=motion.fps)
    files = sorted(folder.iterdir())
    return files, dict(zip((f.stem for f in files), locate_core.propose_all(files), strict=True))


def jobs(folder, count):
    """A title, the command, and the same from Python."""
    takes, project, labels = folder / "takes", folder / "work.locate", folder / "labels.json"
    files, spans = prepare(takes, count)
    locate_core.write_labels(labels, spans)
    steps = f"schedule.steps={STEPS}"
    yield "start", command("--help"), None
    yield "read a take", command("info", files[0]), lambda: locate_core.load(files[0])
    yield (
        "propose",
        command("predict", takes, "--out", folder / "spans.json"),
        lambda: locate_core.propose_all(files),
    )
    yield (
        "add and index",
        command("add", project, takes),
        lambda: locate_core.index(folder / "other.locate", takes),
    )
    yield (
        "search",
        command("search", project, "run then jump"),
        lambda: locate_core.index(project).search("run then jump"),
    )
    yield "import", command("import", project, labels), lambda: locate_core.read_labels(labels)
    yield (
        "export",
        command("export", project, folder / "out.csv"),
        lambda: locate_core.write_labels(folder / "api.csv", locate_core.read_labels(project)),
    )
    yield (
        f"train {STEPS} steps",
        command(
            "train", "--motions", takes, "--labels", labels, "--set", steps, "--out", folder / "a"
        ),
        lambda: locate_core.train(folder / "b", motions=takes, labels=labels, settings=[steps]),
    )


def main():
    warnings.filterwarnings("ignore", "Few examples")
    for count in SIZES:
        print(f"{f'{count:,} takes':20}{'command':>9}{'Python':>9}")
        with TemporaryDirectory() as folder:
            for title, *ways in jobs(Path(folder), count):
                print(f"  {title:18}", *(f"{seconds(way):8.2f}" for way in ways if way))


if __name__ == "__main__":
    main()
