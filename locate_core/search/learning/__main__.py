"""The command that makes a shipped search model."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from locate_core.labels.formats import babel
from locate_core.locate.proposer import Proposer
from locate_core.search.learning.corpus import described, with_spans
from locate_core.search.learning.course import save, train
from locate_core.search.model import MODELS
from locate_core.training.recipe import Recipe

_CMU_TERMS = (
    "Motion and descriptions from mocap.cs.cmu.edu, made with funding from NSF EIA-0196217: "
    "free for any use."
)
_CHANGES = {  # Longer runs learn the labels' noise.
    "default": [
        "schedule.steps=1300",
        "schedule.taught=0.5",
        "model.dropout=0.15",
        "augment.close_up=0.35",
        "augment.style=0.45",
    ],
    "open": ["schedule.steps=1000"],
}


def main(
    name: Annotated[str, typer.Argument(help="default or open")],
    cmu: Annotated[Path, typer.Argument(help="The folder with index.json and motion/.")],
    out: Annotated[Path | None, typer.Option(help="By default, the shipped file.")] = None,
    change: Annotated[list[str] | None, typer.Option("--set", help="As for `train`.")] = None,
) -> None:
    """Train a search model on CMU's training takes."""
    if name not in MODELS:
        raise typer.BadParameter(f"choose from {', '.join(MODELS)}")
    recipe = Recipe().changed([*_CHANGES[name], *(change or [])])
    corpus, terms, facts = described(cmu), [_CMU_TERMS], {}
    if name == "default":
        teacher = Proposer.load(device="cpu")
        corpus, facts = with_spans(corpus, cmu, teacher), {"teacher": teacher.name}
        terms.append(babel.TERMS)
    save(out or MODELS[name], train(corpus, recipe, track), recipe, name, terms, **facts)


if __name__ == "__main__":
    typer.run(main)
