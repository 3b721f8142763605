import pytest

from tests.achpl.tiny import scene, write_random_weights


@pytest.fixture(scope="session")
def weights(tmp_path_factory):
    return write_random_weights(tmp_path_factory.mktemp("weights"))


@pytest.fixture(scope="session")
def walk(tmp_path_factory):
    with scene(tmp_path_factory.mktemp("scene") / "walk.mp4") as video:
        yield video
