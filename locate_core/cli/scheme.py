"""The `scheme` and `statistics` commands."""

from pathlib import Path
from typing import Annotated

from typer import Option

from locate_core.cli.console import say
from locate_core.cli.options import Overwrite, ProjectPath
from locate_core.errors import InputError
from locate_core.outputs import Outputs
from locate_core.project import scheme_edits, scheme_files
from locate_core.project import statistics as figures
from locate_core.project.project import Project
from locate_core.text import counted


def scheme(
    path: ProjectPath,
    load: Annotated[
        Path | None, Option(help="Add a saved scheme, another project's, or a list of classes.")
    ] = None,
    instead: Annotated[
        bool, Option("--instead", help="With --load, drop whatever else no label uses.")
    ] = False,
    lock: Annotated[bool | None, Option("--lock/--unlock", help="Keep it from changing.")] = None,
    out: Annotated[Path | None, Option(help="Save it as JSON.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Show, load, lock or save a project's coding scheme."""
    with Project(path) as project, Outputs("scheme", project.files(), overwrite) as outputs:
        if out:
            outputs.claim(out)
        with project.editing("Change scheme", despite_lock=True):
            if lock is False:
                scheme_edits.set_locked(project, False)
            if load:
                scheme_edits.adopt(project, scheme_files.load(load), instead=instead)
            if lock:
                scheme_edits.set_locked(project, True)
        if out:
            scheme_files.save(project, out)
        classes = project.classes()
        for tier in project.tiers():
            names = ", ".join(action.name for action in classes if action.tier_id == tier.id)
            say(f"{tier.name}: {'text' if tier.kind == 'text' else names or 'no classes'}")
        if project.database.is_locked():
            say("The scheme is locked")


def statistics(
    path: ProjectPath,
    by: Annotated[str, Option(help="Any of class, actor and clip, with commas.")] = "class",
    author: Annotated[str | None, Option(help="Only this author's labels.")] = None,
    out: Annotated[Path | None, Option(help="Save them as CSV.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Give counts, durations and time budgets of a project's labels, as CSV."""
    words = {word.strip().lower() for word in by.split(",")}
    if unknown := words - set(figures.GROUPINGS):
        raise InputError(f"--by takes class, actor or clip, and not {min(unknown)!r}")
    with Project(path) as project, Outputs("statistics", project.files(), overwrite) as outputs:
        project.check_author(author)
        if out:
            outputs.claim(out)
        groupings = [grouping for grouping in figures.GROUPINGS if grouping in words]
        rows = figures.summarise(figures.observations(project, author), groupings)
        if out:
            figures.save(out, rows)
            say(f"Wrote {counted(len(rows), 'row')} to {out}")
        else:
            for line in figures.dumps(rows).splitlines():
                say(line)
