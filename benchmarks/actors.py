"""How well AC-HPL finds actors: python -m benchmarks.actors MEASURE... [--out FOLDER]

Each variant's tubes are written to the folder, and scored there by the data's own scorer.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks import actors_data as data
from benchmarks.data import DATA
from locate_core.achpl.clusters import Clusters
from locate_core.achpl.features import Describer
from locate_core.achpl.head import LabelHead
from locate_core.achpl.learner import Learner
from locate_core.achpl.linking import Linker
from locate_core.achpl.model import ActorModel
from locate_core.achpl.retracking import retrack
from locate_core.achpl.run import ActorRun
from locate_core.labels.boxes import iou
from locate_core.labels.span import Span
from locate_core.labels.track_formats import VideoTracks, write_tracks
from locate_core.labels.tracks import Track
from locate_core.metrics.tubes import evaluate_files
from locate_core.video import open_video

SCORER = DATA.parent / "tools" / "score_tubes.py"


def baseline(video, observations, *, everyone=False):
    """The detector's top person on the same frames, or all of its people, linked the same way."""
    linker = Linker(video)
    for seen in observations:
        people = seen.proposals.person
        kept = np.argsort(-people)[: (people >= 0.04).sum() if everyone else 1]
        boxes, chance = seen.proposals.boxes[kept], people[kept]
        linker.step(seen.frame, seen.flow, boxes, chance, chance, np.ones(len(kept), bool))
    return list(linker.tubes().values())


def fresh(model):
    return Learner(model.preset, next(model.learner.predictor.parameters()).device)


def watch(model, clips, carried=None):
    """Each variant's tubes, from one pass of the frozen networks. `model.learner` goes on learning."""
    learners = {"AC-HPL": model.learner, "learning off": fresh(model)}
    if carried:
        learners["state from JHMDB"] = carried
    results, errors, pooled = defaultdict(list), defaultdict(float), []
    for clip in clips:
        with open_video(clip["path"]) as video:
            seen = list(model.perception.watch(video))
        for name, learner in learners.items():
            run = ActorRun(video, seen, learner, model.preset, learn=name != "learning off")
            results[name].append(VideoTracks(video, run.finish()))
            errors[name] += np.array([run.error, run.idle_error])
            pooled += [run.features] * (name == "AC-HPL")
        results["top person"].append(VideoTracks(video, baseline(video, seen)))
        results["every person"].append(VideoTracks(video, baseline(video, seen, everyone=True)))
    for name, (error, idle) in errors.items():
        print(f"  {name}: prediction error {error / idle:.3f} of that of predicting no change")
    return results, np.array(pooled)


def score(out, title, clips, tracked):
    truth, guess = out / f"{title} truth.json", out / f"{title}.json"
    truth.write_text(json.dumps({"clips": [{k: c[k] for k in ("file", "tracks")} for c in clips]}))
    write_tracks(guess, tracked, "tubes")
    outside = subprocess.check_output([sys.executable, SCORER, truth, guess], text=True)
    ours = evaluate_files(truth, guess)
    print(f"{title}: {' '.join(outside.split())}; >=0.4 {ours.found(0.4):.3f}", flush=True)
    return ours


def jhmdb(out, training_clips=None):
    """One pass over every clip, split 1's training part first. Then the top tubes are named."""
    model, test = ActorModel.load(), data.jhmdb("test")
    clips = data.jhmdb("train", training_clips) + test
    results, pooled = watch(model, clips)
    model.learner.save(out / "jhmdb.safetensors")
    for name, tracked in results.items():
        score(out, f"JHMDB test 1, {name}", test, tracked[-len(test) :])
    encoder, features = Describer.load(), []
    for video, tubes, _ in results["AC-HPL"]:
        with video:
            features.append(encoder.encode(video, tubes[0] if tubes else None))
    pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
    for title, vectors, namer in [
        ("k-means", np.array(features), by_groups),
        ("k-means on Eq. 4", pooled, by_groups),
        ("label head", np.array(features), by_head),
    ]:
        maps = [
            naming(out, title, split, clips, results["AC-HPL"], vectors, namer) for split in "123"
        ]
        print(f"{title}, mean of three splits: video-mAP@0.2, @0.5 {np.mean(maps, 0).round(3)}")


def naming(out, title, split, clips, tracked, features, namer):
    train = np.array([clip["split"][split] == "train" for clip in clips])
    labels = [clips[place]["label"] for place in np.flatnonzero(train)]
    test, named = np.flatnonzero(~train), []
    for place, (label, chance) in zip(
        test, namer(features[train], labels, features[test]), strict=True
    ):
        video, tubes, _ = tracked[place]
        action = (Span(label, 0, video.duration_s),)
        named.append(
            VideoTracks(
                video, [replace(t, actions=action, score=t.score * chance) for t in tubes[:1]]
            )
        )
    result = score(out, f"JHMDB test {split}, {title}", [clips[place] for place in test], named)
    return list(result.video_map.values())


def by_groups(known, labels, unknown):
    classes, truth = np.unique(labels, return_inverse=True)
    groups = Clusters.fit(known, len(classes))
    votes = np.zeros((len(classes), len(classes)))
    np.add.at(votes, (groups.assign(known)[0], truth), 1)
    names = classes[linear_sum_assignment(votes, maximize=True)[1]].tolist()
    return [
        (names[group], float(clarity))
        for group, clarity in zip(*groups.assign(unknown), strict=True)
    ]


def by_head(known, labels, unknown):
    return LabelHead.fit(known, labels).suggest(unknown)


def scenes(out):
    model = ActorModel.load()
    for drifting in (False, True):
        clips = list(data.scenes(out, "test", 50, drifting))
        for name, tracked in watch(model, clips)[0].items():
            score(out, f"Scenes, {'drifting' if drifting else 'still'}, {name}", clips, tracked)


def ucf(out):
    """After `jhmdb`, it also tries the state that that left in the folder."""
    model, clips, carried = ActorModel.load(), data.clips("ucf101_24"), None
    if (out / "jhmdb.safetensors").exists():
        carried = fresh(model)
        carried.load(out / "jhmdb.safetensors")
    for name, tracked in watch(model, clips, carried)[0].items():
        score(out, f"UCF101-24, {name}", clips, tracked)


def sample(out):
    """The slow ways, on a seeded sample of JHMDB's test clips, with `default` beside them."""
    clips = data.jhmdb("test", 6)
    for preset, source in [("default", "detr"), ("default", "selective-search"), ("paper", "detr")]:
        model, tracked = ActorModel.load(preset, source=source), []
        for clip in clips:
            with open_video(clip["path"]) as video:
                tracked.append(VideoTracks(video, model.run(video).finish()))
        score(out, f"JHMDB sample, {preset}, {source}", clips, tracked)


def volleyball(out):
    """The share of the players on the key frames whom a selected box fits, with N = 25."""
    for preset in ("default", "paper"):
        model, found = ActorModel.load(preset), defaultdict(list)
        for clip in data.clips("volleyball"):
            frame = clip["tracks"][0]["boxes"][0][0]
            truth = np.array([track["boxes"][0][1:] for track in clip["tracks"]])
            with open_video(clip["path"]) as video:
                # `paper` costs a second a frame, so both run up to the key frame and no further.
                seen = list(model.perception.watch(video, max(frame - 3, 0), frame + 1))
            for cells in (1, 2, 3, 5, 10, 15, 20, 25):
                settings = replace(model.preset, cells=cells, boxes=25)
                *_, last = ActorRun(video, seen, model.learner, settings, learn=False)
                found[cells] += hits(truth, last.actors.values())
            found["any proposal"] += hits(truth, [*last.actors.values(), *last.others])
        print(f"Volleyball, {preset}:", {k: round(np.mean(v).item(), 2) for k, v in found.items()})


def hits(truth, boxes):
    return list(iou(truth[:, None], np.reshape([*boxes], (-1, 4))).max(1, initial=0) >= 0.5)


def retracking(out):
    """Mean IoU over a clip, from the true box on its first frame alone."""
    model, overlaps = ActorModel.load(), defaultdict(list)
    for clip in data.jhmdb("test", 20):
        truth = {frame: np.array(box) for frame, *box in clip["tracks"][0]["boxes"]}
        drawn = Track().with_box(min(truth), tuple(truth[min(truth)].tolist()))
        with open_video(clip["path"]) as video:
            proposed = {s.frame: [*s.actors.values(), *s.others] for s in model.run(video)}
            for name, boxes in [
                ("held still", {}),
                ("tracked", dict(retrack(video, drawn, min(truth)))),
                ("tracked, with proposals", dict(retrack(video, drawn, min(truth), proposed))),
            ]:
                track = drawn.retracked(boxes)
                overlaps[name].append(
                    np.mean([iou(np.array(track.box_at(f)), truth[f]) for f in truth])
                )
    print(
        "Re-tracking:",
        {name: round(np.mean(values).item(), 3) for name, values in overlaps.items()},
    )


MEASURES = {
    measure.__name__: measure for measure in (jhmdb, scenes, ucf, sample, volleyball, retracking)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="+", choices=MEASURES)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--training-clips", type=int, help="for jhmdb, a sample of the 660")
    arguments = parser.parse_args()
    folder = arguments.out or Path(mkdtemp())
    folder.mkdir(parents=True, exist_ok=True)
    MEASURES["jhmdb"] = partial(jhmdb, training_clips=arguments.training_clips)
    for name in arguments.measures:
        MEASURES[name](folder)
