"""Adding takes and videos to a project."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from locate_core.errors import InputError, MissingRateError
from locate_core.files import walk
from locate_core.labels.formats import SUFFIXES as LABEL_SUFFIXES
from locate_core.locate.card import identity
from locate_core.locate.choice import choose_model, choose_search_model
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind, TakeFile, each_animation, find_takes
from locate_core.project import clip_edits
from locate_core.project.project import SUFFIX, Project
from locate_core.project.records import Clip
from locate_core.scan import Fault, scan
from locate_core.workflows.feedback import SILENT, Feedback
from locate_core.workflows.propose import catch_up

_NOT_MEDIA = (*LABEL_SUFFIXES, SUFFIX, ".xml", ".md", ".bin", ".db", ".ini", "")


def find_media(paths: Sequence[Path], *, videos: bool = False) -> list[TakeFile]:
    """The takes, and the videos if wanted, in files and folders. Finding none is an error."""
    takes = each_animation(find_takes(paths, videos=videos))
    if not takes:
        wanted = "motion files or videos" if videos else "motion files"
        raise InputError(f"holds no {wanted}", paths[0])
    return takes


def passed_over(paths: Sequence[Path], found: Sequence[TakeFile]) -> list[str]:
    """A line for each kind of file in the folders that is not among `found`, nor a label file."""
    taken = {file.path.resolve() for file in found}
    by_suffix: dict[str, list[Path]] = defaultdict(list)
    for top in filter(Path.is_dir, paths):
        for folder, files in walk(top):
            if folder.resolve() not in taken:  # A folder of images is one video.
                for file in files:
                    if file.suffix.lower() not in _NOT_MEDIA and file.resolve() not in taken:
                        by_suffix[file.suffix.lower()].append(file)
    return [
        f"Passed over {first}{f' and {len(rest):,} more {suffix}' if rest else ''}: "
        "not a take or a video in a format that is read"
        for suffix, (first, *rest) in by_suffix.items()
    ]


def choose_models(
    project: Project, model: str | None, search_model: str | None, *, commercial: bool = False
) -> None:
    """Those that are named are the project's from now on, and so is being `commercial`."""
    if commercial:
        project.make_commercial()
    if model:
        identity(model)  # raises if there is no such model
        choose_model(project, model)
    if search_model:
        choose_search_model(project, search_model)


def add_media(
    project: Project,
    files: Sequence[TakeFile],
    options: ReadOptions,
    device: str | None = None,
    feedback: Feedback = SILENT,
) -> list[Clip]:
    """Add the files, read them, and propose for and index the takes. Gives their clips.

    A file that the project already has is read again only if it, or `options`, changed.
    """
    for mapping in options.mappings:
        clip_edits.save_mapping(project, mapping)
    ids = set(clip_edits.add(project, files))

    def added() -> list[Clip]:
        return [clip for clip in project.clips() if clip.id in ids]

    def read() -> None:
        for clip in added():
            if clip.kind == Kind.VIDEO and clip.needs_reading():
                project.store_scans({clip.id: scan(clip.path, clip.options)[0]})
        catch_up(project, ids, device, feedback)

    if options.up or options.fps:
        clip_edits.set_options(project, {clip.id: _merged(clip, options) for clip in added()})
    read()
    if rateless := [clip for clip in added() if options.fallback_fps and clip.lacks_rate]:
        clip_edits.set_options(
            project, {clip.id: replace(clip.options, fps=options.fallback_fps) for clip in rateless}
        )
        read()
    return added()


def error_of(clip: Clip) -> InputError | None:
    """Why the clip cannot be read, if it cannot."""
    if not (clip.error and clip.fault):
        return None
    kind = MissingRateError if clip.fault == Fault.NEEDS_RATE else InputError
    return kind(clip.error, clip.path)


def _merged(clip: Clip, given: ReadOptions) -> ReadOptions:
    own = clip.options
    has_own_clock = clip.kind == Kind.VIDEO and not clip.path.is_dir()
    return replace(
        own, up=given.up or own.up, fps=own.fps if has_own_clock else given.fps or own.fps
    )
