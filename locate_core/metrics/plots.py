"""An evaluation as pictures."""

from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from locate_core.files import replacing
from locate_core.metrics.detection import HALF, NOTHING, THRESHOLDS, Evaluation


def plot_files(folder: Path) -> list[Path]:
    return [folder / f"{name}.png" for name in ("map", "class_ap", "confusion")]


def save_plots(result: Evaluation, folder: Path) -> None:
    side = min(30, 3 + 0.25 * len(result.classes))
    plots = [(_map, (5, 3.5)), (_class_ap, (6, side)), (_confusion, (side + 1, side + 1))]
    with mpl.rc_context({"text.parse_math": False}):  # a class may be called "$x$"
        for path, (draw, size) in zip(plot_files(folder), plots, strict=True):
            figure = Figure(size, dpi=130, layout="constrained")
            draw(figure.subplots(), result)
            with replacing(path) as stream:
                figure.savefig(stream, format="png")


def _map(axes: Axes, result: Evaluation) -> None:
    axes.plot(THRESHOLDS, result.map_by_threshold, marker="o")
    axes.set(xlabel="tIoU", ylabel="mAP (%)", ylim=(0, None))


def _class_ap(axes: Axes, result: Evaluation) -> None:
    names = sorted(result.ap, key=lambda name: result.ap[name][HALF])
    bars = axes.barh(
        [f"{n} ({result.true_counts[n]})" for n in names], [result.ap[n][HALF] for n in names]
    )
    axes.bar_label(bars, fmt="%.0f", padding=2)
    axes.set(xlabel="AP@0.5 (%)", ylabel="Class (true spans)", xlim=(0, 108))


def _confusion(axes: Axes, result: Evaluation) -> None:
    names = [*result.classes, NOTHING]
    shares = result.confusion / np.maximum(result.confusion.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(result.confusion):
        ink = "white" if shares[row, column] > 0.5 else "black"
        axes.text(
            column, row, result.confusion[row, column], ha="center", va="center", size=7, color=ink
        )
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted", ylabel="True", title="Spans paired at tIoU 0.5")
