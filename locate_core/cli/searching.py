"""The `search` command."""

import json
import math
from typing import Annotated

from typer import Argument, Option, echo

from locate_core.cli.console import ConsoleFeedback, finish, say
from locate_core.cli.options import AsJson, Device, ProjectPath
from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.search.query import Answer, Filters
from locate_core.workflows.search import open_library

_Marks = list[str] | None


def search(
    path: ProjectPath,
    queries: Annotated[
        list[str],
        Argument(
            metavar="QUERY...", help="Words, such as 'run then jump', CLIP@START-END or FILE."
        ),
    ],
    top: Annotated[int, Option(min=1, help="The most hits for each query.")] = 10,
    as_json: AsJson = False,
    min_duration: Annotated[float, Option(help="Of a hit, in seconds.")] = 0,
    max_duration: Annotated[float, Option(show_default=False)] = math.inf,
    min_speed: Annotated[float, Option(help="Of travel over the ground, in m/s.")] = 0,
    max_speed: Annotated[float, Option(show_default=False)] = math.inf,
    folder: Annotated[str, Option(help="Only takes in a folder of this name.")] = "",
    name: Annotated[str, Option(help="Part of the file's name, or a pattern with *.")] = "",
    confirmed: Annotated[bool, Option("--confirmed", help="Only what people labelled.")] = False,
    one_per_take: Annotated[bool, Option("--one-per-take", help="Each take's best hit.")] = False,
    copies: Annotated[bool, Option("--copies", help="Show each copy of a recording.")] = False,
    good: Annotated[_Marks, Option(metavar="CLIP@START-END", help="More like this hit.")] = None,
    bad: Annotated[_Marks, Option(metavar="CLIP@START-END", help="Fewer like this hit.")] = None,
    model: Annotated[
        str | None, Option(help="The project's search model from now on: default or open.")
    ] = None,
    device: Device = None,
) -> None:
    """Find moments by words or by example. Takes that are new or changed are indexed first."""
    limits = (min_duration, max_duration, min_speed, max_speed)
    filters = Filters(*limits, folder, name, confirmed, one_per_take=one_per_take, copies=copies)
    with Project(path) as project, ConsoleFeedback() as feedback:
        library = open_library(project, model, device, feedback)
    marks = [[library.moment(text) for text in marked or ()] for marked in (good, bad)]
    faults = []
    for query in queries:
        try:
            answer = library.search(query, top, filters, *marks)
        except InputError as error:
            faults.append(InputError(f"{query[:80]!r}: {error.cause}", path))
        else:
            (_print_json if as_json else _print_table)(query, answer)
    finish(faults)


def _print_json(query: str, answer: Answer) -> None:
    hits = [
        {"clip": hit.clip, "start": hit.start_s, "end": hit.end_s, "score": round(hit.score, 4)}
        | {"weak": hit.weak, "matched": hit.matched}
        for hit in answer.hits
    ]
    echo(json.dumps({"query": query, "hits": hits, "reading": answer.reading, "note": answer.note}))


def _print_table(query: str, answer: Answer) -> None:
    say(f"{query}: read as {answer.reading}" if answer.reading else f"{query}:")
    if answer.note:
        say(answer.note)
    for hit in answer.hits:
        echo(
            f"{hit.score:.2f}  {hit.clip}@{hit.start_s:.2f}-{hit.end_s:.2f}  {hit.remark}".rstrip()
        )
