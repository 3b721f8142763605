"""Training AC-HPL on a project's videos: its predictor, or a label head."""

from __future__ import annotations

import hashlib
import math
import time
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from locate_core.achpl.config import XCLIP, preset_named
from locate_core.achpl.weights import Weights
from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.training.runs import Progress, Run
from locate_core.video import open_video
from locate_core.workflows.actor_examples import (
    ActorExample,
    actor_examples,
    embed_examples,
    videos,
)
from locate_core.workflows.feedback import SILENT, Feedback
from locate_core.workflows.find_actors import ActorOptions
from locate_core.workflows.requests import AdaptRequest

_LOG_EVERY_S = 0.5
_LOG_EVERY_STEPS = 10  # of the label head, whose training takes about a second
_HELD_OUT_SHARE = 0.2


def adapt(request: AdaptRequest, run: Run, feedback: Feedback = SILENT) -> str:
    """Train into the run's folder, or resume there. Gives a sentence on how it went."""
    run.check_free()
    clips, examples = _data(request)
    report = _summary(request, clips, examples) | {"request": request.as_json()}
    if request.part == "predictor":
        _adapt_predictor(request, clips, run, report, feedback)
    else:
        _fit_head(request, examples, run, report, feedback)
    return str(run.report()["outcome"])


def describe(request: AdaptRequest) -> dict[str, Any]:
    """A summary of the data that `adapt` would use."""
    return _summary(request, *_data(request))


def _data(request: AdaptRequest) -> tuple[list[Clip], list[ActorExample]]:
    """The project's videos and, for a label head, their labelled actors or scenes."""
    with Project(request.project) as project:
        if not (clips := videos(project)):
            raise InputError("has no videos", request.project)
        if request.part == "predictor":
            return clips, []
        found = actor_examples(project, scenes=request.part == "scene-head")
    labelled = [example for example in found if example.label]
    if len({example.label for example in labelled}) < 2:
        what = request.part.removesuffix("-head")
        raise InputError(f"needs labelled {what}s of at least two actions", request.project)
    return clips, labelled


def _summary(
    request: AdaptRequest, clips: Sequence[Clip], examples: Sequence[ActorExample]
) -> dict[str, Any]:
    keys = sorted({example.clip.key for example in examples}) or [clip.key for clip in clips]
    return {
        "plan": {"part": request.part, "preset": preset_named(request.preset).name},
        "training_takes": keys,
        "takes": {"training": len(keys)},
        "spans": Counter(example.label for example in examples),
    }


class _Budget:
    """The time that a run has spent, and whether it must stop."""

    def __init__(self, run: Run, seconds: float | None) -> None:
        self._run, self.limit_s, self._began = run, seconds or math.inf, time.monotonic()

    @property
    def spent_s(self) -> float:
        return time.monotonic() - self._began

    @property
    def over(self) -> bool:
        return self._run.stop_wanted or self.spent_s > self.limit_s


def _adapt_predictor(
    request: AdaptRequest,
    clips: Sequence[Clip],
    run: Run,
    report: dict[str, Any],
    feedback: Feedback,
) -> None:
    """One pass, with no labels. The loss is the prediction error over that of expecting no change."""
    options = ActorOptions(request.preset, weights=request.weights, device=request.device)
    model = options.load_model(feedback)
    with run.claimed(report):
        budget, logged_s = _Budget(run, request.seconds), -math.inf
        watched, error, idle_error = 0, 0.0, 1e-9
        for saved in sorted(run.work.glob("after*.safetensors"))[-1:]:
            model.learner.load(saved)
            watched = int(saved.stem.removeprefix("after"))
        while watched < len(clips) and not budget.over:
            with open_video(clips[watched].path, clips[watched].options.fps) as video:
                watching = model.run(video)
                for result in watching:
                    if watching.idle_error and budget.spent_s > logged_s + _LOG_EVERY_S:
                        logged_s = budget.spent_s
                        seen = (watched + result.frame / video.frames) / len(clips)
                        done = min(1, max(seen, logged_s / budget.limit_s))
                        run.note(Progress(done, logged_s, watching.error / watching.idle_error))
                        feedback.progress("Training", done)
                    if budget.over:
                        break
            error += watching.error
            idle_error += watching.idle_error
            watched += 1
            earlier = list(run.work.glob("after*.safetensors"))
            model.learner.save(run.work / f"after{watched:09}.safetensors")
            for path in earlier:
                path.unlink()
        outcome = (
            f"Watched {watched:,} of {len(clips):,} videos. "
            f"Its error was {error / idle_error:.0%} of that of expecting no change."
        )
        run.write_report(report | {"outcome": outcome, "seconds": budget.spent_s})
        model.learner.save(run.weights)


def _fit_head(
    request: AdaptRequest,
    examples: Sequence[ActorExample],
    run: Run,
    report: dict[str, Any],
    feedback: Feedback,
) -> None:
    """Embed the examples, score a head on held-out videos, and then fit one to them all.

    Out of time, it makes do with the examples that it has embedded.
    """
    from locate_core.achpl.features import Describer
    from locate_core.achpl.head import LabelHead

    weights = Weights(request.weights, feedback.downloading)
    load = cache(partial(Describer.load, request.device, weights))
    with run.claimed(report):
        budget, used, vectors = _Budget(run, request.seconds), [], []

        def log(step: int, steps: int, loss: float) -> None:
            if step % _LOG_EVERY_STEPS == 0:
                run.note(Progress(step / steps, budget.spent_s, loss))

        for example in feedback.track(_classes_in_turn(examples), "Embedding the examples"):
            used.append(example)
            vectors.append(embed_examples([example], XCLIP, load, lambda _: None)[0])
            if budget.over and len({example.label for example in used}) > 1:
                break
        features = np.array(vectors)
        outcome = _held_out_score(used, features)
        head = LabelHead.fit(features, [example.label for example in used], XCLIP, log)
        run.write_report(report | {"outcome": outcome, "seconds": budget.spent_s})
        head.save(run.weights)


def _held_out_score(examples: Sequence[ActorExample], features: Floats) -> str:
    from locate_core.achpl.head import LabelHead

    labels = np.array([example.label for example in examples])
    draws = [hashlib.sha256(example.clip.key.encode()).digest()[0] for example in examples]
    held = np.array(draws) < 256 * _HELD_OUT_SHARE
    if not held.any() or len(set(labels[~held])) < 2:
        return "Too few videos to hold any out, so nothing shows how good it is."
    guesses = LabelHead.fit(features[~held], labels[~held].tolist()).suggest(features[held])
    right = sum(guess == label for (guess, _), label in zip(guesses, labels[held], strict=True))
    return f"Right on {right:,} of {held.sum():,} held-out examples."


def _classes_in_turn(examples: Sequence[ActorExample]) -> list[ActorExample]:
    """Each class's first example, then each one's second, and so on."""
    seen: Counter[str] = Counter()

    def turn(example: ActorExample) -> int:
        seen[example.label] += 1
        return seen[example.label]

    return sorted(examples, key=turn)
