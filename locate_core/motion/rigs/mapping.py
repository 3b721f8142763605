"""A user's saved word on how one rig becomes a human."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError, blame
from locate_core.files import write_text
from locate_core.motion.cleanup.conventions import TO_Y_UP, Axis

# The spine and collars follow from these.
KEY_JOINTS = tuple(joint for joint in J if "SPINE" not in joint.name and "COLLAR" not in joint.name)
_KEYS = [joint.name.lower() for joint in KEY_JOINTS]
_MAX_BYTES = 2**20


class UnmappedRigError(InputError):
    """No human was found in a skeleton, but a user might point one out."""


@dataclass(frozen=True)
class RigMapping:
    """It applies to every file whose rig has the id `rig`."""

    rig: str
    nodes: tuple[str, ...]  # the rig's name for each of KEY_JOINTS
    up: Axis | None = None  # None, here and below, leaves it to be worked out for each file
    metres_per_unit: float | None = None
    mirrored: bool = False  # the file's axes are left-handed

    def to_json(self) -> str:
        joints = dict(zip(_KEYS, self.nodes, strict=True))
        rest = {"up": self.up, "metres_per_unit": self.metres_per_unit, "mirrored": self.mirrored}
        return json.dumps({"rig": self.rig, "joints": joints, **rest}, indent=2) + "\n"

    @classmethod
    def from_json(cls, text: str) -> "RigMapping":
        try:
            saved = json.loads(text)
            rig, nodes = saved["rig"], tuple(saved["joints"][key] for key in _KEYS)
        except KeyError as error:
            raise InputError(f"not a rig mapping: it has no {error}") from error
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"not a rig mapping: {error}") from error
        up, size, mirrored = (saved.get(key) for key in ("up", "metres_per_unit", "mirrored"))
        up = up.lower() if isinstance(up, str) else up
        if not all(isinstance(name, str) for name in (rig, *nodes)):
            raise InputError("a rig mapping's 'rig' and 'joints' must be text")
        if up not in (None, *TO_Y_UP):
            raise InputError(f"a rig mapping's 'up' must be null or one of {', '.join(TO_Y_UP)}")
        if size is not None and not (isinstance(size, int | float) and 1e-9 < size < 1e9):
            raise InputError("a rig mapping's 'metres_per_unit' must be null or a positive number")
        if mirrored not in (None, True, False):
            raise InputError("a rig mapping's 'mirrored' must be true or false")
        return cls(rig, nodes, up, size, bool(mirrored))

    def save(self, path: Path) -> None:
        write_text(path, self.to_json())

    @classmethod
    def load(cls, path: Path) -> "RigMapping":
        with blame(path):
            if path.stat().st_size > _MAX_BYTES:
                raise InputError("is too large to be a rig mapping")
            return cls.from_json(path.read_text("utf-8-sig"))


def rig_id(names: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(names)).encode(errors="replace")).hexdigest()[:16]
