"""Finding the frozen networks' weights: in a folder that the user picked, or on Hugging Face."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from locate_core.errors import InputError

FILES = CONFIG, TENSORS = ("config.json", "model.safetensors")  # never a pickle, and never code
# The commits that were tested, so that a later upload changes nobody's results.
REVISIONS = {
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "microsoft/xclip-base-patch32": "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
    "timm/mobilenetv3_large_100.ra_in1k": "96f46a1c52932f27492dff66c72378eb99b443a7",
    "timm/vgg16.tv_in1k": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
}


@dataclass(frozen=True)
class Weights:
    """`report` is told a network's name and the share of it that has come. It may raise to stop."""

    folder: Path | None = None
    report: Callable[[str, float], object] | None = None

    def find(self, repository: str) -> Path:
        """The folder that holds a network's files. Once they are here, no network is touched."""
        if self.folder:
            return _within(self.folder, repository)
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        revision = REVISIONS.get(repository)
        cached = [try_to_load_from_cache(repository, name, revision=revision) for name in FILES]
        if isinstance(cached[0], str) and all(isinstance(path, str) for path in cached):
            return Path(cached[0]).parent
        from httpx2 import HTTPError

        try:
            hf_hub_download(repository, CONFIG, revision=revision, tqdm_class=_bar(None))
            report = self.report and partial(self.report, repository)
            path = hf_hub_download(repository, TENSORS, revision=revision, tqdm_class=_bar(report))
        except (OSError, RuntimeError, HTTPError) as error:
            raise InputError(
                f"{repository} could not be downloaded from Hugging Face. Check the network and "
                f"the free disk space, or {_advice(repository)} and choose that folder's parent "
                "as the weights folder. Labelling by hand needs no weights"
            ) from error
        return Path(path).parent


def _bar(report: Callable[[float], object] | None) -> Any:
    """A silent tqdm class. A download may use several bars, so only a new best share is reported."""
    from tqdm import tqdm

    best = 0.0

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=StringIO()
            )

        def update(self, n: float | None = 1) -> None:
            nonlocal best
            self.n += n or 0
            if report and self.total and (share := min(self.n / self.total, 1)) > best:
                best = share
                report(share)

    return Bar


def _within(folder: Path, repository: str) -> Path:
    name = repository.rpartition("/")[2]
    for place in (folder / name, folder / repository, folder.parent / name):
        if all((place / file).is_file() for file in FILES):
            return place
    raise InputError(f"does not hold {repository}; {_advice(repository)} in here", folder)


def _advice(repository: str) -> str:
    name = repository.rpartition("/")[2]
    return f"copy {' and '.join(FILES)} from huggingface.co/{repository} to a folder named {name}"
