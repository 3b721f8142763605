"""Proposing for files, and writing the results. It changes no project."""

from collections.abc import Sequence
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.formats.activitynet import write_results
from locate_core.labels.span import Span
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import TakeFile
from locate_core.outputs import Outputs
from locate_core.scan import Scan
from locate_core.workflows.feedback import SILENT, Feedback
from locate_core.workflows.wanted import Wanted


def predict(
    takes: Sequence[TakeFile],
    out: Path,
    options: ReadOptions,
    wanted: Wanted,
    *,
    min_score: float | None = None,
    device: str | None = None,
    overwrite: bool = False,
    feedback: Feedback = SILENT,
) -> dict[TakeFile, tuple[Scan, list[Span]]]:
    """Write the takes' proposals to `out`, as ActivityNet results. Unreadable takes carry errors.

    Under `torchrun` the processes share the takes, and only the first writes or returns any.
    """
    for name in wanted.named.unseen if wanted.descriptions else ():
        feedback.warn(f"The model cannot see {name!r}: it has learnt no word like it")
    if wanted.descriptions and not (
        wanted.trained or wanted.learner or wanted.named.names or wanted.unnamed
    ):
        raise InputError("the model can see none of these classes; name them by what the body does")
    with Outputs("predict", [take.path for take in takes], overwrite) as outputs:
        outputs.claim(out)

        from locate_core.compute import joined, rank, shared_out

        analyser = wanted.analyser(device)

        def propose(files: Sequence[tuple[Path, ReadOptions]]) -> list[tuple[Scan, list[Span]]]:
            analysed = analyser.analyse(feedback.track(files, "Proposing"), wanted.floor(min_score))
            return [
                (take.scan, wanted.of_take(take, min_score) if take.spans else [])
                for take in analysed
            ]

        with joined(analyser.proposer.device):
            found = shared_out([(take.path, take.reading(options)) for take in takes], propose)
            if rank():
                return {}
        by_take = dict(zip(takes, found, strict=True))
        if results := {
            take.key: spans for take, (scan, spans) in by_take.items() if not scan.error
        }:
            write_results(out, results, analyser.proposer.name)
    return by_take
