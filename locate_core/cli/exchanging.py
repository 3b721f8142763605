"""The `import` and `export` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locate_core.cli.console import say
from locate_core.cli.options import ProjectPath
from locate_core.files import refuse_inputs
from locate_core.project.project import Project


def export(
    path: ProjectPath,
    out: Annotated[Path, Argument(metavar="FILE")],
    format_name: Annotated[
        str | None,
        Option(
            "--format", help="activitynet, babel or csv. By default, the first with FILE's ending."
        ),
    ] = None,
) -> None:
    """Write a project's labels. Proposals that nobody accepted are not labels."""
    from locate_core.labels.formats import write_labels

    with Project(path) as project:
        refuse_inputs(out, project.files())
        labels = project.label_set()
    write_labels(out, labels, format_name)
    say(f"Wrote {labels.summary()}")
