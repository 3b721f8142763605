"""The classes that a project starts with, and their colours."""

from colorsys import hls_to_rgb

# BABEL-TAL-20, commonest first so that the digit keys reach those. Each class gathers BABEL's
# categories as in the paper's table IV, with its rows for run and jump put right.
BT20: dict[str, tuple[str, ...]] = {
    "walk": ("walk",),
    "stand": ("stand",),
    "turn": ("turn", "spin"),
    "step": ("step",),
    "run": ("run", "jog"),
    "jump": ("jump", "hop", "leap"),
    "sit": ("sit",),
    "bend": ("bend",),
    "kick": ("kick",),
    "stretch": ("stretch", "yoga", "exercise/training"),
    "lift something": ("take/pick something up", "lift something"),
    "place something": ("place something",),
    "grasp object": ("grasp object",),
    "throw": ("throw",),
    "catch": ("catch",),
    "hit": ("hit", "punch"),
    "touch body part": ("scratch", "touching face", "touching body parts"),
    "dance": ("dance",),
    "greet": ("greet",),
    "kneel": ("kneel",),
}

# Okabe and Ito's colours, then Paul Tol's: both sets were made for colour-blind readers. No
# twenty colours can all be told apart, so a span always shows its name as well.
_COLOURS = (
    *("#56b4e9", "#bbbbbb", "#e69f00", "#cc79a7", "#d55e00", "#f0e442", "#009e73", "#8f7ee6"),
    *("#ffaabb", "#44bb99", "#bbcc33", "#ee8866", "#99ddff", "#aa4499", "#eedd88", "#ee3377"),
    *("#0072b2", "#999933", "#33bbee", "#cc6677"),
)


def colour_for(position: int) -> str:
    """Later classes go round the hues by the golden angle, by turns darker and paler than those."""
    if position < len(_COLOURS):
        return _COLOURS[position]
    shares = hls_to_rgb(position * 0.381966 % 1, 0.85 if position % 2 else 0.47, 0.5)
    return "#" + bytes(round(255 * share) for share in shares).hex()
