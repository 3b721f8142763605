"""A stretch of a take with every edit made: exactly what is written, and what is previewed."""

from dataclasses import dataclass, replace

import numpy as np

from locate_core.body.body import mannequin
from locate_core.geometry import local_pose, rotation_vectors
from locate_core.motion.animation import travel
from locate_core.motion.animation.animation import Animation
from locate_core.motion.animation.character import Character
from locate_core.motion.animation.contacts import foot_contacts
from locate_core.motion.animation.loops import close_cycle, find_cycle
from locate_core.motion.animation.mannequin import on_fitted_mannequin
from locate_core.motion.animation.retargeting import on_character
from locate_core.motion.cleanup.gaps import Gaps
from locate_core.motion.edits import sampled
from locate_core.motion.export.options import ExportOptions
from locate_core.motion.limits import check_size
from locate_core.motion.motion import Motion


@dataclass(frozen=True, eq=False)
class AnimationClip:
    name: str
    animation: Animation  # A cycle's last frame repeats its first.
    start_s: float  # where in the take it begins
    contacts: list[Gaps]  # the left foot's and the right's, in frames
    is_cycle: bool

    @property
    def played(self) -> Animation:
        """For what plays frame after frame, and would show a cycle's first frame twice."""
        return self.animation.part(range(self.animation.frames - self.is_cycle))


def make_clip(
    name: str, motion: Motion, options: ExportOptions, character: Character | None
) -> AnimationClip:
    """On `character` or, with none, on the built-in body fitted to the take."""
    places, fps = options.clock(motion)
    check_size(len(places), 12 * len(character.rig.names if character else mannequin().parents))
    if motion.skeleton and options.moves_the_body:
        places = np.maximum(places, min(motion.skeleton.first_frame, motion.frames - 1))
    if character:
        animation = on_character(character, motion, places, fps, mirror=options.mirror)
    else:
        animation = on_fitted_mannequin(options.cut(motion), motion.floor_m)
    had_root_motion = any(map(animation.moves, animation.character.above_hub))
    frames = find_cycle(animation.joints(), fps) if options.loop else range(animation.frames)
    if options.loop:
        close_cycle(animation := animation.part(frames))
    contacts = foot_contacts(animation.joints(), fps, animation.floor_m)
    if options.moves_the_body:
        root_motion = options.root_motion or had_root_motion
        animation = _placed(animation, contacts, options, root_motion)
    return AnimationClip(name, animation, places[frames[0]] / motion.fps, contacts, options.loop)


def _placed(
    animation: Animation, contacts: list[Gaps], options: ExportOptions, root_motion: bool
) -> Animation:
    animation.still_the_root()
    if options.origin:
        animation = travel.to_origin(animation, options.loop)
    if options.in_place:
        travel.hold_in_place(animation, travel.travel_of(animation, contacts, options.loop)[0])
    elif root_motion:
        animation = travel.carry_on_root(
            animation, *travel.travel_of(animation, contacts, options.loop)
        )
    animation.attach_followers()
    return animation


def edited_motion(motion: Motion, options: ExportOptions, character: Character | None) -> Motion:
    """For the formats that hold a take, and no skeleton. SMPL poses keep their shape and gender."""
    if not (character or options.moves_the_body):
        return options.cut(motion)
    clip = make_clip("", motion, options, character)
    edited = clip.played.motion()
    if character or not motion.smpl:
        return edited
    places = clip.start_s * motion.fps + np.arange(edited.frames) * motion.fps / edited.fps
    smpl = sampled(motion, np.minimum(places, motion.frames - 1), edited.fps).smpl
    assert smpl and edited.turns is not None
    body = mannequin()
    rotations = local_pose(edited.turns, body.offsets(edited.joints[:, 0]), body.parents)[0]
    smpl = replace(
        smpl,
        rotvecs=rotation_vectors(rotations),
        trans=edited.joints[:, 0] - body.joints[0],
        upright=np.eye(3, dtype=np.float32),
        face=smpl.face[:, [0, 2, 1]] * [1, -1, -1] if options.mirror else smpl.face,
    )
    return Motion(edited.joints, edited.fps, smpl)
