"""Finding a rig's finger joints: by their names or, on a hand of five chains, by where they are."""

import re

import numpy as np

from locate_core.body.skeleton import FINGERS
from locate_core.geometry import length
from locate_core.motion.rigs.names import bare
from locate_core.motion.rigs.rig import Rig

# From thumb to little finger. Biped numbers them from 0.
_NAMES = {
    "thumb": "thumb|finger0",
    "index": "index|finger1",
    "middle": "mid|finger2",
    "ring": "ring|finger3",
    "pinky": "pink|little|finger4",
}
_PALM = re.compile("carpal|palm|inhand|base", re.IGNORECASE)


def find_fingers(rig: Rig, wrist: int) -> dict[int, list[int]]:
    """Each finger's nodes from knuckle to tip, by the finger's place in `FINGERS`."""
    leaves = np.flatnonzero(rig.lineage[:, wrist] & (rig.child_counts == 0))
    paths = rig.lineage[leaves] & ~rig.lineage[wrist]
    chains = [np.flatnonzero(path & (paths.sum(0) == 1)).tolist() for path in paths]
    chains = [chain for chain in chains if len(chain) > 1]
    found = _by_name(rig, chains) or _by_place(rig, wrist, chains)
    return {
        FINGERS.index(finger): chain
        if finger == "thumb" or not _PALM.search(rig.names[chain[0]])
        else chain[1:]
        for finger, chain in found.items()
    }


def _by_name(rig: Rig, chains: list[list[int]]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for chain in sorted(chains, key=len):  # Of two with one name, the longer is the finger.
        words = " ".join(bare(rig.names[node]).lower() for node in chain)
        if finger := next((f for f, pattern in _NAMES.items() if re.search(pattern, words)), None):
            found[finger] = chain
    return found


def _by_place(rig: Rig, wrist: int, chains: list[list[int]]) -> dict[str, list[int]]:
    """The thumb ends nearest to the wrist, and the others follow in order of distance from it."""
    if len(chains) != len(_NAMES):
        return {}
    at = rig.rest[1]
    thumb = min(chains, key=lambda chain: float(length(at[chain[1]] - at[wrist])))
    chains = sorted(chains, key=lambda chain: float(length(at[chain[1]] - at[thumb[1]])))
    return dict(zip(_NAMES, chains, strict=True))
