"""A BVH file's HIERARCHY section, read and written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from locate_core.errors import InputError
from locate_core.motion.limits import check_nodes

CHANNELS = [axis + kind for kind in ("position", "rotation", "scale") for axis in "XYZ"]
_BY_NAME = {name.upper(): index for index, name in enumerate(CHANNELS)}


@dataclass
class Node:
    name: str  # "" for an End Site
    parent: int
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    channels: tuple[int, ...] = ()  # indices into CHANNELS


def parse(text: str) -> list[Node]:
    nodes: list[Node] = []
    open_nodes: list[int] = []
    words = iter(re.findall(r"[{}]|[^\s{}]+", text))
    for word in words:
        keyword = word.upper()
        if keyword == "ROOT" or (open_nodes and keyword in ("JOINT", "END")):
            check_nodes(len(nodes) + 1)
            name = _name(words)
            nodes.append(
                Node("" if keyword == "END" else name, open_nodes[-1] if open_nodes else -1)
            )
            open_nodes.append(len(nodes) - 1)
        elif not nodes:
            continue  # HIERARCHY, and any title above it
        elif not open_nodes or keyword not in ("}", "OFFSET", "CHANNELS"):
            raise InputError(
                f"unexpected {word[:20]!r} in the hierarchy, after {nodes[-1].name[:40]!r}"
            )
        elif keyword == "}":
            open_nodes.pop()
        elif keyword == "OFFSET":
            nodes[open_nodes[-1]].offset = tuple(number(next(words, "")) for _ in range(3))
        else:
            nodes[open_nodes[-1]].channels = _channels(words, nodes[open_nodes[-1]].name)
    if open_nodes or not nodes:
        raise InputError("the hierarchy is incomplete")
    return nodes


def number(word: str) -> float:
    try:
        value = float(word.replace(",", "."))  # some exporters follow the locale
    except ValueError:
        value = float("nan")
    if not abs(value) < 1e9:
        raise InputError(f"expected a number in the header, found {word[:20]!r}")
    return value


def _name(words: Iterator[str]) -> str:
    """Biped's names have spaces, so a name runs to the brace."""
    return " ".join(iter(lambda: next(words, "{"), "{"))


def _channels(words: Iterator[str], joint: str) -> tuple[int, ...]:
    names = [next(words, "").upper() for _ in range(min(int(number(next(words, ""))), 10))]
    if len(set(names) & _BY_NAME.keys()) < len(names):
        raise InputError(
            f"joint {joint[:40]!r} has channels other than X, Y, Z position and rotation"
        )
    return tuple(_BY_NAME[name] for name in names)


def lines(nodes: list[Node]) -> Iterator[str]:
    """`nodes` are in the order of the file: each one's descendants come straight after it."""
    yield "HIERARCHY"
    open_nodes: list[int] = []
    for index, node in enumerate([*nodes, Node("", -1)]):
        while open_nodes and open_nodes[-1] != node.parent:
            open_nodes.pop()
            yield "\t" * len(open_nodes) + "}"
        if index == len(nodes):
            return
        indent, is_tip = "\t" * len(open_nodes), not node.name and not node.channels
        yield indent + (
            "End Site" if is_tip else f"{'JOINT' if open_nodes else 'ROOT'} {node.name}"
        )
        yield indent + "{"
        yield f"{indent}\tOFFSET " + " ".join(f"{value + 0:.6f}" for value in node.offset)
        if not is_tip:
            names = [CHANNELS[channel] for channel in node.channels]
            yield " ".join([f"{indent}\tCHANNELS {len(names)}", *names])
        open_nodes.append(index)
