"""The memory that BT20 takes at the size of all AMASS: 40 hours at 120 fps. Linux only.

python -m benchmarks.large_training
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from locate_core.files import SAMPLE

TAKES, TAKE_S = 9_600, 15


def main():
    with TemporaryDirectory() as name, np.load(SAMPLE) as sample:
        folder, splits = Path(name), {"train": {}, "val": {}}
        np.savez(
            folder / "take", mocap_framerate=120.0, poses=sample["poses"], trans=sample["trans"]
        )
        for number in range(TAKES):
            path = Path("amass", str(number // 100), f"{number}_poses.npz")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).hardlink_to(folder / "take.npz")
            labels = [{"act_cat": ["walk"], "start_t": 1, "end_t": 3}] * 5
            take = {"feat_p": path.as_posix(), "dur": TAKE_S, "frame_ann": {"labels": labels}}
            splits["train" if number % 50 else "val"][number] = take
        for split, takes in splits.items():
            (folder / f"{split}.json").write_text(json.dumps(takes))
        places = ["--motions", folder / "amass", "--labels", folder, "--out", folder / "run"]
        began = time.monotonic()
        command = ["-m", "locate_core", "benchmark", "bt20", *places, "--set", "schedule.steps=50"]
        subprocess.run([sys.executable, *command], check=True)
    peak_gb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(
        f"{TAKES * TAKE_S / 3600:.0f} hours: {peak_gb:.1f} GB at most, {time.monotonic() - began:.0f} s"
    )


if __name__ == "__main__":
    main()
