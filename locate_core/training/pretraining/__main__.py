"""The commands that make the files in `resources/`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from locate_core.compute import barrier, choose_device, joined, rank
from locate_core.language.words import WORDS_FILE
from locate_core.locate.card import DEFAULT_MODEL, OPEN_MODEL, SHIPPED
from locate_core.locate.checkpoint import load_model, save_model
from locate_core.training import pipeline
from locate_core.training.pretraining.corpus import BEYOND_OPEN, corpus
from locate_core.training.pretraining.recipes import DRAFT, job_for
from locate_core.training.pretraining.word_vectors import teacher_vectors, vocabulary, write_words
from locate_core.training.runs import Run

Data = Annotated[Path, typer.Argument(help="The folder that holds cmu/, accad/ and the others.")]
app = typer.Typer(add_completion=False)


@app.command()
def words(
    data: Data, dictionary: Annotated[Path, typer.Argument(help="English words, one to a line.")]
) -> None:
    """Distil the word vectors. Both models must then be trained again."""
    listed, common = vocabulary(dictionary.read_text("utf-8"), corpus(data, commercial=True))
    write_words(WORDS_FILE, listed, teacher_vectors(listed), common)


@app.command()
def model(
    name: Annotated[str, typer.Argument(help="open, or default, which starts from it.")],
    data: Data,
    runs: Annotated[Path, typer.Option(help="Where its runs are kept, and resumed from.")],
    teacher: Annotated[
        list[str] | None, typer.Option(help="A model for default to learn from.")
    ] = None,
    changes: Annotated[list[str] | None, typer.Option("--set", help="As for `train`.")] = None,
    device: str | None = None,
) -> None:
    """Train a shipped model."""
    if name not in SHIPPED:
        raise typer.BadParameter(f"choose from {', '.join(SHIPPED)}")
    chosen = choose_device(device)

    def train(stage: str, start: str | None = None, teachers: Sequence[str] = ()) -> str:
        if not (run := Run(runs / stage)).finished:
            pipeline.train(job_for(stage, data, chosen, changes or (), start, teachers), run)
            barrier()
        return str(run.weights)

    with joined(chosen):
        weights = train(OPEN_MODEL)
        if name == DEFAULT_MODEL:
            draft = train(DRAFT, weights)
            weights = train(DEFAULT_MODEL, draft, [draft, *(teacher or ())])
        if rank() == 0:
            _ship(weights, SHIPPED[name], without=BEYOND_OPEN if name == OPEN_MODEL else ())


def _ship(weights: str, path: Path, without: Sequence[str]) -> None:
    [network], card = load_model(weights)
    [part] = card.parts
    rows = [row for row, name in enumerate(part.classes) if name not in without]
    part = part.model_copy(update={"classes": [part.classes[row] for row in rows]})
    # With no people's labels to calibrate on, a score is the chance that the rules would agree.
    update = {"parts": [part], "threshold": card.threshold if card.thresholds else 0.5}
    save_model(path, [network.with_classes(rows)], card.model_copy(update=update))


if __name__ == "__main__":
    app()
