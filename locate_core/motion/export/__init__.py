"""Writing stretches of takes for other tools. The commands, the API and the window all come here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.motion.animation.character import Character, load_character
from locate_core.motion.animation.mannequin import smpl_poses, standard_mannequin
from locate_core.motion.export import events, fbx, glb, preview
from locate_core.motion.export.bvh import as_bvh, exact_cut
from locate_core.motion.export.clip import AnimationClip, edited_motion, make_clip
from locate_core.motion.export.events import Event
from locate_core.motion.export.options import ExportOptions as ExportOptions
from locate_core.motion.formats import amass, bvh, joints, read_motion, reading
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.formats.scene import distinct
from locate_core.motion.motion import Motion
from locate_core.outputs import Outputs

EXPORT_FORMATS = {
    ".fbx": "FBX",
    ".glb": "Animated GLB",
    ".bvh": "BVH",
    ".npz": "AMASS poses",
    ".mp4": "MP4 preview",
    ".gif": "GIF preview",
}
# The formats that hold several named clips.
CLIP_WRITERS = {".fbx": fbx.write, ".glb": glb.write}
_FILM_WRITERS = {".mp4": preview.write_mp4, ".gif": preview.write_gif}
_KEEP_THEIR_RIG = (".fbx", ".bvh")

Reader = Callable[[Path, ReadOptions], Motion]


@dataclass(frozen=True)
class Cut:
    """One clip to be written."""

    source: Path
    options: ExportOptions = field(default_factory=ExportOptions)
    read: ReadOptions = field(default_factory=ReadOptions)
    name: str = ""  # by default the output's or, among several, its animation's or its file's
    labels: Sequence[Event] = ()  # on the take's clock, for the events file


def export_take(
    source: Path,
    out: Path,
    options: ExportOptions | None = None,
    read: ReadOptions | None = None,
    *,
    overwrite: bool = False,
) -> Motion:
    """Write `out` in the format that its ending names. Gives the whole take, for its doubts.

    Without `overwrite`, it replaces no file but an earlier export.
    """
    cut = Cut(source, options or ExportOptions(), read or ReadOptions())
    return export_cuts([cut], out, overwrite=overwrite)[0]


def export_cuts(
    cuts: Sequence[Cut], out: Path, *, overwrite: bool = False, reader: Reader = read_motion
) -> list[Motion]:
    """`export_take` for one cut, or for several as the named clips of one FBX or GLB."""
    suffix, options = _checked_suffix(cuts, out), cuts[0].options
    inputs = [path for cut in cuts for path in (cut.source, cut.options.character) if path]
    with Outputs("convert", inputs, overwrite) as outputs:
        outputs.claim(out, *([events.events_path(out)] if options.events else []))
        motions = [reader(cut.source, cut.read) for cut in cuts]
        if len(cuts) == 1:
            cuts = [replace(cuts[0], name=cuts[0].name or out.stem)]
        if suffix in CLIP_WRITERS:
            clips = make_clips(cuts, motions, suffix)
            with blame(out):
                CLIP_WRITERS[suffix](out, clips)
        else:
            _write_frames(out, cuts[0], motions[0])
            clips = make_clips(cuts, motions, suffix) if options.events else []
        if options.events:
            events.write(events.events_path(out), clips, [cut.labels for cut in cuts])
    return motions


def make_clips(cuts: Sequence[Cut], motions: Sequence[Motion], suffix: str) -> list[AnimationClip]:
    """The cuts as a file with that ending would hold them, all on one skeleton."""
    character, clips = _character(cuts, motions, suffix), []
    names = distinct([cut.name or cut.read.animation or cut.source.stem for cut in cuts])
    for name, cut, motion in zip(names, cuts, motions, strict=True):
        with reading(cut.source):
            options = preview.with_rate(cut.options, motion.fps, suffix)
            clips.append(make_clip(name, motion, options, character))
    if len({clip.animation.character for clip in clips}) > 1:  # Some were given a root bone.
        clips = [replace(clip, animation=clip.animation.with_root()) for clip in clips]
    return clips


def _checked_suffix(cuts: Sequence[Cut], out: Path) -> str:
    suffix = out.suffix.lower()
    if not cuts:
        raise InputError("there is nothing to write", out)
    options = cuts[0].options
    if options.joints and suffix != ".npz":
        raise InputError("joint positions are written as .npz; choose a name that ends so", out)
    if suffix not in EXPORT_FORMATS:
        endings = ", ".join(EXPORT_FORMATS)
        raise InputError(f"cannot be written: choose a name that ends in {endings}", out)
    if len(cuts) > 1 and suffix not in CLIP_WRITERS:
        raise InputError(f"holds one clip, not {len(cuts)}; only .fbx and .glb hold several", out)
    if len({cut.options.character for cut in cuts}) > 1:
        raise InputError("the clips of one file must be on one character", out)
    if suffix == ".npz" and (options.root_motion or (options.character and not options.joints)):
        raise InputError("has no room for a character or a root bone; use .fbx, .glb or .bvh", out)
    return suffix


def _character(cuts: Sequence[Cut], motions: Sequence[Motion], suffix: str) -> Character | None:
    """The one chosen, or else the takes' own rig, or else the built-in body: None if it is fitted."""
    if path := cuts[0].options.character:
        return load_character(path, cuts[0].read.mappings)
    skeleton = motions[0].skeleton
    if suffix in _KEEP_THEIR_RIG and skeleton and not skeleton.rig.is_markers:
        with blame(cuts[0].source):
            return Character.bare(skeleton)
    return standard_mannequin() if len(cuts) > 1 else None


def _write_frames(out: Path, cut: Cut, motion: Motion) -> None:
    """In a format that holds one clip, frame after frame."""
    suffix, options = out.suffix.lower(), cut.options
    changed = options.character or options.mirror or options.moves_the_body
    if suffix == ".bvh" == cut.source.suffix.lower() and not changed:
        with reading(cut.source):
            take = exact_cut(cut.source, cut.read, motion, options)
        bvh.write(out, take)
    elif suffix == ".bvh":
        bvh.write(out, as_bvh(make_clips([cut], [motion], suffix)[0].played))
    elif suffix in _FILM_WRITERS and options.character:
        played = make_clips([cut], [motion], suffix)[0].played
        with blame(out):
            _FILM_WRITERS[suffix](out, played.motion(), played.figure(), options)
    else:
        options = preview.with_rate(options, motion.fps, suffix)
        with reading(cut.source):
            edited = edited_motion(motion, options, _character([cut], [motion], suffix))
        with blame(out):
            if suffix in _FILM_WRITERS:
                _FILM_WRITERS[suffix](out, edited, None, options)
            elif options.joints:
                joints.write(out, edited)
            else:
                amass.write(out, smpl_poses(edited), edited.fps)
