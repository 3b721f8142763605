"""Reading a query in words: what must show at once, what must not, and in which order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import TypeAlias

from locate_core.errors import InputError
from locate_core.language.words import STOP_WORDS, content_words, words_of
from locate_core.search.vocabulary import Term, Vocabulary

MAX_CHARACTERS = 1000
_LINKS = {
    "then": ["then", "and then", "followed by", "before", "afterwards", "until"],
    "after": ["after", "following"],
    "while": ["while", "whilst", "during", "and at the same time"],
    "not": ["not", "without", "except", "no", "never", "but not", "and not", "but no", "nor"],
    "or": ["or"],
    "and": ["and", "plus"],
}
_LINK_OF = {tuple(phrase.split()): link for link, phrases in _LINKS.items() for phrase in phrases}
_SIGNS = [
    (r"-+>|=>|>|→", " then "),
    (r"(?:^|(?<=\s))[-!](?=[^\W\d])|n['’]t\b", " not "),
    (r"[&+]", " and "),
    (r"\|", " or "),
]
_PAUSES = re.compile(r"[,;:]|\.\s|\s[-–—]+\s")
_PAIRED = {"down", "up", "forth", "left", "right", "out", "back", "fro", "knees", "feet", "arrow"}
_PERFORMERS = {"person", "man", "woman", "figure", "someone", "somebody", "he", "she", "they"}
_LONGEST_PHRASE = 3  # in words that carry meaning; anything longer makes a sentence


@dataclass
class Clause:
    """What goes on at one time."""

    wanted: list[list[Term]] = field(default_factory=list)  # one of each list
    unwanted: list[Term] = field(default_factory=list)

    @property
    def terms(self) -> list[Term]:
        return [*(term for any_ in self.wanted for term in any_), *self.unwanted]

    @property
    def text(self) -> str:
        """What is wanted, for the model to read."""
        return " while ".join(" or ".join(term.text for term in any_) for any_ in self.wanted)

    def __str__(self) -> str:
        wanted = " while ".join(" or ".join(term.name for term in any_) for any_ in self.wanted)
        return ", not ".join(filter(None, [wanted, *(term.name for term in self.unwanted)]))


@dataclass(frozen=True)
class Reading:
    """Keywords are each looked for and then combined. A sentence is matched as a whole."""

    clauses: Sequence[Clause]
    ordered: bool
    sentence: str  # if it is one, its words less those that are negated
    notes: Sequence[str]  # on the words that were corrected or passed over

    def __str__(self) -> str:
        clauses = [
            f"({c})" if len(self.clauses) > 1 < len(c.terms) else str(c) for c in self.clauses
        ]
        parts = (" then " if self.ordered else " and ").join(clauses)
        return f"a sentence: {parts}" if self.sentence else parts

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(term for clause in self.clauses for term in clause.terms))

    @property
    def wanted(self) -> list[Term]:
        return [term for clause in self.clauses for any_ in clause.wanted for term in any_]


@dataclass(frozen=True)
class _Link:
    kind: str
    typed: str


_Token: TypeAlias = Term | _Link
_PAUSE = _Link(",", ",")


def read(text: str, vocabulary: Vocabulary) -> Reading:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if not text.strip():
        raise InputError("the query is empty; try a word such as 'kick'")
    notes: list[str] = []
    words = list(_words_and_links(text, vocabulary, notes))
    tokens = _tidied(list(_with_terms(words, vocabulary)))
    sizes = [len(content_words(token.text)) for token in tokens if isinstance(token, Term)]
    longest = _LONGEST_PHRASE - (len(sizes) > 1)
    is_sentence = not _PERFORMERS.isdisjoint(words_of(text)[:4]) or max([0, *sizes]) > longest
    if not is_sentence:
        _check(tokens)
    ordered = any(_is(token, "then", "after") for token in tokens)
    clauses = _clauses(tokens, ordered)
    if not is_sentence and any(clause.unwanted and not clause.wanted for clause in clauses):
        raise InputError("'not' needs something to look for before it, as in 'sit not stand'")
    if not ordered:  # A list may say a thing twice.
        clauses = list({str(clause): clause for clause in clauses}.values())
    sentence = " ".join(_affirmed(words)) if is_sentence else ""
    return Reading([c for c in clauses if c.terms], ordered, sentence, list(dict.fromkeys(notes)))


def _words_and_links(text: str, vocabulary: Vocabulary, notes: list[str]) -> Iterator[str | _Link]:
    """A class's name comes as one word, whatever links it holds."""
    text = vocabulary.without_signs_in_names(text)
    for sign, word in _SIGNS:
        text = re.sub(sign, word, text)
    for part in _PAUSES.split(text):
        words, at = words_of(part), 0
        while at < len(words):
            size = vocabulary.leading_class(words[at:])
            link = _link_at(words, at, vocabulary)
            if link and (link_size := len(link.typed.split())) >= size:
                size = link_size
                yield link
            elif size:
                yield " ".join(words[at : at + size])
            else:
                word, note = vocabulary.spelling(words[at])
                notes += filter(None, [note])
                yield word
            at += max(size, 1)
        yield _PAUSE


def _link_at(words: Sequence[str], at: int, vocabulary: Vocabulary) -> _Link | None:
    """ "To" links two verbs, as in "walk to run". "And" does not part "up and down"."""
    before, word, after = ["", *words, ""][at : at + 3]
    if word in ("to", "into"):
        return _Link("then", word) if all(map(vocabulary.is_action, (before, after))) else None
    if word == "and" and before and (after in _PAIRED or before == "one"):
        return None
    phrases = (tuple(words[at : at + size]) for size in range(5, 0, -1))
    return next((_Link(_LINK_OF[p], " ".join(p)) for p in phrases if p in _LINK_OF), None)


def _with_terms(words: Sequence[str | _Link], vocabulary: Vocabulary) -> Iterator[_Token]:
    for is_link, group in groupby(words, lambda word: isinstance(word, _Link)):
        run = list(group)
        if is_link:
            yield from (link for link in run if isinstance(link, _Link))
        elif not STOP_WORDS.issuperset(run) or vocabulary.leading_class(list(map(str, run))):
            yield from vocabulary.terms(list(map(str, run)))


def _affirmed(words: Sequence[str | _Link]) -> Iterator[str]:
    negated = False
    for word in words:
        if isinstance(word, _Link):
            negated = word.kind == "not" or (negated and word.kind == "or")
        if not negated and word != _PAUSE:
            yield word.typed if isinstance(word, _Link) else word


def _clauses(tokens: Sequence[_Token], ordered: bool) -> list[Clause]:
    clauses, at, link, negated = [Clause()], 0, "", False
    for token in tokens:
        clause = clauses[at]
        if isinstance(token, _Link):
            link = token.kind
            negated = link == "not" or (negated and link in ("or", "and"))
            if link in ("then", "after", ",") or (link == "and" and not ordered and not negated):
                at = at if link == "after" else len(clauses)
                clauses.insert(at, Clause())
        elif negated:
            clause.unwanted.append(token)
        elif link == "or" and clause.wanted:
            clause.wanted[-1].append(token)
            link = ""
        elif [token] not in clause.wanted:
            clause.wanted.append([token])
    return clauses


def _tidied(tokens: list[_Token]) -> list[_Token]:
    """Drop the commas that stand beside a link, and turn "after A, B" into "B after A"."""
    if _is(tokens[0], "after", "while") or getattr(tokens[0], "typed", "") == "before":
        pause = tokens.index(_PAUSE)
        tokens = [*tokens[pause + 1 : -1], *tokens[:pause]]
    kept: list[_Token] = []
    for token, following in pairwise([*tokens, _PAUSE]):
        beside_link = not kept or isinstance(kept[-1], _Link) or isinstance(following, _Link)
        if token != _PAUSE or not beside_link:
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
