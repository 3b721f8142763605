"""C3D marker files. Analog channels are passed over."""

import warnings
from pathlib import Path

import c3d
import numpy as np

from locate_core.errors import InputError
from locate_core.motion.formats.markers import marker_rig
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.limits import check_size
from locate_core.motion.rigs.rig import Rig


def read(path: Path, options: ReadOptions) -> Rig:
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            reader = c3d.Reader(file)
            stated, count = int(reader.frame_count), int(reader.point_used)
            check_size(stated, 3 * count)
            names = [str(label).strip() for label in reader.point_labels[:count]]
            fps, units = round(float(reader.point_rate), 3), reader.get("POINT:UNITS")
            units = units.string_value if units else ""
            frames = [points[: len(names), :4] for _, points, _ in reader.read_frames()]
        except InputError:
            raise
        except Exception as error:  # The library meets a damaged file with whatever it trips on.
            raise InputError(f"not a C3D file, or damaged ({str(error)[:80]})") from error
    if len(frames) < stated or not frames:
        raise InputError(f"cut short: it has {len(frames)} of its {stated} frames")
    points, residuals = np.split(np.array(frames), [3], axis=2)
    seen = (residuals >= 0) & points.any(2, keepdims=True)
    fps = options.usable_fps(fps) if fps else options.given_fps()
    return marker_rig(names, np.where(seen, points, np.nan), fps, units, "z")
