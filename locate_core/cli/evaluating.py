"""The `evaluate` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from locate_core.cli.console import say
from locate_core.cli.options import AsJson, Overwrite
from locate_core.errors import InputError, blame
from locate_core.labels.formats import read_labels
from locate_core.labels.formats.activitynet import read_results
from locate_core.labels.pairing import keys_for
from locate_core.metrics import detection
from locate_core.metrics.tables import as_text
from locate_core.outputs import Outputs


def evaluate(
    labels: Annotated[Path, Option(help="The true spans, in a format that imports, or tubes.")],
    predictions: Annotated[Path, Option(help="What `predict` or `actors` wrote.")],
    subset: Annotated[
        str | None, Option(help="By default validation, or every clip if there is none.")
    ] = None,
    min_score: Annotated[
        float, Option(help="Leave weaker predictions out of F1 and the confusion matrix.")
    ] = 0,
    split: Annotated[str | None, Option(help="For tubes: only this split's test clips.")] = None,
    as_json: AsJson = False,
    plots: Annotated[Path | None, Option(help="A folder to draw the results in.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score spans (mAP at tIoU 0.1 to 0.9, each class's AP, F1, confusion) or tubes."""
    from locate_core.metrics import tubes

    if tubes.is_tubes_file(labels):
        found = tubes.evaluate_files(labels, predictions, split)
        _note_missing(found.missing, len(found.top_ious))
        echo(json.dumps(found.as_json()) if as_json else found.as_text())
        return
    with Outputs("evaluate", [labels, predictions], overwrite) as outputs:
        if plots:
            from locate_core.metrics.plots import plot_files, save_plots

            outputs.claim(*plot_files(plots))
        result = _score_spans(labels, predictions, subset, min_score)
        if plots:
            save_plots(result, plots)
    echo(json.dumps(result.as_json()) if as_json else as_text(result))


def _score_spans(
    labels: Path, predictions: Path, subset: str | None, min_score: float
) -> detection.Evaluation:
    truth, results = read_labels(labels), read_results(predictions)
    clips = truth.subset(subset.lower()) if subset else truth.subset("validation") or truth.clips
    if not clips:
        known = ", ".join(sorted({clip.subset for clip in truth.clips.values()})) or "none"
        raise InputError(f"has no clips in the subset {subset!r}; it has {known}", labels)
    clips = {key: clip for key, clip in clips.items() if clip.spans or clip.labelled_s}
    keys = keys_for(clips, list(results))
    if clips and results and not keys:
        cause = f"names none of the labelled clips, such as {next(iter(clips))!r}"
        raise InputError(cause, predictions)
    _note_missing([key for key in clips if key not in keys], len(clips))
    true = {key: clip.spans for key, clip in clips.items()}
    with blame(labels):
        return detection.evaluate(
            true, {key: results[name] for key, name in keys.items()}, min_score
        )


def _note_missing(missing: list[str], count: int) -> None:
    if missing:
        say(
            f"{len(missing):,} of {count:,} clips count as missed: {missing[0]!r} has no predictions"
        )
