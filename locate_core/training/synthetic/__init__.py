"""A procedural animator that makes captioned training takes of everyday actions.

Real captioned motion is mostly locomotion. These takes teach a model the names of what arms, head
and trunk do, and where a movement starts and ends. The scripts and captions in `actions.toml` were
written by a language model, not recorded from people: they are for training, never for evaluation.
"""

from locate_core.training.synthetic.performer import Action, Performance, performance
from locate_core.training.synthetic.scripts import NAMES

__all__ = ["NAMES", "Action", "Performance", "performance"]
