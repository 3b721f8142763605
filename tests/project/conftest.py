import shutil

import pytest

from tests.project import studio


@pytest.fixture(scope="session")
def made_media(tmp_path_factory):
    return studio.media(tmp_path_factory.mktemp("media"))


@pytest.fixture
def folder(made_media, tmp_path):
    return shutil.copytree(made_media, tmp_path / "work" / "media")


@pytest.fixture
def project(folder):
    """Clips 1 and 2 are the takes `a` and `b`, and clip 3 is the video `v`."""
    with studio.project_of(folder.parent / "p.locate", folder) as made:
        yield made
