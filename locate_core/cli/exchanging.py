"""The `import` and `export` commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locate_core.cli.console import ConsoleFeedback, say
from locate_core.cli.options import Overwrite, ProjectPath
from locate_core.errors import InputError
from locate_core.project import author_agreement
from locate_core.project.project import SUFFIX, Project
from locate_core.text import counted
from locate_core.workflows.exchange import apply_import, export_labels, preview_import
from locate_core.workflows.learn import update_proposals

_LISTED = 10
_File = Annotated[Path, Argument(metavar="FILE")]


def import_(
    path: ProjectPath,
    file: _File,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what would be added, and list all that would not.")
    ] = False,
    clip: Annotated[str | None, Option(help="The clip that a file of one clip is for.")] = None,
    author: Annotated[
        str | None, Option(help="Who made the labels that name nobody, or that bear your own name.")
    ] = None,
    done: Annotated[
        bool, Option("--done", help="Mark done the clips that FILE gives as labelled in full.")
    ] = False,
    read: Annotated[
        list[str] | None,
        Option(metavar="NAME=ROLE", help="Read a tier or a column otherwise, as in Speech=text."),
    ] = None,
) -> None:
    """Add labels or tracks from a file, a folder or zip of files, or a colleague's project.

    FILE may be CSV, ELAN, BORIS, VIA, Label Studio, BABEL, ActivityNet, LocATe's, PKU-MMD's, CVAT
    or MOT.
    """
    if faulty := [choice for choice in read or [] if "=" not in choice]:
        raise InputError(f"--read takes NAME=ROLE, and not {faulty[0]!r}")
    read_as = {name: role for name, _, role in (choice.rpartition("=") for choice in read or [])}
    with Project(path) as project:
        with ConsoleFeedback() as feedback:
            preview = preview_import(
                project, file, clip=clip, author=author, read_as=read_as, feedback=feedback
            )
        left_out = [f"{name}: {cause}" for name, cause in preview.unmatched.items()]
        if not preview.matched:
            raise InputError(
                f"fits none of the project's clips; {left_out[0]}"
                if left_out
                else "holds no labels",
                file,
            )
        if not dry_run:
            apply_import(project, preview, done=done)
            with ConsoleFeedback() as feedback:
                update_proposals(project, feedback)
        say(f"{'Would add' if dry_run else 'Added'} {preview.summary()}")
        if preview.new_classes:
            say(f"New classes: {', '.join(_few(preview.new_classes, dry_run))}")
        if changed := [
            f"{r.name} as {r.role}" for r in preview.readings if r.name.lower() != r.role
        ]:
            say(f"Read {', '.join(_few(changed, dry_run))}; --read changes that")
        for line in [*preview.notes, *_few([f"Left out {line}" for line in left_out], dry_run)]:
            say(line)
        if file.suffix.lower() == SUFFIX and not dry_run:
            _say_agreement(project)


def export(
    path: ProjectPath,
    out: _File,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            help="activitynet, babel, csv or elan for labels; cvat, mot, coco, ava or tubes for "
            "tracks. By default, the first with FILE's ending.",
        ),
    ] = None,
    clip: Annotated[str | None, Option(help="Only this clip.")] = None,
    author: Annotated[str | None, Option(help="Only this author's work.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a project's labels or tracks. Proposals that nobody accepted are not labels.

    ELAN, CVAT and MOT hold one clip to a file, so several clips go to a folder.
    """
    with Project(path) as project, ConsoleFeedback() as feedback:
        result = export_labels(
            project,
            out,
            format_name,
            clip=clip,
            author=author,
            overwrite=overwrite,
            feedback=feedback,
        )
    for line in (f"Wrote {result.summary} to {result.path}", *result.notes):
        say(line)


def _few(lines: Sequence[str], everything: bool) -> list[str]:
    if everything or len(lines) <= _LISTED:
        return list(lines)
    return [*lines[:_LISTED], f"and {len(lines) - _LISTED:,} more; --dry-run lists them all"]


def _say_agreement(project: Project) -> None:
    for other in project.authors():
        if (
            other != project.author
            and (result := author_agreement.compare(project, project.author, other)).classes
        ):
            say(
                f"With {other}, over {counted(result.clip_count, 'clip')}: span F1 {result.f1:.2f}, "
                f"{counted(len(result.disagreements), 'disagreement')}"
            )
            for name, figures in result.classes.items():
                say(f"  {name}: F1 {figures.f1:.2f}, kappa {figures.kappa:.2f}")
            for name, share in result.attributes.items():
                say(f"  {name}: the same in {share:.0%} of the labels that agree")
