"""Reading an example that is typed as CLIP@START-END, or as CLIP@TIME for a pose."""

import difflib
import re
from collections.abc import Collection

from locate_core.errors import InputError

_TIME = r"\s*(?:(\d{1,4}):)?(\d{1,9}(?:[.,]\d*)?|\.\d+)\s*s?\s*"
_TIMES = re.compile(f"{_TIME}(?:[-–]{_TIME})?")


def read_stretch(text: str) -> tuple[str, float, float]:
    """The name, the start and the end. A time is seconds, or minutes:seconds."""
    name, _, times = text.rpartition("@")
    parts = _TIMES.fullmatch(times)
    if not parts or not name.strip():
        raise InputError(f"{text!r} is not CLIP@START-END in seconds, such as take_01@2.5-4")
    times_s = [
        60 * int(parts[group] or 0) + float(parts[group + 1].replace(",", "."))
        for group in (1, 3)
        if parts[group + 1]
    ]
    return name, times_s[0], times_s[-1]


def check_stretch(name: str, start_s: float, end_s: float, frames: int, fps: float) -> None:
    if not (0 <= start_s <= end_s < (frames + 1) / fps and start_s < frames / fps):
        stretch = f"{start_s:g} s to {end_s:g} s is not a stretch"
        raise InputError(f"{stretch} of {name!r}, which lasts {frames / fps:g} s")


def find_key(name: str, keys: Collection[str]) -> str:
    """The one key that a name fits, allowing for case, a file ending or folders left off."""
    if name in keys:
        return name
    plain = name.strip().replace("\\", "/").casefold()
    paths = {key: f"/{key}".casefold() for key in keys}
    for wanted in (f"/{plain}", f"/{plain.rpartition('.')[0] or plain}"):
        fitting = [key for key, path in paths.items() if path == wanted] or [
            key for key, path in paths.items() if path.endswith(wanted)
        ]
        if len(fitting) > 1:
            raise InputError(f"several clips are called {name!r}: {', '.join(fitting[:3])}")
        if fitting:
            return fitting[0]
    close = "".join(
        f"; did you mean {k!r}?" for k in difflib.get_close_matches(name, paths, 1, 0.8)
    )
    raise InputError(f"there is no clip {name!r} in this project{close}")
