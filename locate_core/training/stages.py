"""Training one network of a run, with its checkpoints and its scores along the way."""

import time
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass

import torch

from locate_core.compute import rank
from locate_core.locate.card import Card, Part
from locate_core.locate.model import LocATe
from locate_core.locate.proposer import Proposer
from locate_core.metrics import detection
from locate_core.training.calibration import calibrate
from locate_core.training.data.batches import Batches
from locate_core.training.data.dataset import TrainingTake
from locate_core.training.finetuning import starting_network
from locate_core.training.job import TrainingJob
from locate_core.training.loop.trainer import Budget, Trainer
from locate_core.training.runs import Progress, Run

_CHECKPOINT_S = 15
_NOTE_S = 0.5
_SCORINGS = 10  # in a whole run


@dataclass
class Stages:
    """The teachers, if there are any, and then the model itself."""

    job: TrainingJob
    run: Run
    listener: Callable[[Progress], None]
    steps: int = 0
    seconds: float = 0
    stopped: bool = False
    _best: tuple[float, LocATe] | None = None

    def fit(self, number: int, takes: Sequence[TrainingTake]) -> Proposer:
        """If the run is stopped early, the result is its best network so far."""
        job, schedule = self.job, self.job.recipe.schedule
        lengths = [schedule.teacher_steps] * schedule.teachers + [schedule.steps]
        before, share = sum(lengths[:number]) / sum(lengths), lengths[number] / sum(lengths)
        batches = Batches(takes, job.data, job.recipe, (schedule.seed, number, rank()))
        torch.manual_seed(schedule.seed * 100 + number)
        trainer = Trainer(self._network(batches), batches, job.device)
        checkpoint = self.run.work / f"network{number}.safetensors"
        trainer.resume(checkpoint)

        budget = Budget(lengths[number], job.seconds and job.seconds * share)
        saved_s, noted_s, losses = time.monotonic(), 0.0, []
        scored = int((before + share * trainer.progress) * _SCORINGS)
        for loss in trainer.run(budget, lambda: self.run.stop_wanted):
            done, score = before + share * trainer.progress, None
            losses.append(loss)
            if scored < (scored := int(done * _SCORINGS + 1e-6)) or trainer.stopped:
                score = self._score(trainer.averaged)
            if rank() == 0 and (score is not None or time.monotonic() > noted_s + _NOTE_S):
                self._note(
                    Progress(done, self.seconds + trainer.seconds, sum(losses) / len(losses), score)
                )
                noted_s, losses = time.monotonic(), []
            if rank() == 0 and (
                trainer.progress == 1 or time.monotonic() > saved_s + _CHECKPOINT_S
            ):
                trainer.save(checkpoint)
                saved_s = time.monotonic()
        self.steps, self.seconds = self.steps + trainer.steps, self.seconds + trainer.seconds
        self.stopped = trainer.stopped
        network = self._best[1] if self.stopped and self._best else trainer.averaged
        return self._calibrated(self._proposer(network))

    def _network(self, batches: Batches) -> LocATe:
        job = self.job
        if job.start:
            network, known = starting_network(job, job.start)
        else:
            network, known = LocATe(job.recipe.model, len(job.data.classes)), 0
        new = slice(len(network.mean) - known)  # features that no earlier network has scaled
        network.mean[new] = torch.tensor(batches.cropper.mean[new])
        network.spread[new] = torch.tensor(batches.cropper.spread[new])
        return network

    def _note(self, progress: Progress) -> None:
        self.run.note(progress)
        self.listener(progress)

    def _score(self, network: LocATe) -> float | None:
        if not self.job.data.validation:
            return None
        result = detection.evaluate(self.job.truth(), self.job.guesses(self._proposer(network)))
        score = float(result.map_by_threshold[detection.HALF])
        if not self._best or score >= self._best[0]:
            self._best = (score, deepcopy(network))
        return score

    def _calibrated(self, raw: Proposer) -> Proposer:
        calibration, threshold, thresholds = calibrate(
            detection.rank(self.job.truth(), self.job.guesses(raw))
        )
        part = raw.card.parts[0].model_copy(update={"calibration": calibration})
        card = Card(name="", parts=[part], threshold=threshold, thresholds=thresholds)
        return Proposer(raw.networks, card, raw.device)

    def _proposer(self, network: LocATe) -> Proposer:
        job = self.job
        part = Part(
            classes=list(job.data.classes), model=network.config, decoding=job.recipe.decoding
        )
        return Proposer([network], Card(name="", parts=[part]), job.device)
