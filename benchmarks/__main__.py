"""Every timing, at the usual size and at ten times that. Linux only.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks
"""

import subprocess
import sys

for name in (
    "window",
    "labels",
    "commands",
    "projects",
    "motion_files",
    "throughput",
    "search_speed",
    "video",
):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
