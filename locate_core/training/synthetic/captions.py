"""Word what a performer did: bare names, search phrases and whole sentences."""

import re

import numpy as np

from locate_core.training.synthetic.scripts import Script, pick

SUBJECTS = [
    *[("a person", pronoun) for pronoun in ("their", "their", "his", "her")],
    ("the person", "their"),
    ("person", "their"),
    ("someone", "their"),
    ("a man", "his"),
    ("the man", "his"),
    ("a woman", "her"),
    ("a figure", "its"),
]
SIDE_WORDS = {
    "left": {
        "side": "left",
        "other": "right",
        "inward": "clockwise",
        "outward": "counterclockwise",
    },
    "right": {
        "side": "right",
        "other": "left",
        "inward": "counterclockwise",
        "outward": "clockwise",
    },
}
COUNTS = {1: "once", 2: "twice", 3: "three times", 4: "four times", 5: "five times"}
QUICK, SLOW = 0.8, 1.35  # durations, as multiples of the script's, that earn an adverb
SENTENCE_COUNT = 4


def captions(
    script: Script, side: str, stretch: float, count: int, seated: bool, random: np.random.Generator
) -> tuple[str, ...]:
    """The name, its synonyms, a search phrase and sentences, each true of this one instance."""
    phrases = _split(script.say)
    query = pick(phrases, random).replace("their ", "")
    wordings = [script.name, *_split(script.also), query]
    if script.limb and " " not in script.name:
        wordings.append(
            pick(
                [
                    f"{{side}} {script.limb} {script.name}",
                    f"{script.name} with {{side}} {script.limb}",
                ],
                random,
            )
        )
    for index in np.resize(random.permutation(len(phrases)), SENTENCE_COUNT):
        phrase = _third_person(phrases[index])
        if script.limb and "{side}" not in phrase and random.random() < 0.6:
            phrase += f" with {pick(['their', 'their', 'the'], random)} {{side}} {script.limb}"
        if count and random.random() < 0.5:
            phrase += " " + COUNTS.get(count, pick(["several times", "repeatedly"], random))
        if not QUICK < stretch < SLOW and random.random() < 0.6:
            adverb = pick(["quickly", "rapidly"], random) if stretch < 1 else "slowly"
            phrase = pick([f"{adverb} {phrase}", f"{phrase} {adverb}"], random)
        if seated and random.random() < 0.5:
            phrase = pick([f"{phrase} while seated", f"is sitting and {phrase}"], random)
        subject, pronoun = pick(SUBJECTS, random)
        wordings.append(f"{subject} {phrase}".replace("their", pronoun) + pick(["", "."], random))
    return tuple(dict.fromkeys(wording.format(**SIDE_WORDS[side]) for wording in wordings))


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(";") if part.strip()]


def _third_person(phrase: str) -> str:
    """Conjugate a phrase's first word, and any that follows `then`."""

    def conjugate(match: re.Match[str]) -> str:
        verb = match[0]
        if re.search(r"[^aeiou]y$", verb):
            return verb[:-1] + "ies"
        return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")

    return re.sub(r"(?:^|(?<=then ))[a-z]+", conjugate, phrase)
