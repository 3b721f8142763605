"""The feature extractors, by the names that models' cards give them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from locate_core.arrays import Floats
from locate_core.features.body import BODY_SIZE, FPS, body_features
from locate_core.features.pair import PAIR_SIZE, pair_features
from locate_core.features.snippets import SNIPPET_SIZE, SNIPPETS, snippets
from locate_core.motion.motion import Motion

People: TypeAlias = Floats  # [T, 1 or 2, 22, 3] at FPS: the subject, and then any partner


@dataclass(frozen=True)
class Extractor:
    size: int  # of a row
    extract: Callable[[People, Floats | None], Floats]  # also takes a skew of the bones, or None
    fixed_rows: int | None = None  # if a take of any length gives this many; else a row a step


# A released extractor never changes, for stored models read it. A better one gets a new name.
EXTRACTORS = {
    "body": Extractor(BODY_SIZE, lambda people, bend: body_features(people[:, 0], bend)),
    "pair": Extractor(PAIR_SIZE, pair_features),
    "snippets": Extractor(SNIPPET_SIZE, lambda people, _: snippets(people[:, 0]), SNIPPETS),
}


def people_of(motion: Motion) -> People:
    if not motion.partner:
        return motion.joints_at(FPS)[:, None]
    return np.stack([motion.joints_at(FPS), motion.partner.joints_at(FPS)], axis=1)
