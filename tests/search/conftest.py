import shutil

import pytest

from locate_core.motion.formats import read_motion
from locate_core.project.project import Project
from locate_core.search.library import Library
from locate_core.workflows.search import index_missing
from tests.search.takes import make_project, mirrored


@pytest.fixture(scope="session")
def take(sample):
    """It walks, turns at 6 s, walks, jumps from 12 s, walks, turns at 21 s and sits from 23 s."""
    return read_motion(sample)


@pytest.fixture(scope="session")
def indexed(tmp_path_factory, take):
    motions = {
        "stage/whole": take,
        "stage/one": take.cut(0, 5.5),
        "gym/two": mirrored(take.cut(11, 17.5)),
        "gym/Three [2]": mirrored(take.cut(22, 30)),
    }
    folder = tmp_path_factory.mktemp("indexed")
    with make_project(folder, motions) as project:
        index_missing(project, "cpu")
    return folder


@pytest.fixture
def project(indexed, tmp_path):
    shutil.copytree(indexed, tmp_path / "copy")
    with Project(tmp_path / "copy" / "takes.locate") as project:
        yield project


@pytest.fixture(scope="session")
def library(indexed):
    with Project(indexed / "takes.locate") as project:
        return Library(project)
