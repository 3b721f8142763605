"""What each of a file's tiers or columns is read as: the reader's guess, unless the user chose."""

import re
from collections.abc import Mapping, Sequence

from locate_core.errors import InputError
from locate_core.labels.annotation import Reading

TIER_ROLES = ("classes", "text", "ignore")
_TEXT_TIER = re.compile(
    r"speech|transcri|translat|utterance|sentence|comment|remark|\b(notes?|words?|text|tx|ft)\b"
)
_LONGEST_CLASS, _MOST_WORDS, _MANY_VALUES = 80, 4, 50


class Roles:
    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        self._chosen = {name.casefold(): role for name, role in (chosen or {}).items()}
        self._readings: dict[str, Reading] = {}

    def chosen(self, name: str) -> str | None:
        return self._chosen.get(name.casefold())

    def choose(self, name: str, guess: str, roles: tuple[str, ...]) -> str:
        role = self.chosen(name) or guess
        if role not in roles:
            raise InputError(f"“{name}” cannot be read as {role!r}; choose from {', '.join(roles)}")
        self._readings[name.casefold()] = Reading(name, role, roles)
        return role

    def readings(self) -> list[Reading]:
        return list(self._readings.values())

    def check_all_used(self) -> None:
        for name in self._chosen.keys() - self._readings.keys():
            raise InputError(f"has no tier or column called {name!r}")


def tier_role(name: str, values: Sequence[str]) -> str:
    """Classes are short, and recur. Speech and comments are neither."""
    given = [value for value in values if value]
    words = sum(len(value.split()) for value in given)
    is_text = (
        (_TEXT_TIER.search(name.casefold().replace("_", " ")) and (given or not values))
        or words > _MOST_WORDS * len(given)
        or 10 * sum(len(value) > _LONGEST_CLASS for value in given) > len(given)
        or len(set(given)) > max(_MANY_VALUES, len(given) / 2)
    )
    return "text" if is_text else "classes"
