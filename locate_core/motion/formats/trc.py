"""TRC marker files: five lines of header, then a row of tab-separated positions for each frame."""

from pathlib import Path

import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.formats.hierarchy import number
from locate_core.motion.formats.markers import marker_rig
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.limits import check_nodes, check_size
from locate_core.motion.rigs.rig import Rig

_MAX_LINE = 2**20


def read(path: Path, options: ReadOptions) -> Rig:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        title, keys, values, columns, _ = (stream.readline(_MAX_LINE) for _ in range(5))
        header = dict(zip(keys.split(), values.split(), strict=False))
        names = [name.strip() for name in columns.split("\t")[2:] if name.strip()]
        if not title.startswith("PathFileType") or "DataRate" not in header or not names:
            raise InputError("not a TRC file: it has no PathFileType, DataRate and marker names")
        check_nodes(len(names))
        rows: list[Floats] = []
        for line in filter(str.strip, stream):
            check_size(len(rows), 3 * len(names))
            rows.append(_row(line, 3 * len(names), len(rows)))
    if not rows:
        raise InputError("has no frames")
    points = np.array(rows).reshape(len(rows), -1, 3)
    points[~points.any(2)] = np.nan
    stated = number(header["DataRate"])
    fps = options.usable_fps(stated) if stated else options.given_fps()
    return marker_rig(names, points, fps, header.get("Units", ""), "y")


def _row(line: str, width: int, frame: int) -> Floats:
    """A lost marker's cells are empty, and at the end of a row may be left out."""
    cells = [cell.strip() or "nan" for cell in line.replace(",", ".").split("\t")[2 : 2 + width]]
    try:
        return np.array(cells + ["nan"] * (width - len(cells)), np.float32)
    except ValueError as error:
        raise InputError(f"frame {frame}: {str(error)[:80]}") from error
