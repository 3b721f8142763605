"""The `predict` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from locate_core.cli.console import finish, say, track
from locate_core.cli.options import Device, Model, Paths, SourceFps, Up
from locate_core.cli.reading import Mappings, Person, read_options, voice_doubts
from locate_core.files import refuse_inputs
from locate_core.labels.formats.activitynet import write_results
from locate_core.locate.card import DEFAULT_MODEL
from locate_core.text import counted
from locate_core.workflows.add import find_media


def predict(
    paths: Paths,
    out: Annotated[Path, Option(help="The ActivityNet results file to write.")],
    model: Model = DEFAULT_MODEL,
    everything: Annotated[bool, Option("--all", help="The whole ranked list, for mAP.")] = False,
    device: Device = None,
    source_fps: SourceFps = None,
    up: Up = None,
    person: Person = 0,
    mappings: Mappings = None,
) -> None:
    """Propose action spans: by default, those that the window shows."""
    takes, options = find_media(paths), read_options(source_fps, up, person, mappings)
    refuse_inputs(out, (take.path for take in takes))

    from locate_core.compute import joined, rank, shared_out
    from locate_core.locate.proposer import Proposer

    proposer = Proposer.load(model, device)
    with joined(proposer.device):
        scans = shared_out(
            [(take.path, options) for take in takes],
            lambda files: proposer.propose_files(
                track(files, "Proposing"), 0 if everything else None
            ),
        )
        if rank():
            return
    results = {
        take.key: scan.spans for take, scan in zip(takes, scans, strict=True) if not scan.error
    }
    if results:
        write_results(out, results, proposer.name)
        spans = counted(sum(map(len, results.values())), "span")
        say(f"Wrote {spans} of {counted(len(results), 'take')}")
    for take, scan in zip(takes, scans, strict=True):
        voice_doubts(take.path, scan.doubts)
    finish(scan.error for scan in scans)
