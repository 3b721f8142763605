"""Runs on a project's videos: adapting AC-HPL to them, and fitting its label head."""

import hashlib
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from locate_core.achpl.config import XCLIP
from locate_core.achpl.features import ActionEncoder
from locate_core.achpl.head import LabelHead
from locate_core.achpl.model import ActorModel
from locate_core.achpl.weights import Weights
from locate_core.project.records import Clip
from locate_core.training.runs import Progress, Run
from locate_core.video import open_video
from locate_core.workflows.actor_examples import ActorExample, embed_examples

_NOTE_S = 0.5
_HELD_OUT_SHARE = 0.2


class _Clock:
    """Notes a run's progress, and says when it should stop."""

    def __init__(
        self, run: Run, seconds: float | None, listener: Callable[[Progress], None]
    ) -> None:
        self._run, self._limit_s, self._listener = run, seconds or math.inf, listener
        self._began, self._noted_s = time.monotonic(), -math.inf

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def over(self) -> bool:
        return self._run.stop_wanted or self.seconds > self._limit_s

    def note(self, done: float, loss: float) -> None:
        if self.seconds > self._noted_s + _NOTE_S:
            self._noted_s = self.seconds
            progress = Progress(min(1, max(done, self.seconds / self._limit_s)), self.seconds, loss)
            self._run.note(progress)
            self._listener(progress)


def adapt(
    model: ActorModel,
    clips: Sequence[Clip],
    run: Run,
    report: dict[str, Any],
    seconds: float | None,
    listener: Callable[[Progress], None],
) -> None:
    """One pass, with no labels. The loss is the prediction error over that of expecting no change."""
    with run.claimed(report):
        clock, watched, error, idle = _Clock(run, seconds, listener), 0, 0.0, 1e-9
        for saved in sorted(run.work.glob("after*.safetensors"))[-1:]:
            model.learner.load(saved)
            watched = int(saved.stem.removeprefix("after"))
        while watched < len(clips) and not clock.over:
            with open_video(clips[watched].path, clips[watched].options.fps) as video:
                watching = model.run(video)
                for result in watching:
                    if watching.idle_error:
                        clock.note(
                            (watched + result.frame / video.frames) / len(clips),
                            watching.error / watching.idle_error,
                        )
                    if clock.over:
                        break
            error, idle, watched = error + watching.error, idle + watching.idle_error, watched + 1
            earlier = list(run.work.glob("after*.safetensors"))
            model.learner.save(run.work / f"after{watched:09}.safetensors")
            for path in earlier:
                path.unlink()
        outcome = (
            f"Watched {watched:,} of {len(clips):,} videos. "
            f"Its error was {error / idle:.0%} of that of expecting no change."
        )
        run.write_report(report | {"outcome": outcome, "seconds": clock.seconds})
        model.learner.save(run.weights)


def fit_head(
    labelled: Sequence[ActorExample],
    device: str | None,
    weights: Weights,
    run: Run,
    report: dict[str, Any],
    seconds: float | None,
    listener: Callable[[Progress], None],
) -> None:
    """Scored on held-out videos, and then fitted to all. Stopped early, it has fewer examples."""
    with run.claimed(report):
        clock = _Clock(run, seconds, listener)
        load = cache(partial(ActionEncoder.load, device, weights))
        vectors = []
        for example in _classes_in_turn(labelled):
            vectors.append((example, embed_examples([example], XCLIP, load, lambda _: None)[0]))
            clock.note(len(vectors) / len(labelled), math.log(len(report["spans"])))
            if clock.over and len({example.label for example, _ in vectors}) > 1:
                break
        features = np.array([vector for _, vector in vectors])
        labels = np.array([s.label for s, _ in vectors])
        held = np.array(
            [
                hashlib.sha256(s.clip.key.encode()).digest()[0] < 256 * _HELD_OUT_SHARE
                for s, _ in vectors
            ]
        )
        outcome = "Too few videos to hold any out, so nothing shows how good it is."
        if held.any() and len(set(labels[~held])) > 1:
            guesses = LabelHead.fit(features[~held], labels[~held].tolist()).suggest(features[held])
            right = sum(
                guess == label for (guess, _), label in zip(guesses, labels[held], strict=True)
            )
            outcome = f"Right on {right:,} of {held.sum():,} held-out examples."
        head = LabelHead.fit(features, labels.tolist(), XCLIP)
        run.write_report(report | {"outcome": outcome, "seconds": clock.seconds})
        head.save(run.weights)


def _classes_in_turn(labelled: Sequence[ActorExample]) -> list[ActorExample]:
    seen: Counter[str] = Counter()

    def turn(example: ActorExample) -> int:
        seen[example.label] += 1
        return seen[example.label]

    return sorted(labelled, key=turn)
