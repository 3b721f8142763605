"""Reading an example that is typed as CLIP@START-END."""

import difflib
import re
from collections.abc import Mapping

from locate_core.errors import InputError
from locate_core.project.records import Moment

_TIME = r"\s*(?:(\d{1,4}):)?(\d{1,9}(?:[.,]\d*)?|\.\d+)\s*s?\s*"
_TIMES = re.compile(f"{_TIME}[-–]{_TIME}")


def read_moment(text: str, clip_ids: Mapping[str, int]) -> Moment:
    """`clip_ids` are by key. A time is seconds, or minutes:seconds."""
    name, _, times = text.rpartition("@")
    parts = _TIMES.fullmatch(times)
    if not parts or not name.strip():
        raise InputError(f"{text!r} is not CLIP@START-END in seconds, such as take_01@2.5-4")
    start_s, end_s = (
        60 * int(parts[group] or 0) + float(parts[group + 1].replace(",", ".")) for group in (1, 3)
    )
    return Moment(clip_ids[name if name in clip_ids else _key(name, clip_ids)], start_s, end_s)


def _key(name: str, clip_ids: Mapping[str, int]) -> str:
    """The one key that a name fits, allowing for case, a file ending or folders left off."""
    plain = name.strip().replace("\\", "/").casefold()
    keys = {key: f"/{key}".casefold() for key in clip_ids}
    for wanted in (f"/{plain}", f"/{plain.rpartition('.')[0] or plain}"):
        fitting = [key for key, path in keys.items() if path == wanted] or [
            key for key, path in keys.items() if path.endswith(wanted)
        ]
        if len(fitting) > 1:
            raise InputError(f"several clips are called {name!r}: {', '.join(fitting[:3])}")
        if fitting:
            return fitting[0]
    close = "".join(f"; did you mean {k!r}?" for k in difflib.get_close_matches(name, keys, 1, 0.8))
    raise InputError(f"there is no clip {name!r} in this project{close}")
