"""Carrying a coding scheme from one project to another."""

from pathlib import Path

from pydantic import RootModel

from locate_core.errors import InputError, blame
from locate_core.files import write_text
from locate_core.labels.formats import boris
from locate_core.labels.formats.documents import load_bytes, load_json, validate
from locate_core.labels.scheme import Scheme, parse_classes
from locate_core.project.project import SUFFIX, Project


def load(path: Path) -> Scheme:
    """From a saved scheme, another project, a BORIS project, or a list or table of classes."""
    with blame(path):
        if path.suffix.lower() == SUFFIX:
            with Project(path, read_only=True) as other:
                return other.scheme()
        if path.suffix.lower() not in (".json", boris.SUFFIX):
            return parse_classes(load_bytes(path).decode("utf-8-sig"))
        document = load_json(path)
        if boris.recognises(document):
            return boris.parse(document).scheme
        if not isinstance(document, dict) or "classes" not in document:
            raise InputError("not a coding scheme: it has no classes")
        return validate(RootModel[Scheme], document, "a coding scheme").root


def save(project: Project, path: Path) -> None:
    write_text(path, RootModel[Scheme](project.scheme()).model_dump_json(indent=1))
