import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.data import DATA
from locate_core.cli.main import main
from locate_core.files import SAMPLE

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def own_state_folder(tmp_path_factory):
    """Records of outputs stay out of the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"no data at {DATA}; set LOCATE_DATA")
    return DATA


@pytest.fixture(scope="session")
def sample():
    return SAMPLE


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a subcommand in this process, so that torch loads only once."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["locate-studio", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return run
