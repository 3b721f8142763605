"""What training minimises: LocATe's loss on spans, and the losses that join cells to text."""

from torch import Tensor, nn
from torch.nn import functional

from locate_core.compute import mixed_precision
from locate_core.language.encoder import Sentences, cell_logits
from locate_core.locate.config import LossConfig
from locate_core.locate.embedding import TextHead
from locate_core.locate.loss import SetLoss
from locate_core.locate.matcher import Targets
from locate_core.locate.model import LocATe
from locate_core.training.data.batches import Batch
from locate_core.training.data.captions import LanguageBatch

_UNMENTIONED = 0.3  # the weight of a caption's silence


class Objective(nn.Module):
    def __init__(self, config: LossConfig, class_counts: Tensor) -> None:
        super().__init__()
        self._config, self._spans = config, SetLoss(config, class_counts)

    def forward(self, network: LocATe, batch: Batch, rows: slice) -> Tensor:
        """The loss on some of the batch's rows."""
        device = network.mean.device
        with mixed_precision(device, training=True):
            output = network(batch.features[rows].to(device))
        loss = self._spans(output, Targets(*(values[rows].to(device) for values in batch.targets)))
        if batch.language and network.text and output.cells is not None:
            language = LanguageBatch(*(values.to(device) for values in batch.language.rows(rows)))
            loss = loss + self._language(output.cells, network.text, language)
        return loss

    def _language(self, cells: Tensor, text: TextHead, batch: LanguageBatch) -> Tensor:
        config, captions = self._config, batch.fits.shape[2]
        vectors, biases = text.encode(Sentences(batch.words, batch.members))
        pooled = functional.normalize(batch.stretches @ cells, dim=-1).flatten(0, 1)
        similarity = pooled @ vectors[:captions].T / config.temperature
        cosines = functional.normalize(cells, dim=-1) @ vectors[captions:].T
        logits = cell_logits(cosines, biases[captions:])
        naming = functional.binary_cross_entropy_with_logits(
            logits, batch.covered, batch.known, reduction="sum"
        )
        return (
            config.sentence_weight * contrastive(similarity, batch.fits.flatten(0, 1))
            + config.concept_weight * 0.1 * naming / logits[..., 0].numel()
            + config.mention_weight * 0.05 * _mention_loss(logits.sigmoid(), batch)
        )


def contrastive(similarity: Tensor, fits: Tensor) -> Tensor:
    """InfoNCE both ways. Each true pair, where `fits` is above 0, competes with the false ones."""
    false = similarity.masked_fill(fits >= 0, -1e4)
    losses = sum(
        functional.softplus(false.logsumexp(axis, keepdim=True) - similarity) for axis in (0, 1)
    )
    weights = fits.clamp(min=0)
    return (losses * weights).sum() / (2 * weights.sum()).clamp(min=1)


def _mention_loss(chances: Tensor, batch: LanguageBatch) -> Tensor:
    """A concept that a caption names shows somewhere in its stretch (linear softmax pooling)."""
    somewhere = (batch.stretches @ chances.square()) / (batch.stretches @ chances + 1e-6)
    weights = batch.mentions.clamp(min=0) - _UNMENTIONED * batch.mentions.clamp(max=0)
    entropy = functional.binary_cross_entropy(
        somewhere.clamp(1e-6, 1 - 1e-4), (batch.mentions > 0).float(), weights, reduction="sum"
    )
    return entropy / batch.stretches.any(-1).sum().clamp(min=1)
