"""Reading a query in words: what must show at once, what must not, and in which order."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from locate_core.errors import InputError
from locate_core.search.lexicon import FILLERS, Phrases, words_of

MAX_CHARACTERS = 500
_LINKS = {
    "then": ["then", "and then", "followed by", "before", "next", "afterwards", "until"],
    "after": ["after", "following"],
    "while": ["while", "whilst", "during", "and at the same time"],
    "not": ["not", "without", "except", "no", "never", "but not", "and not", "but no", "nor"],
    "or": ["or"],
    "and": ["and", "plus"],
    "to": ["to", "into"],
}
_LINK_WORDS = Phrases((phrase, link) for link, phrases in _LINKS.items() for phrase in phrases)
_SIGNS = [
    (r"-+>|=>|>|→", " then "),
    (r"(?:^|(?<=\s))[-!](?=[^\W\d])|n['’]t\b", " not "),
    (r"[&+]", " and "),
    (r"\|", " or "),
]
_PAUSES = re.compile(r"[,;:]|\s[-–—]+\s")


@dataclass(frozen=True)
class Term:
    name: str  # as the reading shows it
    concepts: tuple[str, ...]  # that the model knows; all of them must show
    class_ids: frozenset[int] = frozenset()  # whose labels show it
    is_action: bool = True


@dataclass
class Clause:
    """What goes on at one time."""

    wanted: list[list[Term]] = field(default_factory=list)  # one of each list
    unwanted: list[Term] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    @property
    def terms(self) -> list[Term]:
        return [*(term for any_ in self.wanted for term in any_), *self.unwanted]

    def __str__(self) -> str:
        wanted = " while ".join(" or ".join(term.name for term in any_) for any_ in self.wanted)
        return ", not ".join([wanted or "?", *(term.name for term in self.unwanted)])


@dataclass(frozen=True)
class Reading:
    clauses: Sequence[Clause]
    ordered: bool
    unknown: Sequence[str]

    def __str__(self) -> str:
        clauses = [
            f"({c})" if len(self.clauses) > 1 < len(c.terms) else str(c) for c in self.clauses
        ]
        return (" then " if self.ordered else " and ").join(clauses)

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(term for clause in self.clauses for term in clause.terms))

    @property
    def makes_sense(self) -> bool:
        """One known word in a sentence about something else is not a query."""
        wanted = [term for clause in self.clauses for any_ in clause.wanted for term in any_]
        patience = 2 * sum(term.is_action for term in wanted) - 1
        complete = bool(wanted) and all(clause.wanted for clause in self.clauses)
        return complete and len(self.unknown) <= (patience + len(wanted) - 1 if patience > 0 else 0)


@dataclass(frozen=True)
class _Link:
    kind: str
    typed: str


_Token: TypeAlias = Term | _Link | str  # a string is a word that means nothing to us
Match: TypeAlias = Callable[[Sequence[str]], tuple[int, Term | None]]
_PAUSE = _Link(",", ",")


def read(text: str, match: Match) -> Reading:
    """`match` says how many of the leading words make a term, and which."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS}")
    if not text.strip():
        raise InputError("the query is empty; try a word such as 'kick'")
    tokens = _tidied(list(_tokens(text, match)))
    _check(tokens)
    ordered = any(_is(token, "then", "after") for token in tokens)
    clauses, at, link, negated = [Clause()], 0, "", False
    for token in tokens:
        clause = clauses[at]
        if isinstance(token, _Link):
            link = token.kind
            negated = link == "not" or (negated and link in ("or", "and"))
            if link in ("then", "after", ",") or (link == "and" and not ordered and not negated):
                at = at if link == "after" else len(clauses)
                clauses.insert(at, Clause())
        elif isinstance(token, str):
            clause.unknown.append(token)
        elif negated:
            clause.unwanted.append(token)
        elif link == "or" and clause.wanted:
            clause.wanted[-1].append(token)
            link = ""
        elif [token] not in clause.wanted:
            clause.wanted.append([token])
    if any(c.unwanted and not c.wanted and not c.unknown for c in clauses):
        raise InputError("'not' needs something to look for before it, as in 'sit not stand'")
    unknown = list(dict.fromkeys(word for clause in clauses for word in clause.unknown))
    if not ordered:  # A list may hold a remark, or say a thing twice.
        clauses = list({str(clause): clause for clause in clauses if clause.wanted}.values())
    return Reading(clauses, ordered, unknown)


def _tokens(text: str, match: Match) -> Iterator[_Token]:
    for sign, word in _SIGNS:
        text = re.sub(sign, word, text)
    for part in _PAUSES.split(text):
        words = words_of(part)
        while words:
            (size, term), (link_size, link) = match(words), _LINK_WORDS.match(words)
            typed = " ".join(words[:link_size])
            if link and link_size >= size and typed in _LINKS[link]:
                size = link_size
                yield _Link(link, typed)
            elif term:
                yield term
            elif words[0] not in FILLERS and not words[0].isdecimal():
                yield words[0]
            words = words[max(size, 1) :]
        yield _PAUSE


def _tidied(tokens: list[_Token]) -> list[_Token]:
    """Settle what commas and "to" mean, and turn "after A, B" into "B after A"."""
    if _is(tokens[0], "after", "while") or getattr(tokens[0], "typed", "") == "before":
        pause = tokens.index(_PAUSE)
        tokens = [*tokens[pause + 1 : -1], *tokens[:pause]]
    kept: list[_Token] = []
    for token, following in zip(tokens, [*tokens[1:], _PAUSE], strict=True):
        last = kept[-1] if kept else _PAUSE
        if _is(token, "to"):
            if all(isinstance(side, Term) and side.is_action for side in (last, following)):
                kept.append(_Link("then", "to"))
        elif token != _PAUSE or not (isinstance(last, _Link) or isinstance(following, _Link)):
            kept.append(token)
    return kept


def _check(tokens: Sequence[_Token]) -> None:
    for before, token, after in zip([_PAUSE, *tokens], tokens, [*tokens[1:], _PAUSE], strict=False):
        if isinstance(token, _Link):
            if isinstance(after, _Link) and not _is(after, "not"):
                raise InputError(f"{token.typed!r} needs an action after it")
            if isinstance(before, _Link) and token.kind != "not":
                raise InputError(f"{token.typed!r} needs an action before it")


def _is(token: _Token, *kinds: str) -> bool:
    return isinstance(token, _Link) and token.kind in kinds
