"""Finding the frozen networks' weights: in a folder that the user picked, or on Hugging Face."""

from collections.abc import Callable
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

from locate_core.errors import InputError

FILES = ("config.json", "model.safetensors")  # never a pickle, and never code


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

        cached = [try_to_load_from_cache(repository, name) for name in FILES]
        if isinstance(cached[0], str) and all(isinstance(path, str) for path in cached):
            return Path(cached[0]).parent
        from httpx2 import HTTPError

        try:
            paths = [
                hf_hub_download(repository, name, tqdm_class=self._bar(repository))
                for name in FILES
            ]
        except (OSError, RuntimeError, HTTPError) as error:
            raise InputError(
                f"{repository} could not be downloaded from Hugging Face. Check the network and "
                f"the free disk space, or {_advice(repository)} and choose that folder's parent "
                "as the weights folder. Labelling by hand needs no weights"
            ) from error
        return Path(paths[-1]).parent

    def _bar(self, repository: str) -> Any:
        from tqdm import tqdm

        report = self.report

        class Bar(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(
                    total=options.get("total"), initial=options.get("initial", 0), file=StringIO()
                )

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                if report and self.total:
                    report(repository, min(self.n / self.total, 1))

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
