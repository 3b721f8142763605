"""AC-HPL, put together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from locate_core.achpl.backbone import Backbone
from locate_core.achpl.config import DETR, Preset, Source, preset_named
from locate_core.achpl.learner import Learner
from locate_core.achpl.perception import Perception
from locate_core.achpl.proposals import Detr, ProposalSource, selective_search
from locate_core.achpl.run import ActorRun
from locate_core.achpl.weights import Weights
from locate_core.compute import choose_device
from locate_core.video import Video
from locate_core.video.video import Report

_CPU_BATCH, _GPU_BATCH = 2, 16


@dataclass(frozen=True)
class ActorModel:
    """What `learner` learns carries from run to run, and it can `save` and `load` that."""

    perception: Perception
    learner: Learner

    @staticmethod
    def load(
        preset: str | Preset = "default",
        device: str | None = None,
        source: Source = "detr",
        weights: Weights | None = None,
    ) -> "ActorModel":
        preset = preset_named(preset) if isinstance(preset, str) else preset
        weights, chosen = weights or Weights(), choose_device(device)
        backbone = Backbone(preset, weights.find(preset.backbone), chosen)
        propose: ProposalSource
        if source == "detr":
            propose = Detr(weights.find(DETR), preset.min_objectness, chosen)
        else:
            propose, preset = selective_search, replace(preset, thing_weight=1)
        batch = _CPU_BATCH if chosen.type == "cpu" else _GPU_BATCH
        return ActorModel(Perception(preset, backbone, propose, batch), Learner(preset, chosen))

    @property
    def preset(self) -> Preset:
        return self.perception.preset

    def run(
        self,
        video: Video,
        start: int = 0,
        end: int | None = None,
        *,
        learn: bool = True,
        group: bool = False,
    ) -> ActorRun:
        """`group` spreads attention, to find everyone who takes part and not just who leads."""
        preset = self.preset.for_group() if group else self.preset
        return ActorRun(
            video, self.perception.watch(video, start, end), self.learner, preset, learn=learn
        )

    def adapt(
        self,
        videos: Sequence[Video],
        report: Report | None = None,
        stop: Callable[[], bool] = lambda: False,
    ) -> None:
        """Learn from each video in one pass. On `stop`, what was learnt so far is kept."""
        total = sum(video.frames for video in videos)
        results = (result for video in videos for result in self.run(video))
        for done, _ in enumerate(results, 1):
            if report:
                report(done / total)
            if stop():
                return
