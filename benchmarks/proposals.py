"""How right a model's proposals are on the CMU validation takes, and what upsets them.

python -m benchmarks.proposals [MODEL]
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.data import DATA, cmu_index, cmu_takes
from locate_core.body.skeleton import FEET, MIRRORED, PARENTS
from locate_core.geometry import offsets_of, rotation_matrices
from locate_core.labels.formats import read_labels
from locate_core.locate.proposer import Proposer
from locate_core.metrics.detection import HALF, evaluate, rank
from locate_core.motion.formats import read_motion
from locate_core.motion.motion import Motion

COMMON = ("walk", "stand", "turn", "run")
RANDOM = np.random.default_rng(0)


def other_limbs(motion):
    """Each pair of bones is 15% longer or shorter, and the lower foot keeps its height."""
    scales = RANDOM.choice([0.85, 1.15], 22)[np.minimum(np.arange(22), MIRRORED)]
    joints = offsets_of(motion.joints, PARENTS)
    for joint, parent in list(enumerate(PARENTS))[1:]:
        joints[:, joint] = joints[:, parent] + scales[joint] * joints[:, joint]
    joints[..., 1] += (motion.joints[:, FEET, 1].min(1) - joints[:, FEET, 1].min(1))[:, None]
    return Motion(joints, motion.fps)


def changed(change):
    return lambda motion: Motion(change(motion.joints).astype(np.float32), motion.fps)


UPSETS = {
    "limb lengths ±15%": other_limbs,
    "heading": changed(lambda j: j @ rotation_matrices(np.array([0, RANDOM.uniform(0, 6.3), 0]))),
    "floor height": changed(lambda j: j + np.array([0, RANDOM.uniform(-1, 1), 0])),
    "2 cm of noise": changed(lambda j: j + RANDOM.normal(0, 0.02, j.shape)),
    "20 fps": lambda motion: motion.cut(fps=20),
    "250 fps": lambda motion: motion.cut(fps=250),
}


def scores(truth, ranked, shown):
    """mAP of the ranked lists, and F1 of what is shown: of all classes, and of the rare ones."""

    def rare(by_take):
        return {key: [s for s in by_take[key] if s.label not in COMMON] for key in truth}

    mean = evaluate(truth, ranked).map_by_threshold[HALF]
    every, few = evaluate(truth, shown), evaluate(rare(truth), rare(shown))
    return f"mAP@0.5 {mean:.1f}, F1 {every.f1:.3f}, rare F1 {few.f1:.3f}, recall {few.recall:.2f}"


def main(model="default"):
    proposer = Proposer.load(model)
    clips = read_labels(DATA / "cmu" / "bt20.json").subset("validation")
    takes = {key: motion for key, motion in cmu_takes("validation") if key in clips}
    truth, threshold = {key: clips[key].spans for key in takes}, proposer.card.threshold_of

    def guesses(change=lambda motion: motion):
        return dict(zip(takes, proposer.propose(map(change, takes.values()), 0), strict=True))

    plain = guesses()
    result = evaluate(truth, plain, threshold)
    means = result.map_by_threshold
    shown = dict(zip(takes, proposer.propose(takes.values()), strict=True))
    print(f"{scores(truth, plain, shown)}; mean mAP over tIoU {means.mean():.1f}")
    print("AP:", ", ".join(f"{name} {row[HALF]:.0f}" for name, row in result.ap.items()))
    for name, change in UPSETS.items():
        share = evaluate(truth, guesses(change)).map_by_threshold[HALF] / means[HALF]
        print(f"{name}: {share:.0%} of the mAP")
    print(f"joined into one take: {joined_f1(proposer, takes, truth) / result.f1:.0%} of the F1")

    ranking = rank(truth, plain)
    fifths = np.minimum(ranking.scores * 5, 4).astype(int)
    for fifth in np.unique(fifths):
        score, right = ranking.scores[fifths == fifth], ranking.right[fifths == fifth, HALF]
        print(f"{len(score)} scores of mean {score.mean():.2f}: {right.mean():.2f} are right")
    described(proposer)
    same_recording(proposer)


def joined_f1(proposer, takes, truth):
    starts = np.cumsum([0, *(motion.duration_s for motion in takes.values())])
    spans = [
        replace(span, start_s=span.start_s + start, end_s=span.end_s + start)
        for key, start in zip(takes, starts, strict=False)
        for span in truth[key]
    ]
    [found] = proposer.propose([Motion(np.concatenate([m.joints for m in takes.values()]), 30)])
    return evaluate({"": spans}, {"": found}).f1


def described(proposer):
    """Of the validation takes whose description names an action, those where it is proposed."""
    takes = dict(cmu_takes("validation"))
    found = dict(zip(takes, proposer.propose(takes.values()), strict=True))
    for name in ("kick", "sit", "jump", "run", "throw"):
        keys = [key for key in takes if f" {name}" in f" {cmu_index()[key]['description']}".lower()]
        missed = [key for key in keys if name not in {span.label for span in found[key]}]
        print(
            f"described as {name}: proposed in {len(keys) - len(missed)} of {len(keys)}",
            *missed[:8],
        )


def same_recording(proposer):
    """The packed takes were retargeted and resampled apart from these files."""
    packed = dict(cmu_takes("testing"))
    for key in ("02_01", "02_04"):
        bvh = read_motion(DATA / "motion-formats" / f"cmu_{key}.bvh")
        from_bvh, *others = proposer.propose([bvh, bvh.cut(fps=30), packed[key]])
        own, theirs = (evaluate({"": from_bvh}, {"": spans}).f1 for spans in others)
        print(
            f"{key}.bvh: F1 {own:.2f} with its own joints at 30 fps, {theirs:.2f} with the packed take"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
