"""The library of scripts in `actions.toml`, whose opening comment explains their language."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

T = TypeVar("T")


def pick(options: list[T], random: np.random.Generator) -> T:
    return options[random.integers(len(options))]


@dataclass(frozen=True)
class Script:
    """How to perform an action, and what to call it."""

    name: str
    keys: list[str]  # one for each style
    say: str = ""
    also: str = ""
    limb: str = ""
    vary: dict[str, str | list[str]] = field(default_factory=dict)
    start: str = "standing"
    end: str = ""
    seated: bool = False
    travels: bool = False
    freehand: bool = False
    weight: float = 1.0

    def variant(self, words: str) -> Self:
        """The script with one entry of `vary` filled in."""
        return replace(
            self,
            name=self.name.replace("$", words),
            say=self.say.replace("$", words),
            also=self.also.replace("$", words),
            keys=[
                style.replace("$", part)
                for style in self.keys
                for part in _listed(self.vary[words])
            ],
            vary={},
        )

    def variants(self) -> list[Self]:
        return [self.variant(words) for words in self.vary] or [self]


def _script(name: str, entry: dict[str, Any]) -> Script:
    return Script(name, **{**entry, "keys": _listed(entry["keys"])})


def _listed(styles: str | list[str]) -> list[str]:
    return [styles] if isinstance(styles, str) else styles


_LIBRARY = tomllib.loads(Path(__file__).with_name("actions.toml").read_text(encoding="utf-8"))
PLACES: dict[str, str] = _LIBRARY.pop("places")
POSES: dict[str, str] = _LIBRARY.pop("poses")
POSTURES: dict[str, list[str]] = _LIBRARY.pop("postures")
SCRIPTS = [_script(name, entry) for name, entry in _LIBRARY.items()]
NAMES = tuple(sorted({variant.name for script in SCRIPTS for variant in script.variants()}))
