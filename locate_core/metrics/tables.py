"""An evaluation as text."""

from locate_core.metrics.detection import HALF, NOTHING, THRESHOLDS, Evaluation


def headline(result: Evaluation) -> str:
    means = result.map_by_threshold
    return (
        f"mAP@0.5 {means[HALF]:.1f}  mean over 0.1-0.9 {means.mean():.1f}  F1@0.5 {result.f1:.3f}"
    )


def as_text(result: Evaluation) -> str:
    names = [*result.classes, NOTHING]
    width = max(map(len, names)) + 4
    cell = len(str(max(result.confusion.max(), len(names)))) + 1
    lines = [
        headline(result),
        f"precision {result.precision:.3f}  recall {result.recall:.3f}",
        "",
        f"{'AP at tIoU':<{width}} spans" + "".join(f"{threshold:6.1f}" for threshold in THRESHOLDS),
    ]
    rows = [(name, result.true_counts[name], row) for name, row in result.ap.items()]
    for name, count, row in [
        *rows,
        ("(mean)", result.true_counts.total(), result.map_by_threshold),
    ]:
        lines.append(f"{name:<{width}}{count:6}" + "".join(f"{ap:6.1f}" for ap in row))
    lines += ["", "Confusion at tIoU 0.5: true classes down, predicted across"]
    lines.append(" " * width + "".join(f"{number:{cell}}" for number in range(1, len(names) + 1)))
    for number, (name, counts) in enumerate(zip(names, result.confusion, strict=True), 1):
        lines.append(
            f"{f'{number} {name}':<{width}}"
            + "".join(f"{count or '.':>{cell}}" for count in counts)
        )
    return "\n".join(lines)
