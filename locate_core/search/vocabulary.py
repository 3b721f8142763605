"""The words of one project: its own classes first, and then the lexicon."""

import difflib
from collections.abc import Collection, Sequence

from locate_core.project.project import Project
from locate_core.search.grammar import Term
from locate_core.search.lexicon import FILLERS, Phrases, concept_called, concepts, lineage, phrases
from locate_core.search.model import SearchModel

_LONG_WORD, _MISSPELT = 7, 0.88  # A shorter word with one letter changed is often another word.


class Vocabulary:
    def __init__(self, model: SearchModel, project: Project, labelled: Collection[int]) -> None:
        """A class can be looked for if it is `labelled` somewhere, or the model knows its name."""
        self._model, self._labelled = model, labelled
        names = {action.id: action.name for action in project.classes()}
        self._concepts = {
            key: concept
            for key, name in names.items()
            if ((concept := concept_called(name)) and model.taught(concept)) or key in labelled
        }
        self._classes = {key: names[key] for key in self._concepts}
        former = [(name, key) for name, key in project.class_ids().items() if key in self._classes]
        self._own = Phrases([*((name, key) for key, name in self._classes.items()), *former])

    def match(self, words: Sequence[str]) -> tuple[int, Term | None]:
        (size, concept), (own_size, class_id) = phrases().match(words), self._own.match(words)
        if class_id is not None and own_size >= size:
            concept = self._concepts[class_id]
            narrower = {key for key in self._classes_of(concept) if self._concepts[key] != concept}
            taught = self._model.taught(concept) if concept else ()
            return own_size, Term(self._classes[class_id], taught, frozenset({class_id, *narrower}))
        if concept is None and len(words[0]) >= _LONG_WORD and words[0] not in FILLERS:
            size, concept = 1, concept_called(self.nearest(words[0], _MISSPELT) or "")
        if concept is None:
            return 0, None
        taught, class_ids = self._model.taught(concept), self._classes_of(concept)
        if not taught and class_ids.isdisjoint(self._labelled):
            return size, None
        name = (
            f"{concept} (as {' + '.join(taught)})" if taught and concept not in taught else concept
        )
        return size, Term(name, taught, class_ids, concepts()[concept].is_action)

    def nearest(self, word: str, likeness: float = 0.75) -> str | None:
        """What a mistyped word may have been."""
        known = [
            *map(str.casefold, self._classes.values()),
            *(p for c in concepts().values() for p in c.phrases),
        ]
        close = difflib.get_close_matches(word, [k for k in known if k[0] == word[0]], 1, likeness)
        return next((near for near in close if near != word), None)

    def _classes_of(self, concept: str | None) -> frozenset[int]:
        return frozenset(k for k, own in self._concepts.items() if own and concept in lineage(own))
