"""A vector for what an actor, or a whole scene, is doing. Clusters and the label head work on these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from locate_core.achpl.config import XCLIP
from locate_core.achpl.frozen import Frozen, load_transformer, resized
from locate_core.achpl.model import ActorModel
from locate_core.achpl.proposals import no_proposals
from locate_core.achpl.run import ActorRun
from locate_core.achpl.weights import Weights
from locate_core.arrays import Floats
from locate_core.compute import choose_device
from locate_core.errors import InputError
from locate_core.labels.boxes import centre, size
from locate_core.labels.tracks import Track
from locate_core.video import Picture, Video
from locate_core.video.video import VideoInfo

_SHOTS, _SIDE = 8, 224  # a snippet, as X-CLIP takes it
_SNIPPET_S, _MAX_SNIPPETS = 2.0, 4
_CONTEXT = 1.3  # times the actor's reach: what they act on tells the action too
_CLIP_COLOURS = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


@dataclass(frozen=True)
class Describer:
    name: str  # Vectors compare only with others of the same name.
    embed: Callable[[Sequence[Picture]], Floats]

    @staticmethod
    def load(device: str | None = None, weights: Weights | None = None) -> "Describer":
        """X-CLIP's video encoder, which sees motion."""
        return Describer(XCLIP, _XClip((weights or Weights()).find(XCLIP), choose_device(device)))

    @staticmethod
    def actor_centred(model: ActorModel) -> "Describer":
        """The paper's features (Eq. 4), max-pooled. They need no further weights."""
        perception = replace(model.perception, propose=no_proposals)

        def embed(pictures: Sequence[Picture]) -> Floats:
            snippet = VideoInfo("", _SIDE, _SIDE, np.arange(len(pictures) + 1.0))
            run = ActorRun(
                snippet,
                perception.observe(enumerate(pictures)),
                model.learner,
                model.preset,
                learn=False,
            )
            run.finish()
            return run.features

        return Describer(f"AC-HPL {model.preset.name}", embed)

    def encode(
        self, video: Video, track: Track | None = None, start: int = 0, end: int | None = None
    ) -> Floats:
        """A unit vector for a track in that range of frames or, with no track, the whole scene."""
        wanted = range(video.frames)[start:end]
        runs = track.runs(wanted.stop) if track else [(0, wanted.stop)]
        frames = [frame for first, stop in runs for frame in range(max(first, wanted.start), stop)]
        if not frames:
            raise InputError("has no box in those frames to describe", video.path)
        vectors = []
        for shots in _snippets(frames, video.fps):
            left, top, right, bottom = _view(video, track, shots)
            distinct = sorted(set(shots))
            crops = (
                resized(p[top:bottom, left:right], (_SIDE, _SIDE))
                for p in video.pictures_at(distinct)
            )
            by_frame = dict(zip(distinct, crops, strict=True))
            vectors.append(self.embed([by_frame[frame] for frame in shots]))
        pooled = np.mean(vectors, 0)
        return np.asarray(pooled / max(np.linalg.norm(pooled), 1e-12), np.float32)


def _snippets(frames: Sequence[int], fps: float) -> list[list[int]]:
    length = min(max(round(_SNIPPET_S * fps), 1), len(frames))
    count = min(round(len(frames) / length), _MAX_SNIPPETS)
    starts = (np.arange(count) + 0.5) / count * (len(frames) - length)
    places = starts[:, None] + np.linspace(0, length - 1, _SHOTS)
    return [[frames[round(place)] for place in row] for row in places]


def _view(video: VideoInfo, track: Track | None, shots: Sequence[int]) -> list[int]:
    """One view for the whole snippet, square if there is room, so that the actor moves within it."""
    whole = np.array([video.width, video.height])
    if track is None:
        return [0, 0, video.width, video.height]
    boxes = np.array([track.box_at(frame) for frame in shots])
    reach = np.r_[boxes[:, :2].min(0), boxes[:, 2:].max(0)]
    sides = np.minimum(max(_CONTEXT * size(reach).max(), 16), whole)
    corner = (centre(reach) - sides / 2).clip(0, whole - sides)
    return [int(value) for value in (*corner, *(corner + sides))]


class _XClip:
    def __init__(self, folder: Path, device: torch.device) -> None:
        from transformers import XCLIPModel

        network = load_transformer(XCLIPModel, folder)
        del network.text_model, network.prompts_generator
        self._frozen = Frozen(network, device)

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[Picture]) -> Floats:
        snippet = self._frozen.batch(pictures, _CLIP_COLOURS)[None]
        vector = self._frozen.network.get_video_features(snippet).pooler_output[0]
        return np.asarray(vector.float().cpu())
