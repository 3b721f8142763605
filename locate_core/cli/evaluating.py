"""The `evaluate` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from locate_core.cli.console import say
from locate_core.cli.options import AsJson
from locate_core.errors import InputError, blame
from locate_core.metrics import detection
from locate_core.metrics.tables import as_text


def evaluate(
    labels: Annotated[Path, Option(help="The true spans, as ActivityNet or BABEL JSON.")],
    predictions: Annotated[Path, Option(help="ActivityNet results, as `predict` writes them.")],
    subset: Annotated[
        str | None, Option(help="By default validation, or every clip if there is none.")
    ] = None,
    min_score: Annotated[
        float, Option(help="Leave weaker predictions out of F1 and the confusion matrix.")
    ] = 0,
    as_json: AsJson = False,
    plots: Annotated[Path | None, Option(help="A folder to draw the results in.")] = None,
) -> None:
    """Score predictions: mAP at tIoU 0.1 to 0.9, each class's AP, F1 and confusion."""
    from locate_core.labels.formats import read_labels
    from locate_core.labels.formats.activitynet import read_results
    from locate_core.labels.pairing import keys_for

    truth, results = read_labels(labels), read_results(predictions)
    clips = truth.subset(subset.lower()) if subset else truth.subset("validation") or truth.clips
    if not clips:
        known = ", ".join(sorted({clip.subset for clip in truth.clips.values()}))
        raise InputError(
            f"has no clips in the subset {subset!r}; it has {known}" if known else "has no clips",
            labels,
        )
    clips = {key: clip for key, clip in clips.items() if clip.spans or clip.labelled_s}
    keys = keys_for(clips, list(results))
    if clips and results and not keys:
        raise InputError(
            f"names none of the labelled clips, such as {next(iter(clips))!r}", predictions
        )
    if missing := [key for key in clips if key not in keys]:
        say(
            f"No predictions for {len(missing)} of {len(clips)} clips, such as {missing[0]!r}; their spans count as missed"
        )
    with blame(labels):
        guessed = {key: results[found] for key, found in keys.items()}
        result = detection.evaluate(
            {key: clip.spans for key, clip in clips.items()}, guessed, min_score
        )
    if plots:
        from locate_core.metrics.plots import save_plots

        save_plots(result, plots)
    echo(json.dumps(result.as_json()) if as_json else as_text(result))
